"""Playing a chunk on this machine's processor, in calls short enough to be interrupted."""

import time
from collections.abc import Callable
from functools import cache, cached_property, partial

import numpy as np

from ..lanes.compiler import has_avx512
from ..lanes.interpreter import on_pause
from ..lanes.layout import Target, view_type
from .compiling import kernel_for
from .jobs import Job, Request, Stretch, Yield, as_slice
from .kernel import WINDOW
from .moments import SLOTS

CALL_SECONDS = 0.05


@cache
def native_width() -> int:
    """Two vectors of float32 in flight hide each other's latency."""
    return 32 if has_avx512() else 16


def width_for(job: Job, runs: int) -> int:
    """Idle lanes cost as much as busy ones, so a long run or two repay compiling a scalar kernel."""
    if job.structure.prints:  # idle lanes would print too
        return 1
    return 1 if runs <= 2 and job.work > 2**27 else native_width()


def _aligned(count: int, dtype: type) -> np.ndarray:
    """Starting on a cache line."""
    space: np.ndarray = np.empty(count + 8, dtype)
    return space[-space.__array_interface__["data"][0] // 8 % 8 :][:count]


class Pace:
    """How many steps to take in one call. It follows the clock, and changes no result."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def took(self, steps: int, seconds: float) -> None:
        self.steps = max(1, int(steps * min(CALL_SECONDS / seconds, 8)))


class CpuPlayer:
    """Threads may share it."""

    def __init__(self, job: Job, runs: int) -> None:
        self.job, self.view = job, view_type(job.structure, Target(width_for(job, runs)))
        self.stretch, self.pitch = job.chunk, max(self.view.width, SLOTS)
        self.pace = Pace(1 + 2 ** (10 if job.structure.users_code else 16) // job.arms)

    @cached_property
    def kernel(self) -> Callable[..., int]:
        return kernel_for(self.view)

    def compile(self) -> None:
        kernel_for(self.view)

    def bytes_in_use(self) -> int:
        job = self.job
        return 8 * (
            self.view.words(job.arms, job.buffer_rows)
            + job.schema.final_cells * self.pitch
            + job.schema.cells * (2 * SLOTS + 6)
        )

    def play(self, stretch: Stretch, requests: list[Request], report: Callable[[int], None]) -> Yield:
        job, kernel = self.job, self.kernel
        keep, rows, places = np.full(job.schema.cells, -1, np.int64), 0, []
        for request in requests:
            count = len(request.cells) if request.runs_in(stretch) else 0
            keep[as_slice(request.cells[:count])] = np.arange(rows, rows + count)
            places.append(np.s_[rows : rows + count, : request.runs_in(stretch)])
            rows += count
        first_kept = int((keep >= 0).argmax())
        summed = 0 if job.detailed else job.schema.cells
        cursor, state = np.zeros(3, np.int64), _aligned(self.view.words(job.arms, job.buffer_rows), np.int64)
        frames = _aligned(
            (WINDOW * len(job.schema.columns) + job.schema.final_cells) * self.pitch, np.float64
        )
        sums, moments = _aligned(summed * 2 * SLOTS, np.float64), np.empty(2 * summed)
        kept, done = np.empty(rows * stretch.runs), 0
        while cursor[0] < stretch.runs:
            budget, started = self.pace.steps, time.perf_counter()
            arrays = job.constants, job.marks, keep, cursor, state, frames, sums, moments, kept
            with on_pause(partial(report, 0)):
                left = kernel(*arrays, job.arms, len(job.schema.columns), first_kept, *stretch, budget)
            if left <= 0:
                self.pace.took(budget - left, time.perf_counter() - started)
            run, step, _ = cursor.tolist()
            steps = run * job.horizon + step * min(self.view.width, stretch.runs - run)
            report(steps - done)
            done = steps
        values = [kept.reshape(rows, stretch.runs)[place] for place in places]
        return Yield([(stretch, moments.reshape(2, -1))], values)
