"""Intervals for means, and whether a study's are as tight as was asked."""

import math
from typing import NamedTuple

import numpy as np

from ..engine import Statistics
from .facts import Facts
from .study import Study

HANDFUL = 10  # runs
ROUNDING = 1e-9  # runs that differ by a smaller share of their size count as alike
UPPER_LEVEL = 0.975  # for a 95% interval


def t95(runs: float) -> float:
    """The standard errors that a 95% interval reaches to each side, by Student's t. NaN for one run."""
    from scipy.special import stdtrit

    return float(stdtrit(runs - 1, UPPER_LEVEL))


class Measure(NamedTuple):
    """The total whose mean a study's precision applies to."""

    total: str
    root: bool = False  # whether it applies to that mean's square root


def largest_error(study: Study[Facts], statistics: list[Statistics], measure: Measure) -> float:
    pairs = zip(study.cases, statistics, strict=True)
    error = max(relative_error(own.per_run[measure.total], case.facts.certain) for case, own in pairs)
    return error / 2 if measure.root else error  # a square root halves a relative error


def relative_error(values: np.ndarray, certain: bool | None) -> float:
    """Half the 95% interval for the runs' mean, as a share of it. Infinite where they can support none."""
    mean = values.mean()
    middle = np.median(values)
    unusual = np.count_nonzero(abs(values - middle) > ROUNDING * abs(middle))
    if certain is None:  # in a file that does not say, only a mean of exactly 0 counts
        certain = mean == 0
    if not unusual and certain:
        return 0.0
    if unusual <= HANDFUL or mean == 0:  # a rare and costly kind of run may not have come up yet
        return math.inf
    return max(_half_interval(values - mean), _sway_of_a_handful(values - mean)) / abs(mean)


def _half_interval(deviations: np.ndarray) -> float:
    """With Satterthwaite's degrees of freedom, which are few if a few runs make up most of the variance."""
    runs = len(deviations)
    squares = deviations**2
    standard_error = math.sqrt(squares.sum() / (runs - 1) / runs)
    # The squares of normal runs have a variance of 2, which gives as many degrees as runs, and no more.
    freedom = 2 * runs / max((squares / squares.mean()).var(), 2)
    return t95(freedom) * standard_error


def _sway_of_a_handful(deviations: np.ndarray) -> float:
    """How far the most extreme runs move the mean."""
    extreme = np.argpartition(abs(deviations), -HANDFUL)[-HANDFUL:]
    return abs(deviations[extreme].sum()) / len(deviations)
