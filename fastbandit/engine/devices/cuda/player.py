"""Playing stretches of runs on a GPU: bounded memory, short launches, and sums made on the device."""

import math
import time
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from ....lanes.compiler.layout import WORD, Target, ViewType, view_type
from ...jobs import Delivery, Job, Report, Request, Stretch
from ..cpu import CpuPlayer, Pace
from . import driver
from .kernels import WARP, begin_runs, merge_chunks, play_runs, sum_chunks

MOST_THREADS = 2**19  # runs in flight: enough that the last, partly filled wave costs little
BUFFER = 2**29  # bytes, for each of the frames and the chunks' moments
STATE = 2**32  # bytes, for the state of the runs in flight
# Rows are kept in registers up to this many arms, and this many cells in all.
REGISTER_ARMS = 16
REGISTER_CELLS = 200
FIRST_LAUNCH = 2**9  # its steps, times the arms
NO_THREAD = 2**62  # stands where a thread that failed would write its number


def device_view(job: Job) -> ViewType:
    in_memory = view_type(job.structure, Target(1, interleave=WARP))
    cells = job.arms * in_memory.layout.size_per_arm // (WORD * WARP)
    fits = job.arms <= REGISTER_ARMS and cells <= REGISTER_CELLS and not job.structure.is_long()
    return view_type(job.structure, Target(1, job.arms, WARP)) if fits else in_memory


def _in_whole_warps(count: int) -> int:
    return math.ceil(count / WARP) * WARP


class Buffers(NamedTuple):
    """Addresses on the device, or their sizes in words."""

    failed: int
    constants: int
    marks: int
    state: int
    frames: int
    by_chunk: int
    moments: int


