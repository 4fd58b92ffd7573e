"""Playing jobs: checking that they fit, compiling them, and spreading them over threads or workers."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np

from .. import checks
from ..parts import UserCodeError
from .devices import remote
from .devices.cpu import cpu_player
from .devices.remote import DaskClient
from .jobs import Delivery, Job, Player, Request, Stretch
from .progress import Progress

WAIT_SECONDS = 0.1
TASKS_IN_FLIGHT = 3  # for each worker


class Machine(NamedTuple):
    """How to run, which never changes the numbers."""

    threads: int | None = None
    progress: bool | None = None
    device: str = "cpu"
    executor: Executor | DaskClient | None = None
    debug: bool = False


class Order(NamedTuple):
    """Runs of a job that are to be played."""

    job: Job
    runs: Stretch
    requests: list[Request]
    moments: np.ndarray | None = None  # of the runs before these


Place = tuple[int, Stretch]  # an order's number, and some of its runs
Played = Generator[tuple[Place, Delivery], None, None]


def play(
    orders: list[Order], machine: Machine, kept_bytes: int, waiting: Callable[[], None] = lambda: None
) -> Played:
    """Yields every stretch of every order, in order. Closing it stops the work.

    `waiting` is called often, on the caller's thread, while the next stretch is being played.
    """
    steps = sum(order.runs.runs * order.job.horizon for order in orders)
    with closing(Progress(steps, machine.progress)) as progress:
        play_all = _on_workers if machine.executor else _here
        yield from play_all(orders, machine, kept_bytes, progress, waiting)


def _here(
    orders: list[Order], machine: Machine, kept_bytes: int, progress: Progress, waiting: Callable[[], None]
) -> Played:
    players = [_player(order, machine) for order in orders]
    count = sum(
        math.ceil(order.runs.runs / player.stretch) for order, player in zip(orders, players, strict=True)
    )
    prints = machine.debug or any(order.job.structure.prints for order in orders)
    threads = 1 if prints else _threads(machine, count)  # so that runs print one after another
    check_memory(kept_bytes + threads * max(player.bytes_in_use() for player in players))
    _compile(players, progress)
    tasks = (
        ((number, stretch), partial(player.play, stretch, order.requests))
        for number, (order, player) in enumerate(zip(orders, players, strict=True))
        for stretch in order.runs.split(player.stretch)
    )

    def report_and_wait(steps: int) -> None:
        progress.report(steps)
        waiting()

    if threads == 1:
        yield from ((place, task(report_and_wait)) for place, task in tasks)
    else:
        with ThreadPoolExecutor(threads, "fastbandit") as pool, closing(progress):  # which stops the threads
            started = ((place, _LocalTask(pool.submit(task, progress.report))) for place, task in tasks)
            yield from _in_order(started, threads, waiting)


def _on_workers(
    orders: list[Order], machine: Machine, kept_bytes: int, progress: Progress, waiting: Callable[[], None]
) -> Played:
    check_memory(kept_bytes)
    assert machine.executor is not None
    executor, workers = remote.standard_executor(machine.executor)
    workers = machine.threads or workers
    courier = remote.Courier(executor, progress.heed)

    def start_tasks() -> Iterator[tuple[Place, Task]]:
        for number, order in enumerate(orders):
            parcel = courier.pack(order.job, order.runs.runs)
            task_runs = remote.task_runs(order.job, order.runs.runs * len(orders), workers)
            for stretch in order.runs.split(task_runs):
                yield (number, stretch), remote.RemoteTask(courier, parcel, stretch, order.requests)

    with closing(courier), closing(_in_order(start_tasks(), workers, waiting)) as results:
        for (number, stretch), delivery in results:
            progress.report(stretch.runs * orders[number].job.horizon)
            yield (number, stretch), delivery


class _LocalTask(NamedTuple):
    future: Future[Delivery | remote.Missing]

    def is_done(self) -> bool:
        return self.future.done()


Task = _LocalTask | remote.RemoteTask


def _in_order(started: Iterable[tuple[Place, Task]], workers: int, waiting: Callable[[], None]) -> Played:
    """Taking a task from `started` starts it. Only a few are in flight, so memory does not grow with them."""
    window: deque[tuple[Place, Task]] = deque()

    def oldest() -> tuple[Place, Delivery]:
        place, task = window[0]
        while not task.is_done():
            # Without a timeout, Ctrl-C would not reach this thread on Windows.
            if not wait([task.future], WAIT_SECONDS).done:
                waiting()
                for _, later in window:
                    later.is_done()  # which also resends a task that its worker could not play
        window.popleft()
        delivery = task.future.result()
        assert isinstance(delivery, Delivery)
        return place, delivery

    try:
        for placed in started:
            window.append(placed)
            if len(window) > TASKS_IN_FLIGHT * workers:
                yield oldest()
        while window:
            yield oldest()
    finally:
        for _, task in window:
            task.future.cancel()


def _player(order: Order, machine: Machine) -> Player:
    if machine.device == "cuda":
        from .devices.cuda import CudaPlayer

        return CudaPlayer(order.job, order.moments)
    return cpu_player(order.job, order.runs.runs, machine.debug)


def _threads(machine: Machine, tasks: int) -> int:
    if tasks == 1 or machine.device != "cpu":
        return 1
    if machine.threads:
        return min(machine.threads, tasks)
    from joblib import cpu_count  # which heeds a container's quota

    return min(cpu_count(), tasks)


def check_memory(needed: int) -> None:
    remedy = "ask for fewer runs, policies, arms, features, recorded steps or pending outcomes"
    checks.memory(needed, "this study", remedy)


def _compile(players: list[Player], progress: Progress) -> None:
    distinct = {player.view: player for player in players}
    for number, player in enumerate(distinct.values(), 1):
        try:
            with progress.compiling(number, len(distinct)):
                player.compile()
        except UserCodeError as error:
            raise error.with_traceback(None) from None  # the compiler's frames would bury the message
