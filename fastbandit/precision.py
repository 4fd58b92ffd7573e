"""Intervals for means, and whether a study's are as tight as was asked."""

import math

import numpy as np

from .engine.outcomes import Outcome
from .engine.study import Case

HANDFUL = 10  # runs
ROUNDING = 1e-9  # runs that differ by a smaller share of their size count as alike
ONE_IN_THE_TAIL = 0.975  # for a 95% interval


def t95(runs: float) -> float:
    """The standard errors that a 95% interval reaches to each side, by Student's t. NaN for one run."""
    from scipy.special import stdtrit

    return float(stdtrit(runs - 1, ONE_IN_THE_TAIL))


def relative_error(kind: str, case: Case, outcome: Outcome) -> float:
    """Half the 95% interval for mean regret or, in `track`, the final rmse, as a share of it.

    It is infinite where the runs so far can support no interval.
    """
    values = outcome.per_run["squared_error" if kind == "track" else "regret"]
    mean, middle = values.mean(), np.median(values)
    unusual = np.count_nonzero(abs(values - middle) > ROUNDING * abs(middle))
    # Results from before this fact was kept counted a regret of exactly 0.
    if not unusual and case.facts.get("certain", mean == 0):
        return 0.0
    if unusual <= HANDFUL or mean == 0:  # a rare and costly kind of run may not have come up yet
        return math.inf
    error = max(_half_interval(values - mean), _sway_of_a_handful(values - mean)) / abs(mean)
    return error / 2 if kind == "track" else error


def _half_interval(deviations: np.ndarray) -> float:
    """With Satterthwaite's degrees of freedom, which are few if a few runs make up most of the variance."""
    runs = len(deviations)
    squares = deviations**2
    standard_error = math.sqrt(squares.sum() / (runs - 1) / runs)
    freedom = 2 * runs / max((squares / squares.mean()).var(), 2)
    return t95(freedom) * standard_error


def _sway_of_a_handful(deviations: np.ndarray) -> float:
    """How far the most extreme runs move the mean."""
    extreme = np.argpartition(abs(deviations), -HANDFUL)[-HANDFUL:]
    return abs(deviations[extreme].sum()) / len(deviations)
