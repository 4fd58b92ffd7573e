"""A study: its cases, and the checked settings that they share."""

import secrets
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from .. import checks
from ..engine import Process, Statistics
from ..version import __version__
from .facts import Facts
from .marks import checked_record, default_record

F = TypeVar("F", bound=Facts, covariant=True)

MOST_RUNS = 10**9
DEFAULT_RUNS = 1000
DEFAULT_CAP = 10**6
SEED_BITS = 53  # which survive JSON

# A curve's quantiles come from the first runs: as many as make up this many values, within limits.
QUANTILE_VALUES = 2 * 10**7
FEWEST_QUANTILE_RUNS = 64
MOST_QUANTILE_RUNS = 1000


@dataclass(frozen=True)
class Case(Generic[F]):
    """One row of a summary: a process, with its labels and its facts."""

    labels: dict[str, Hashable]  # the leading columns of every table
    source: Process | Callable[[], Process]  # a loaded case rebuilds its process only when it must play
    facts: F

    @property
    def process(self) -> Process:
        return self.source if isinstance(self.source, Process) else self.source()


@dataclass(frozen=True)
class Study(Generic[F]):
    cases: tuple[Case[F], ...]
    horizon: int
    runs: int
    seed: int
    record: np.ndarray  # the steps that curves show
    precision: float | None = None
    cap: int | None = None  # on the runs, where there is a precision

    @classmethod
    def of(
        cls,
        cases: Iterable[Case[F]],
        horizon: int,
        runs: int | None,
        seed: int | None,
        record: Iterable[int] | None = None,
        precision: float | None = None,
    ) -> "Study[F]":
        """From a verb's arguments, which this checks."""
        horizon = checks.whole("horizon", horizon, 1, checks.MOST_STEPS)
        if runs is None:
            runs = DEFAULT_RUNS if precision is None else DEFAULT_CAP
        runs = checks.whole("runs", runs, 1, MOST_RUNS)
        seed = fresh_seed() if seed is None else checks.whole("seed", seed, 0)
        steps = default_record(horizon) if record is None else checked_record(record, horizon)
        if precision is None:
            return cls(tuple(cases), horizon, runs, seed, steps)
        precision = checks.number("precision", precision, 0, 1, above=True)
        return cls(tuple(cases), horizon, min(runs, DEFAULT_RUNS), seed, steps, precision, cap=runs)

    @property
    def marks(self) -> np.ndarray:
        """The recorded steps, and the horizon."""
        return self.record if self.record[-1] == self.horizon else np.append(self.record, self.horizon)

    @property
    def quantile_runs(self) -> int:
        """The quantiles of curves come from this many of the first runs."""
        affordable = QUANTILE_VALUES // (len(self.marks) * len(self.cases))
        return min(max(affordable, FEWEST_QUANTILE_RUNS), MOST_QUANTILE_RUNS)


class Standing(NamedTuple, Generic[F]):
    """How far a study has come. This is what a file holds."""

    kind: str
    study: Study[F]
    statistics: Sequence[Statistics | None]  # for each case, once it has finished some runs
    version: str = __version__  # of the fastbandit that made them


def fresh_seed() -> int:
    return secrets.randbits(SEED_BITS)
