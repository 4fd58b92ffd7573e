"""Playing stretches on an executor's workers."""

import warnings
from concurrent.futures import Executor, Future
from functools import partial
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from ... import checks
from ..jobs import Delivery, Job, Report, Request, Stretch
from ..progress import Stopped
from .cpu import CpuPlayer, cpu_player
from .parcels import Parcel, packed, process_name, unpacked

TASK_WORK = 2**29  # about a second, against which a scheduler's milliseconds are lost
MOST_CELLS = 2**21  # in what a task sends back
TASKS_FOR_EACH_WORKER = 4  # at least, so that none is long idle at the end
USUAL_WORKERS = 16  # for an executor that does not say
FEWEST_DASK_WORKERS = 4  # a cluster may still be starting

_sent_from_here: dict[str, tuple[CpuPlayer, Report]] = {}  # by parcel, for workers that are threads


@runtime_checkable
class DaskClient(Protocol):
    def get_executor(self, **options: object) -> Executor: ...

    def nthreads(self) -> dict[str, int]: ...


def checked_executor(executor: object) -> Executor | DaskClient | None:
    if executor is None or isinstance(executor, Executor | DaskClient):
        return executor
    raise TypeError(
        f"executor must be a Dask Client or a concurrent.futures.Executor, not {checks.brief(executor)}"
    )


def standard_executor(executor: Executor | DaskClient) -> tuple[Executor, int]:
    """The executor to submit to, and about how many tasks it runs at once."""
    if isinstance(executor, Executor):
        return executor, getattr(executor, "_max_workers", None) or USUAL_WORKERS
    return executor.get_executor(pure=False), max(sum(executor.nthreads().values()), FEWEST_DASK_WORKERS)


def task_runs(job: Job, runs: int, workers: int) -> int:
    """Whole chunks: enough to be worth sending, and few enough to keep every worker busy."""
    chunks = min(
        TASK_WORK // (job.work * job.chunk),
        runs // (TASKS_FOR_EACH_WORKER * workers * job.chunk),
        MOST_CELLS // job.schema.cells,
    )
    return job.chunk * max(chunks, 1)


class Missing(NamedTuple):
    """A worker's answer to a task whose large pieces it lacks."""

    worker: str


def play_remotely(parcel: Parcel, stretch: Stretch, requests: list[Request]) -> Delivery | Missing:
    if parcel.name in _sent_from_here:
        # Unpickling a user's class in the process that defined it would overwrite its methods.
        player, report = _sent_from_here[parcel.name]
    elif parcel.sender == process_name():
        raise Stopped  # the study is over
    elif found := unpacked(parcel):
        player = found
        report = _unheeded
    else:
        return Missing(process_name())
    deliveries = [player.play(chunk, requests, report) for chunk in stretch.split(player.stretch)]
    values = [
        np.concatenate([piece for piece in pieces if piece.size] or pieces[:1], axis=1)
        for pieces in zip(*(delivery.values for delivery in deliveries), strict=True)
    ]
    return Delivery([moments for delivery in deliveries for moments in delivery.moments], values)


def _unheeded(steps: int) -> None:
    """A worker in another process has nobody to report to."""


class Courier:
    """Sends one study's tasks. A worker's first `Missing` brings it the large pieces."""

    def __init__(self, executor: Executor, heed: Report) -> None:
        self.executor = executor
        self.heed = heed
        self.sent = 0
        self.supplied: dict[str, int] = {}  # for each worker, the number of the last task meant to supply it
        self.names: list[str] = []

    def pack(self, job: Job, runs: int) -> Parcel:
        parcel = packed(job, runs)
        _sent_from_here[parcel.name] = cpu_player(job, runs), self.heed
        self.names.append(parcel.name)
        return parcel

    def send(self, parcel: Parcel, stretch: Stretch, requests: list[Request]) -> Future[Delivery | Missing]:
        self.sent += 1
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # Dask fears that every task is as large
            return self.executor.submit(partial(play_remotely, parcel, stretch, requests))

    def close(self) -> None:
        for name in self.names:
            del _sent_from_here[name]


class RemoteTask:
    def __init__(self, courier: Courier, parcel: Parcel, stretch: Stretch, requests: list[Request]) -> None:
        self.courier = courier
        self.parcel = parcel
        self.work = stretch, requests
        self._send(parcel.without_large_pieces())

    def _send(self, parcel: Parcel) -> None:
        self.future = self.courier.send(parcel, *self.work)
        self.number = self.courier.sent

    def is_done(self) -> bool:
        """A task that a worker could not play is sent again."""
        if not self.future.done():
            return False
        answer = None if self.future.exception() else self.future.result()
        if not isinstance(answer, Missing):
            return True
        if self.number < self.courier.supplied.get(answer.worker, 0):  # the pieces are already on their way
            self._send(self.parcel.without_large_pieces())
        else:
            self._send(self.parcel)
            self.courier.supplied[answer.worker] = self.number
        return False