class CudaPlayer:
    """Stretches must come in order, since the device goes on merging where it left off."""

    def __init__(self, job: Job, moments: np.ndarray | None) -> None:
        """`moments` are those of the runs before the first stretch."""
        self.job = job
        self.view = device_view(job)
        self.gpu = driver.connect()
        with self.gpu.selected():
            free_bytes = self.gpu.free_bytes()
        self.words = self.view.words(job.arms, job.array_cells)  # for a warp
        per_run = WORD * (self.words // WARP + job.schema.cells_per_mark + job.schema.final_cells)
        runs = min(MOST_THREADS, min(STATE, free_bytes // 2) // per_run)
        self.stretch = job.chunk * max(min(runs // job.chunk, BUFFER // (2 * WORD * job.schema.cells)), 1)
        self.moments = np.zeros((2, 0 if job.detailed else job.schema.cells)) if moments is None else moments
        self.pace = Pace(1 + FIRST_LAUNCH // job.arms)

    def compile(self) -> None:
        with self.gpu.selected():
            self.gpu.load(play_runs, self.view)
            self.gpu.load(begin_runs, self.view)

    def bytes_in_use(self) -> int:
        return 4 * self.moments.nbytes

    def play(self, stretch: Stretch, requests: list[Request], report: Report) -> Delivery:
        with self.gpu.selected():
            return self._play(stretch, requests, report)

    def _play(self, stretch: Stretch, requests: list[Request], report: Report) -> Delivery:
        job = self.job
        gpu = self.gpu
        pitch = _in_whole_warps(stretch.runs)
        frame_bytes = WORD * pitch * job.schema.cells_per_mark
        window = min(max(BUFFER // frame_bytes, 1), len(job.marks))  # the marks in one launch
        sizes = Buffers(
            failed=1,
            constants=len(job.constants),
            marks=len(job.marks),
            state=self.words * pitch // WARP,
            frames=(window * job.schema.cells_per_mark + job.schema.final_cells) * pitch,
            by_chunk=self.moments.size * math.ceil(stretch.runs / job.chunk),
            moments=self.moments.size,
        )
        offsets = np.cumsum([0, *(_in_whole_warps(size) * WORD for size in sizes)]).tolist()
        if offsets[-1] > gpu.free_bytes():
            raise ValueError(
                f"this study needs {offsets[-1] / 1e9:.1f} GB on the GPU, which is more than is free"
            )
        start = gpu.allocate(offsets[-1])
        try:
            at = Buffers(*(start + offset for offset in offsets[:-1]))
            values = self._step(at, stretch, requests, report, pitch, window)
            return Delivery(self._merge(at, stretch) if self.moments.size else [], values)
        finally:
            gpu.release(start)

    def _merge(self, at: Buffers, stretch: Stretch) -> list[tuple[Stretch, np.ndarray]]:
        """The moments of all whole chunks so far, and of a last one that is not whole."""
        gpu = self.gpu
        chunk = self.job.chunk
        cells = self.job.schema.cells
        whole, rest = divmod(stretch.runs, chunk)
        gpu.upload(at.moments, self.moments)
        arguments = at.by_chunk, at.moments, stretch.first, whole, chunk, cells
        gpu.launch(gpu.load(merge_chunks), cells, at.failed, *arguments)
        self.moments, last = np.empty((2, 2, cells))
        gpu.download(at.moments, WORD * cells, self.moments)
        if rest:
            gpu.download(at.by_chunk + whole * last.nbytes, WORD * cells, last)
        pieces = [(Stretch(0, stretch.end - rest), self.moments), (Stretch(stretch.end - rest, rest), last)]
        return [piece for piece in pieces if piece[0].runs]

    def _step(
        self, at: Buffers, stretch: Stretch, requests: list[Request], report: Report, pitch: int, window: int
    ) -> list[np.ndarray]:
        """Launch by launch to the horizon. Returns the values that were requested."""
        job = self.job
        gpu = self.gpu
        runs = stretch.runs
        per_mark = job.schema.cells_per_mark
        values = [np.empty((len(request.cells), request.runs_in(stretch))) for request in requests]
        for address, array in (
            (at.failed, np.array([NO_THREAD])),
            (at.constants, job.constants),
            (at.marks, job.marks),
        ):
            gpu.upload(address, array)
        begin = gpu.load(begin_runs, self.view)
        play = gpu.load(play_runs, self.view)
        add = gpu.load(sum_chunks)
        gpu.launch(begin, runs, at.failed, at.constants, at.state, self.words, job.arms, *stretch)
        step = 0
        mark = 0
        while step < job.horizon:
            budget = self.pace.steps
            started = time.perf_counter()
            stop = min(step + budget, int(job.marks[min(mark + window, len(job.marks)) - 1]))
            memory = at.constants, at.state, at.marks + WORD * mark, at.frames
            gpu.launch(
                play,
                runs,
                at.failed,
                *memory,
                self.words,
                job.arms,
                runs,
                step,
                stop,
                job.horizon,
                pitch,
                per_mark,
            )
            reached = int(np.searchsorted(job.marks, stop, "right"))
            cells = range(mark * per_mark, job.schema.cells if stop == job.horizon else reached * per_mark)
            if cells and self.moments.size:
                arguments = (
                    at.frames,
                    at.by_chunk + WORD * cells.start,
                    pitch,
                    runs,
                    job.chunk,
                    len(cells),
                    job.schema.cells,
                )
                gpu.launch(add, len(cells) * math.ceil(runs / job.chunk), at.failed, *arguments)
            self._raise_any_error(at, stretch)
            for request, rows in zip(requests, values, strict=True):
                low = bisect_left(request.cells, cells.start)
                high = bisect_left(request.cells, cells.stop)
                if rows[low:high].size:
                    first = at.frames + WORD * pitch * (request.cells[low] - cells.start)
                    gpu.download(first, WORD * pitch * request.cells.step, rows[low:high])
            if stop - step == budget:
                self.pace.took(budget, time.perf_counter() - started)
            report(runs * (stop - step))
            step = stop
            mark = reached
        return values

    def _raise_any_error(self, at: Buffers, stretch: Stretch) -> None:
        """A thread can only say that it failed. The CPU plays the same run, and raises the error itself."""
        failed = np.empty((1, 1), np.int64)
        self.gpu.download(at.failed, WORD, failed)
        if failed.item() != NO_THREAD:
            run = stretch.first + failed.item()
            CpuPlayer(self.job, 1).play(Stretch(run, 1), [], lambda steps: None)
            raise ValueError(f"run {run} raised an error on the GPU, and none on the CPU")
