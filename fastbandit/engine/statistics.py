"""What a result keeps of a job's runs, and gathering it stretch by stretch."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .jobs import Delivery, Job, Request, Stretch
from .moments import merged
from .schema import Schema, as_slice

QUANTILES = (0.05, 0.5, 0.95)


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
class Statistics:
    """Of the first runs of a job, with all that is needed to add more. Read them by the outputs' names."""

    schema: Schema
    code: str  # what made them, as `Code` spells it
    runs: int
    whole_runs: int  # those in whole chunks; to go on, the rest are played again
    moments: np.ndarray  # two rows: each cell's mean, and its sum of squared deviations
    whole_moments: np.ndarray
    values: np.ndarray  # a row for each total, and a column for each run
    quantiles: np.ndarray  # of the curve that has them: a row for each of QUANTILES
    sample: np.ndarray  # the runs behind them, kept only while more are wanted

    def _moments(self, cells: range | np.ndarray) -> Moments:
        mean, squares = self.moments[:, as_slice(cells) if isinstance(cells, range) else cells]
        degrees_of_freedom = self.runs - 1 if self.runs > 1 else np.nan
        return Moments(mean, np.maximum(squares, 0) / degrees_of_freedom, self.runs)

    @cached_property
    def curves(self) -> dict[str, Moments]:
        return {name: self._moments(self.schema.cells_of_curve(name)) for name in self.schema.curves}

    @cached_property
    def arm_curves(self) -> dict[str, Moments]:
        return {name: self._moments(self.schema.cells_of_arm_curve(name)) for name in self.schema.arm_curves}

    @cached_property
    def totals(self) -> dict[str, Moments]:
        cells = zip(self.schema.totals, self.schema.cells_of_totals(), strict=True)
        return {name: self._moments(range(cell, cell + 1)) for name, cell in cells}

    @cached_property
    def tallies(self) -> dict[str, Moments]:
        return {name: self._moments(self.schema.cells_of_tally(name)) for name in self.schema.tallies}

    @property
    def per_run(self) -> dict[str, np.ndarray]:
        """Each total's value in every run."""
        return dict(zip(self.schema.totals, self.values, strict=True))


def requests_of(job: Job, runs: int, earlier: Statistics | None) -> list[Request]:
    """What a `Collector` needs run by run: the totals, and the sample for the quantiles."""
    schema = job.schema
    has_sample = earlier is not None and earlier.runs >= job.quantile_runs
    sampled_runs = 0 if has_sample else min(job.quantile_runs, runs)
    sampled_cells = schema.cells_of_curve(schema.quantiles_of) if schema.quantiles_of else range(0)
    return [Request(schema.cells_of_totals(), runs), Request(sampled_cells, sampled_runs)]


class Collector:
    """Takes stretches in order, from the end of the whole chunks in `earlier`."""

    def __init__(self, job: Job, runs: int, earlier: Statistics | None) -> None:
        self.job = job
        self.earlier = earlier
        self.kept = [np.empty((len(cells), below)) for cells, below in requests_of(job, runs, earlier)]
        self.whole_runs = earlier.whole_runs if earlier else 0
        self.whole_moments = earlier.whole_moments if earlier else np.zeros((2, job.schema.cells))
        self.done = self.whole_runs
        self.moments = self.whole_moments
        if earlier:
            self._keep(0, [earlier.values, earlier.sample])

    def _keep(self, first_run: int, pieces: list[np.ndarray]) -> None:
        for kept, piece in zip(self.kept, pieces, strict=True):
            if piece.size:
                kept[:, first_run : first_run + piece.shape[1]] = piece

    def add(self, stretch: Stretch, delivery: Delivery) -> None:
        self._keep(stretch.first, delivery.values)
        for covered, moments in delivery.moments:
            if covered.first:
                mean, squares = self.moments
                with np.errstate(invalid="ignore", over="ignore"):  # watched state may be infinite
                    moments = np.array(merged(covered.first, mean, squares, covered.runs, *moments))
            self.moments, self.done = moments, covered.end  # in one go, so that Ctrl-C leaves them in step
            if self.done % self.job.chunk == 0:
                self.whole_runs, self.whole_moments = self.done, self.moments

    def statistics(self) -> Statistics:
        values, sample = (kept[:, : self.done] for kept in self.kept)
        sample_is_growing = self.done < self.job.quantile_runs
        if sample.size:
            levels = quantiles(sample.copy() if sample_is_growing else sample)
        else:
            levels = self.earlier.quantiles if self.earlier else np.empty((0, 0))
        return Statistics(
            schema=self.job.schema,
            code=self.job.code,
            runs=self.done,
            whole_runs=self.whole_runs,
            moments=self.moments,
            whole_moments=self.whole_moments,
            values=values,
            quantiles=levels,
            sample=sample if sample_is_growing else np.empty((0, 0)),
        )


def quantiles(sample: np.ndarray) -> np.ndarray:
    """Of each row, which this sorts: NumPy's vectorised sort is several times as fast as its `quantile`."""
    sample.sort()
    places = np.multiply(QUANTILES, sample.shape[-1] - 1)
    low = sample[..., np.floor(places).astype(int)]
    high = sample[..., np.ceil(places).astype(int)]
    return (low + (high - low) * (places % 1)).T
