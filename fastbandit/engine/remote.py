"""Playing stretches on an executor's workers."""

import warnings
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .. import checks
from .cpu import CpuPlayer
from .jobs import Job, Request, Stretch, Yield
from .parcels import Parcel, packed, process_name, unpacked
from .progress import Stopped

TASK_WORK = 2**29  # about a second, against which a scheduler's milliseconds are lost
MOST_CELLS = 2**21  # in what a task sends back

Report = Callable[[int], None]
_sent_from_here: dict[str, tuple[CpuPlayer, Report]] = {}  # by parcel, for workers that are threads


def checked_executor(executor: Any) -> Any:
    if executor is None or isinstance(executor, Executor) or hasattr(executor, "get_executor"):
        return executor
    raise TypeError(
        f"executor must be a Dask Client or a concurrent.futures.Executor, not {checks.brief(executor)}"
    )


def standard_executor(executor: Any) -> tuple[Executor, int]:
    """The executor to submit to, and about how many tasks it runs at once."""
    if isinstance(executor, Executor):
        return executor, getattr(executor, "_max_workers", None) or 16
    return executor.get_executor(pure=False), max(sum(executor.nthreads().values()), 4)


def task_runs(job: Job, runs: int, workers: int) -> int:
    """Whole chunks: enough to be worth sending, and few enough to keep every worker busy."""
    chunks = min(
        TASK_WORK // (job.work * job.chunk), runs // (4 * workers * job.chunk), MOST_CELLS // job.schema.cells
    )
    return job.chunk * max(chunks, 1)


class Missing(NamedTuple):
    """A worker's answer to a task whose large pieces it lacks."""

    worker: str


def play_remotely(parcel: Parcel, stretch: Stretch, requests: list[Request]) -> Yield | Missing:
    if parcel.name in _sent_from_here:
        # Unpickling a user's class in the process that defined it would overwrite its methods.
        player, report = _sent_from_here[parcel.name]
    elif parcel.sender == process_name():
        raise Stopped  # the study is over
    elif found := unpacked(parcel):
        player, report = found, lambda steps: None
    else:
        return Missing(process_name())
    parts = [player.play(chunk, requests, report) for chunk in stretch.split(player.stretch)]
    values = [
        np.concatenate([piece for piece in pieces if piece.size] or pieces[:1], axis=1)
        for pieces in zip(*(part.values for part in parts), strict=True)
    ]
    return Yield([moments for part in parts for moments in part.moments], values)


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
        _sent_from_here[parcel.name] = CpuPlayer(job, runs), self.heed
        self.names.append(parcel.name)
        return parcel

    def send(self, parcel: Parcel, stretch: Stretch, requests: list[Request]) -> Future[Any]:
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
