"""A process made ready to run, and what playing a stretch of its runs delivers."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from ..lanes.compiler.layout import ViewType
from ..parts import bind
from ..parts.fingerprints import SCHEME
from ..version import SOURCE_DIGEST
from .process import Process, StoppingProcess
from .schema import Schema

# A chunk is as many blocks as make up about this much work.
BLOCK_RUNS = 32
BLOCK_WORK = 2**18
MOST_BLOCKS = 512
MOST_POOL_BLOCKS = 32  # of runs that stop, since all of those are in memory at once


Report = Callable[[int], None]  # is told how many steps were just taken, and may raise to stop


class Code(NamedTuple):
    """Identifies the code behind stored runs. Files hold its fields, joined by spaces."""

    library: str  # a digest of its sources
    scheme: str = ""
    users_work: str = ""  # a fingerprint under that scheme

    @classmethod
    def parse(cls, text: str) -> "Code":
        return cls(*text.split()[:3])

    def has_other_users_work(self, other: "Code") -> bool:
        return self.scheme == other.scheme and self.users_work != other.users_work


class Job:
    """A process, bound to a horizon and a seed.

    Args:
        marks: The steps at which curves are recorded, which end with the horizon.
        detailed: Whether outputs marked as details are recorded. Runs are then not summed.
        quantile_runs: How many of the first runs a curve's quantiles come from.
    """

    def __init__(
        self,
        process: Process,
        marks: np.ndarray,
        seed: int,
        device: str,
        detailed: bool = False,
        quantile_runs: int = 0,
    ) -> None:
        self.process = process
        self.marks = marks
        self.seed = seed
        self.detailed = detailed
        self.horizon = int(marks[-1])
        setting = process.setting(self.horizon, seed)._replace(detailed=detailed, on_gpu=device == "cuda")
        if device == "cuda" and setting.features:
            raise ValueError("environments with contexts do not run on device='cuda'")
        self.arms = setting.arms
        bound = bind(process, setting, freeze_flags=device == "cuda")
        self.structure = bound.structure
        self.constants = bound.constants
        self.array_cells = bound.array_cells
        self.code = (
            " ".join(Code(SOURCE_DIGEST, SCHEME, bound.users_work)) if bound.users_work else SOURCE_DIGEST
        )
        self.schema = Schema.of(bound.structure.outputs(), len(marks), self.arms, detailed)
        self.quantile_runs = quantile_runs if self.schema.quantiles_of else 0
        self.busy_cells = process.busy_cells()
        self.work = process.work(self.arms, self.horizon)
        # Results depend on which runs are summed together, so that depends on the process and horizon alone.
        blocks = min(max(BLOCK_WORK // self.work, 1), MOST_BLOCKS)
        if isinstance(process, StoppingProcess):
            blocks = min(max(blocks, process.fewest_blocks()), MOST_POOL_BLOCKS)
        self.chunk = BLOCK_RUNS * blocks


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


class Delivery(NamedTuple):
    """What comes back from playing a stretch."""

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

    def play(self, stretch: Stretch, requests: list[Request], report: Report) -> Delivery:
        """Play these runs."""
