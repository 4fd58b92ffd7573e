"""What a result keeps of a job's runs, and gathering it stretch by stretch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .jobs import QUANTILES, Job, Request, Schema, Stretch, Yield, as_slice
from .moments import merged


class Moments(NamedTuple):
    mean: np.ndarray
    variance: np.ndarray  # between runs; NaN if there is only one
    runs: int

    @property
    def sd(self) -> np.ndarray:
        return np.sqrt(self.variance)

    @property
    def se(self) -> np.ndarray:
        return np.sqrt(self.variance / self.runs)


@dataclass(frozen=True)
class Outcome:
    """The first runs of a job, and all that is needed to add more."""

    schema: Schema
    code: str  # a fingerprint of what produced it
    runs: int
    whole_runs: int  # those in whole chunks; to go on, the rest are played again
    moments: np.ndarray  # two rows: each cell's mean, and its sum of squared deviations
    whole_moments: np.ndarray
    values: np.ndarray  # a row for each total, and a column for each run
    quantiles: np.ndarray  # of the first column: a row for each of QUANTILES
    sample: np.ndarray  # the runs behind them, kept only while more are wanted

    def _moments(self, cells: range) -> Moments:
        mean, squares = self.moments[:, as_slice(cells)]
        return Moments(mean, np.maximum(squares, 0) / (self.runs - 1 or np.nan), self.runs)

    @cached_property
    def curves(self) -> dict[str, Moments]:
        return {name: self._moments(self.schema.column_cells(name)) for name in self.schema.columns}

    @cached_property
    def totals(self) -> dict[str, Moments]:
        cells = self.schema.total_cells()
        return {name: self._moments(cells[i : i + 1]) for i, name in enumerate(self.schema.totals)}

    @cached_property
    def tallies(self) -> dict[str, Moments]:
        return {name: self._moments(self.schema.tally_cells(name)) for name in self.schema.tallies}

    @property
    def per_run(self) -> dict[str, np.ndarray]:
        return dict(zip(self.schema.totals, self.values, strict=True))


Outcomes = Sequence[Outcome | None]  # for each case; None until it has finished some runs


def requests_of(job: Job, runs: int, earlier: Outcome | None) -> list[Request]:
    sampled = 0 if earlier and earlier.runs >= job.quantile_runs else min(job.quantile_runs, runs)
    schema = job.schema
    return [Request(schema.total_cells(), runs), Request(schema.column_cells(schema.columns[0]), sampled)]


class Collector:
    """Takes stretches in order, from the end of the whole chunks in `earlier`."""

    def __init__(self, job: Job, runs: int, earlier: Outcome | None) -> None:
        self.job, self.earlier = job, earlier
        self.values = [np.empty((len(cells), below)) for cells, below in requests_of(job, runs, earlier)]
        self.done = self.whole_runs = earlier.whole_runs if earlier else 0
        self.moments = self.whole_moments = (
            earlier.whole_moments if earlier else np.zeros((2, job.schema.cells))
        )
        if earlier:
            self._keep(0, [earlier.values, earlier.sample])

    def _keep(self, first: int, pieces: list[np.ndarray]) -> None:
        for whole, values in zip(self.values, pieces, strict=True):
            if values.size:
                whole[:, first : first + values.shape[1]] = values

    def add(self, stretch: Stretch, part: Yield) -> None:
        self._keep(stretch.first, part.values)
        for (first, runs), moments in part.moments:
            mean, squares = self.moments
            moments = np.array(merged(first, mean, squares, runs, *moments)) if first else moments
            self.moments, self.done = moments, first + runs  # in one go, so that Ctrl-C leaves them in step
            if self.done % self.job.chunk == 0:
                self.whole_runs, self.whole_moments = self.done, self.moments

    def outcome(self) -> Outcome:
        job, (values, sample) = self.job, (whole[:, : self.done] for whole in self.values)
        growing = self.done < job.quantile_runs
        levels = quantiles(sample.copy() if growing else sample) if sample.size else sample[:0]
        if self.earlier and not sample.size:
            levels = self.earlier.quantiles
        kept = sample if growing else np.empty((0, 0))
        runs = self.done, self.whole_runs
        return Outcome(job.schema, job.code, *runs, self.moments, self.whole_moments, values, levels, kept)


def quantiles(sample: np.ndarray) -> np.ndarray:
    """Of each row, which this sorts: NumPy's vectorised sort is several times as fast as its `quantile`."""
    sample.sort()
    places = np.multiply(QUANTILES, sample.shape[-1] - 1)
    low, high = sample[..., np.floor(places).astype(int)], sample[..., np.ceil(places).astype(int)]
    return (low + (high - low) * (places % 1)).T
