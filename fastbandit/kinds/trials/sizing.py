"""Finding how many subjects a design needs."""

import dataclasses
import math
from collections.abc import Hashable
from contextlib import closing
from statistics import NormalDist
from typing import NamedTuple, Unpack

import numpy as np

from ...environments import Environment
from ...posteriors import LARGEST_SHAPE
from ...studies import RunOptions
from .calibration import Calibration, OutOfReach
from .design import Design
from .tries import Scenarios, Tries, checked_scenarios

DEFAULT_RUNS = 20_000
ROUGH_SHARE = 0.1  # of the runs, with which the search gets near first
ROUGH_EVENTS = 50  # that such a try must still have, on the rarer side of each rate
SURPLUS = 1.5  # standard errors by which the power may be over what was asked
CLOSE_ENOUGH = 0.01  # of the size
DISTANT = 0.25  # between the logarithms of two sizes
MOST_GROWTH = 8  # of the size, from one try to the next
MOST_SUBJECTS = int(LARGEST_SHAPE)

z_of = NormalDist().inv_cdf


def sample_size(
    null: Scenarios,
    alternative: Scenarios,
    design: Design,
    power: float = 0.8,
    target: float = 0.05,
    **options: Unpack[RunOptions],
) -> Design:
    """About the smallest design with this power, calibrated as by `calibrate`. Its last look is the size.

    The looks are scaled together. `lag`, `burn_in` and the steps of a schedule are not.

    Args:
        null: The scenario in which `false_positive` is held at `target`. Of a list or dict, the worst is.
        alternative: The scenario that must have the power. Of a list or dict, each must.
        design: Its looks give the proportions, and the size that is tried first.
        power: The share of trials that end in superiority with no false positive.
        target: The share of trials with a false positive.
        options: As in `trial`. Each try has `runs` trials, 20,000 by default, all from one seed.
    """
    nulls = checked_scenarios("null", null, design)
    alternatives = checked_scenarios("alternative", alternative, design)
    with closing(Tries("sample_size", options, DEFAULT_RUNS)) as tries:
        target = tries.checked_rate("target", target)
        power = tries.checked_rate("power", power)
        if power <= target:
            raise ValueError(f"power={power:g} must be over target={target:g}")
        search = _Search(Calibration(tries, nulls, target, "false_positive"), alternatives, design, power)
        size = design.looks[-1]
        all_runs = tries.runs
        rough_runs = math.ceil(max(ROUGH_SHARE * all_runs, ROUGH_EVENTS / min(target, 1 - power)))
        if 2 * rough_runs <= all_runs:
            tries.runs = rough_runs
            size = search.starting_at(size).looks[-1]
            tries.runs = all_runs
        return search.starting_at(size)


class _Try(NamedTuple):
    size: int
    power: float
    found: Design | OutOfReach


class _Search:
    def __init__(
        self,
        calibration: Calibration,
        alternatives: dict[Hashable, Environment],
        design: Design,
        power: float,
    ) -> None:
        self.calibration = calibration
        self.tries = calibration.tries
        self.alternatives = alternatives
        self.design = design
        self.power = power
        self.history: list[_Try] = []
        self.fewest = math.ceil(
            design.looks[-1] / np.diff(design.looks, prepend=0).min()
        )  # with distinct looks

    def starting_at(self, size: int) -> Design:
        surplus = SURPLUS * math.sqrt(self.power * (1 - self.power) / self.tries.runs)
        short: list[_Try] = []  # in increasing size
        enough = None
        while True:
            tried = self._try(size)
            if tried.power < self.power:
                short.append(tried)
            else:
                enough = tried
            least = short[-1].size + 1 if short else self.fewest
            if enough and isinstance(enough.found, Design):
                if enough.power <= self.power + surplus or least >= (1 - CLOSE_ENOUGH) * enough.size:
                    return enough.found
            elif size == MOST_SUBJECTS:
                raise self._out_of_reach(short)
            most = enough.size - 1 if enough else MOST_SUBJECTS
            size = round(self._next_size(tried, self.power + surplus / 2))
            if short and enough and not least <= size <= most:
                size = math.isqrt(least * most)
            size = min(max(size, least), most)

    def _try(self, size: int) -> _Try:
        """A trial too small to be calibrated has no power."""
        last = self.design.looks[-1]
        looks = [(2 * look * size + last) // (2 * last) for look in self.design.looks]  # to the nearest
        try:
            found = self.calibration.of(dataclasses.replace(self.design, looks=looks))
        except OutOfReach as error:
            return _Try(size, 0.0, error)
        return _Try(size, min(self.tries.rates(self.alternatives, found, "power")), found)

    def _next_size(self, tried: _Try, aim: float) -> float:
        """z(power) is nearly linear in the size's square root. With no subjects, the power is the target."""
        root = math.sqrt(tried.size)
        z = self._z(tried.power)
        slope = (z - z_of(self.calibration.target)) / root
        # An earlier try gives a truer slope, if it is far enough for noise not to swamp that.
        distant = [one for one in self.history if abs(math.log(one.size / tried.size)) > DISTANT]
        if distant:
            other = min(distant, key=lambda one: abs(math.log(one.size / tried.size)))
            slope = (z - self._z(other.power)) / (root - math.sqrt(other.size))
        self.history.append(tried)
        if slope <= 0:
            return tried.size * (MOST_GROWTH if tried.power < aim else 1 / MOST_GROWTH)
        size = max(root + (z_of(aim) - z) / slope, 0) ** 2
        return min(max(size, tried.size / MOST_GROWTH), tried.size * MOST_GROWTH)

    def _z(self, power: float) -> float:
        half_a_trial = 0.5 / self.tries.runs
        return z_of(min(max(power, half_a_trial), 1 - half_a_trial))

    def _out_of_reach(self, short: list[_Try]) -> OutOfReach:
        best = max(short, key=lambda tried: tried.power)
        if isinstance(best.found, OutOfReach) and isinstance(short[-1].found, OutOfReach):
            return best.found
        return OutOfReach(
            f"no size up to {MOST_SUBJECTS:,} has a power of {self.power:g}: the most was {best.power:g}."
            " The alternative needs an arm that beats the control or, without one, every other arm;"
            " and by more than any margin of futility or equivalence. If lower outcomes are better, pass"
            " higher_is_better=False"
        )
