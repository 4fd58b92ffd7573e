"""A process made ready to run, and what a stretch of its runs yields."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from ..lanes.binding import bind
from ..lanes.fingerprints import SCHEME
from ..lanes.layout import ViewType
from ..version import SOURCE_DIGEST
from .process import Process

QUANTILES = (0.05, 0.5, 0.95)


class Schema(NamedTuple):
    """What each of a run's cells holds."""

    columns: tuple[str, ...]
    totals: tuple[str, ...]
    tallies: tuple[str, ...]
    marks: int
    arms: int

    @property
    def curve_cells(self) -> int:
        return self.marks * len(self.columns)

    @property
    def final_cells(self) -> int:
        return len(self.totals) + len(self.tallies) * self.arms

    @property
    def cells(self) -> int:
        return self.curve_cells + self.final_cells

    def column_cells(self, name: str) -> range:
        return range(self.columns.index(name), self.curve_cells, len(self.columns))

    def total_cells(self) -> range:
        return range(self.curve_cells, self.curve_cells + len(self.totals))

    def tally_cells(self, name: str) -> range:
        start = self.total_cells().stop + self.tallies.index(name) * self.arms
        return range(start, start + self.arms)


class Code(NamedTuple):
    """What made some runs. Files hold it as text, with spaces between the three."""

    library: str  # a digest of its sources
    scheme: str = ""
    users_work: str = ""  # a fingerprint under that scheme

    @classmethod
    def parse(cls, text: str) -> "Code":
        return cls(*text.split()[:3])

    def has_other_users_work(self, other: "Code") -> bool:
        return self.scheme == other.scheme and self.users_work != other.users_work


class Job:
    def __init__(
        self,
        process: Process,
        marks: np.ndarray,
        seed: int,
        device: str,
        detailed: bool = False,
        sample: int = 0,
    ) -> None:
        """`marks` are the steps to record, and end with the horizon. Quantiles come from `sample` runs."""
        self.process, self.marks, self.seed, self.detailed = process, marks, seed, detailed
        self.horizon, self.quantile_runs = int(marks[-1]), sample * process.has_quantiles
        setting = process.setting(self.horizon, seed)._replace(
            detailed=detailed, freeze_flags=device == "cuda"
        )
        self.arms = setting.arms
        self.structure, self.constants, self.buffer_rows, users_work = bind(process, setting)
        self.code = " ".join(Code(SOURCE_DIGEST, SCHEME, users_work)) if users_work else SOURCE_DIGEST
        columns = process.columns + process.details * detailed
        tallies = process.tallies + process.detailed_tallies * detailed
        self.schema = Schema(columns, process.totals, tallies, len(marks), self.arms)
        self.work = process.work(self.arms, self.horizon)
        # Runs that are summed together. Results depend on it, so it depends only on the process and horizon.
        self.chunk = 32 * min(max(2**18 // self.work, 1), 512)


class Stretch(NamedTuple):
    """Consecutive runs."""

    first: int
    runs: int

    @property
    def end(self) -> int:
        return self.first + self.runs

    def split(self, size: int) -> Iterator["Stretch"]:
        return (Stretch(first, min(size, self.end - first)) for first in range(self.first, self.end, size))


class Request(NamedTuple):
    """Cells whose values are wanted run by run, for the runs numbered under `below`."""

    cells: range
    below: int

    def runs_in(self, stretch: Stretch) -> int:
        return max(min(stretch.runs, self.below - stretch.first), 0)


class Yield(NamedTuple):
    # Means and sums of squared deviations, each beside the runs that they cover: a chunk, or all so far.
    moments: list[tuple[Stretch, np.ndarray]]
    values: list[np.ndarray]  # for each request, a row for each cell and a column for each run


class Player(Protocol):
    """Plays stretches of one job on some device."""

    job: Job
    view: ViewType  # players with the same one share a kernel
    stretch: int  # the runs to hand it at a time

    def compile(self) -> None: ...

    def bytes_in_use(self) -> int:
        """The host memory that playing one stretch takes."""

    def play(self, stretch: Stretch, requests: list[Request], report: Callable[[int], None]) -> Yield:
        """`report` is told of each batch of steps taken, and may raise to stop."""


def as_slice(cells: range) -> slice:
    return slice(cells.start, cells.stop, cells.step)
