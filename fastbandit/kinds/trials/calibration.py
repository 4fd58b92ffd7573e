"""Finding the thresholds that give a chosen rate of stopping for superiority."""

import dataclasses
import math
from collections.abc import Callable
from typing import Unpack

from ... import checks
from ...environments import Environment
from ...studies import RunOptions
from ...studies.study import fresh_seed
from .design import Design
from .verb import trial

DEFAULT_RUNS = 10_000
FEWEST_EVENTS = 10  # trials on the rarer side of the target
TOLERANCE = 0.2  # standard errors
MOST_TRIES = 30

# The search is over the logarithm of 1 − superiority, to which the rate's logarithm is nearly parallel.
STRICTEST = 1e-6
LOOSEST = 0.999  # of 1/arms, at which every arm could be dropped
FIRST_GUESS = 1 / 3  # of the target
NARROWEST = 1e-3


def calibrate(
    environment: Environment, design: Design, target: float = 0.05, **options: Unpack[RunOptions]
) -> Design:
    """The design whose thresholds, with inferiority = 1 − superiority, stop for superiority that often.

    The search ends within a fifth of a standard error of the target.

    Args:
        environment: The scenario, which usually has no difference between its arms.
        design: All but its two thresholds are kept.
        target: The share of trials that should stop for superiority.
        options: As in `trial`. Each try has `runs` trials, 10,000 by default, all from one seed.
    """
    if not isinstance(environment, Environment) or not isinstance(design, Design):
        raise TypeError("calibrate takes one environment, and then one Design")
    if options.get("checkpoint") is not None:
        raise ValueError("calibrate takes no checkpoint: each try is a study of its own")
    target = checks.number("target", target, 0, 1, above=True)
    runs = DEFAULT_RUNS if options.get("runs") is None else checks.whole("runs", options["runs"])
    if min(target, 1 - target) * runs < FEWEST_EVENTS:
        raise ValueError(f"{runs:,} runs are too few to calibrate to {target:g}")
    options["runs"] = runs
    if options.get("seed") is None:
        options["seed"] = fresh_seed()

    def rate_at(level: float) -> float:
        return trial(environment, _with_level(design, level), **options).summary()["superiority"].item()

    loosest = LOOSEST / max(environment.arms, 2)
    return _with_level(design, _search(rate_at, target, runs, math.log(STRICTEST), math.log(loosest)))


def _threshold(level: float) -> float:
    """With four significant digits, so that it can be written down."""
    return float(f"{math.exp(level):.4g}")


def _with_level(design: Design, level: float) -> Design:
    threshold = _threshold(level)
    return dataclasses.replace(design, superiority=round(1 - threshold, 12), inferiority=threshold)


def _search(
    rate_at: Callable[[float], float], target: float, runs: int, lowest: float, highest: float
) -> float:
    """The level whose rate came nearest.

    Each try costs a study. Knowing the slope, this needs three or four, where a general root finder would
    spend two on the ends alone.
    """
    half_a_trial = 0.5 / runs
    tolerance = max(TOLERANCE * math.sqrt(target * (1 - target) / runs), half_a_trial)
    misses: dict[float, float] = {}
    too_low = None  # the highest level so far whose rate was under the target
    too_high = None
    level = min(max(math.log(target * FIRST_GUESS), lowest), highest)
    for _ in range(MOST_TRIES):
        rate = rate_at(level)
        misses[level] = abs(rate - target)
        if misses[level] <= tolerance:
            break
        if level == (highest if rate < target else lowest):
            superiority = 1 - _threshold(level)
            raise ValueError(
                f"no threshold reaches {target:g}: at superiority={superiority:g} it is {rate:g}"
            )
        if rate < target:
            too_low = level
        else:
            too_high = level
        level += math.log(target / max(rate, half_a_trial))
        level = min(max(level, lowest), highest)
        if too_low is not None and too_high is not None:
            if too_high - too_low < NARROWEST:
                break
            if not too_low < level < too_high:
                level = (too_low + too_high) / 2
    return min(misses, key=lambda tried: misses[tried])
