"""Finding the thresholds that give a chosen rate of stopping for superiority."""

import dataclasses
import math
from collections.abc import Callable, Hashable
from contextlib import closing
from typing import Unpack

import numpy as np

from ... import checks
from ...environments import Environment
from ...studies import RunOptions
from .design import DECIMALS, Design, complement
from .tries import Scenarios, Tries, checked_scenarios

DEFAULT_RUNS = 10_000
TOLERANCE = 0.2  # standard errors
MOST_TRIES = 30

# The search is over a *level*: the logarithm of 1 − superiority at the look where that is largest. The rate's
# logarithm is nearly parallel to it.
STRICTEST = 1e-6
LOOSEST = 0.999
FIRST_GUESS = 1 / 3  # of the target
NARROWEST = 1e-3
DIGITS = 4  # significant ones, of the factor, so that thresholds can be written down


class OutOfReach(ValueError):
    """No threshold gives the target."""


def calibrate(
    environments: Scenarios,
    design: Design,
    target: float = 0.05,
    rate: str = "superiority",
    **options: Unpack[RunOptions],
) -> Design:
    """The design whose largest `rate` among the scenarios is `target`, within a fifth of a standard error.

    Every look's 1 − superiority is scaled by one factor. An `inferiority` that the design states is kept.
    Otherwise it becomes 1 − superiority: at most `superiority` with a control, and under 1/arms without.

    Args:
        environments: One scenario, which usually has no difference between its arms; or a list or dict.
        design: All else about it is kept.
        target: A share of trials.
        rate: "superiority" or, where some arms truly are better, "false_positive".
        options: As in `trial`. Each try has `runs` trials, 10,000 by default, all from one seed.
    """
    scenarios = checked_scenarios("environments", environments, design)
    rate = checks.choice("rate", rate, "superiority", "false_positive")
    with closing(Tries("calibrate", options, DEFAULT_RUNS)) as tries:
        return Calibration(tries, scenarios, tries.checked_rate("target", target), rate).of(design)


class Calibration:
    """Each search starts where the last one ended."""

    def __init__(
        self, tries: Tries, scenarios: dict[Hashable, Environment], target: float, rate: str
    ) -> None:
        self.tries = tries
        self.scenarios = scenarios
        self.target = target
        self.rate = rate
        self.level = math.log(target * FIRST_GUESS)
        self.most_arms = max(environment.arms for environment in scenarios.values())

    def of(self, design: Design) -> Design:
        def rate_at(level: float) -> float:
            return max(self.tries.rates(self.scenarios, self.with_level(design, level), self.rate))

        self.level = self._search(rate_at, math.log(STRICTEST), math.log(_loosest(design)), design)
        return self.with_level(design, self.level)

    def with_level(self, design: Design, level: float) -> Design:
        shape = _shape(design)
        factor = float(f"{math.exp(level) / shape.max():.{DIGITS}g}")
        tails = np.round(factor * shape, DECIMALS)
        superiority = complement(tails)
        inferiority = design.inferiority
        if not design._states_inferiority():
            under_an_even_share = float(f"{LOOSEST / self.most_arms:.{DIGITS}g}")
            inferiority = np.minimum(
                tails, under_an_even_share if design.control is None else superiority
            ).tolist()
        return dataclasses.replace(design, superiority=superiority.tolist(), inferiority=inferiority)

    def _search(
        self, rate_at: Callable[[float], float], lowest: float, highest: float, design: Design
    ) -> float:
        """A level whose rate is near the target or, where the rate jumps over that, just under it.

        Each try costs a study. Knowing the slope, this needs three or four, where a general root finder would
        spend two on the ends alone.
        """
        target = self.target
        half_a_trial = 0.5 / self.tries.runs
        tolerance = max(TOLERANCE * math.sqrt(target * (1 - target) / self.tries.runs), half_a_trial)
        too_low = -math.inf  # the highest level so far whose rate was under the target
        too_high = math.inf
        level = min(max(self.level, lowest), highest)
        for _ in range(MOST_TRIES):
            rate = rate_at(level)
            if abs(rate - target) <= tolerance:
                return level
            if level == (highest if rate < target else lowest):
                break
            if rate < target:
                too_low = level
            else:
                too_high = level
            if too_high - too_low < NARROWEST:
                return too_low
            level = min(max(level + math.log(target / max(rate, half_a_trial)), lowest), highest)
            if not too_low < level < too_high:
                level = (too_low + too_high) / 2
        raise self._out_of_reach(self.with_level(design, level), rate, design._states_inferiority())

    def _out_of_reach(self, design: Design, rate: float, states_inferiority: bool) -> OutOfReach:
        problem = (
            f"no threshold reaches {self.target:g}: at superiority={checks.brief(design.superiority)},"
            f" the rate of {self.rate} is {rate:g}"
        )
        if rate > self.target and states_inferiority and design.control is None:
            problem += ". The last arm left wins, so lower inferiority, or leave it out"
        elif rate > self.target and self.rate == "superiority":
            problem += ". If some arms truly are better, pass rate='false_positive'"
        elif rate < self.target:
            problem += ". The scenario should be one in which the arms are equal"
        return OutOfReach(problem)


def _shape(design: Design) -> np.ndarray:
    """What the factor scales. Where all looks have one threshold, it does not matter which."""
    tails = complement(design.superiority)
    return np.ones_like(tails) if np.ptp(tails) == 0 else tails


def _loosest(design: Design) -> float:
    """With a control, superiority must not come under a stated inferiority."""
    if design.control is None or not design._states_inferiority():
        return LOOSEST
    shape, room = np.broadcast_arrays(_shape(design), complement(design.inferiority))
    factor = (room[shape > 0] / shape[shape > 0]).min()
    return max(LOOSEST * factor * shape.max(), STRICTEST)
