"""Bernoulli divergences, split so that all arms share the logarithms of the rate that they are held to."""

from math import inf
from typing import Any

from ..lanes import Lanes, Rows, any_lane, exp, fma, inline, largest, log, where
from ..parts import Part, PerArm

TINY = 1e-300  # its logarithm is finite, so that 0·ln 0 is 0
RESIDUE = 1e-9  # fewer failures than this are what rounding leaves of those that were removed
PERFECT = 1e300  # the index of an arm that has never failed; an unpulled arm's is infinite
MOST_ROUNDS = 100  # two or three are usual; past 1e10 pulls, rounding could keep the last digits moving
CONVERGED = 1e-6

Point = tuple[Lanes, Lanes, Lanes]  # the log-odds of a rate q, −ln q, and 1 − q


@inline
def log_likelihood(successes: Lanes, failures: Lanes) -> Lanes:
    """At their own mean."""
    n = successes + failures
    return successes * log(max(successes / n, TINY)) + failures * log(max(failures / n, TINY))


@inline
def search_bounds(counts: Any, level: Lanes, budget: Lanes, indices: Rows) -> tuple[Lanes, Lanes]:
    """Find the arm with the largest q such that n·KL(mean, q) ≤ budget: the largest of `indices`.

    Only the largest q matters. In its log-odds y, each arm's n·KL − budget is convex, so from any y above the
    arm's mean a Newton step lands at or above the arm's root. Stepping all arms from one y, and moving to the
    largest result, therefore descends to the largest root with one logarithm for each round.

    Args:
        counts: Its `root_from` takes one such step for one arm.
        level: Where to start: the log-odds of a rate above every mean.

    Returns:
        The largest index, and where the next search may start.
    """
    searching = level == level
    top = level
    for _ in range(MOST_ROUNDS):
        odds_against = exp(-level)
        point = level, log(1.0 + odds_against), odds_against / (1.0 + odds_against)
        for arm in range(len(indices)):
            indices[arm] = counts.root_from(arm, point, budget)
        top = largest(indices)
        searching &= (top < PERFECT) & (abs(top - level) > CONVERGED * max(abs(level), 1.0))
        level = where(searching, top, level)
        if not any_lane(searching):
            break
    return top, where(top < PERFECT, top, level)


@inline
def newton_step(n: Lanes, failures: Lanes, likelihood: Lanes, point: Point, budget: Lanes) -> Lanes:
    """Towards the log-odds at which an arm's n·KL is the budget."""
    level, surprise, miss = point
    excess = fma(n, surprise, fma(failures, level, likelihood - budget))
    root = level - excess / fma(n, -miss, failures)
    return where(failures > 0.0, root, where(n > 0.0, PERFECT, inf))


class Divergences(Part, lanes=True):
    """n·KL(mean, q) = likelihood − successes·ln q − failures·ln(1 − q)."""

    successes = PerArm(float)
    failures = PerArm(float)
    likelihoods = PerArm(float)

    def add(self, arm: Lanes, reward: Lanes) -> tuple[Lanes, Lanes]:
        """The arm's new successes and failures."""
        return self.set(arm, self.successes[arm] + reward, self.failures[arm] + (1.0 - reward))

    def remove(self, arm: Lanes, reward: Lanes, count: Lanes) -> tuple[Lanes, Lanes]:
        """Take away no outcome, or one. Returns as `add` does."""
        successes = max(self.successes[arm] - reward, 0.0)
        failures = self.failures[arm] - (count - reward)
        any_left = successes + failures > 0.5
        return self.set(arm, where(any_left, successes, 0.0), where(failures > RESIDUE, failures, 0.0))

    def root_from(self, arm: int, point: Point, budget: Lanes) -> Lanes:
        failures = self.failures[arm]
        return newton_step(self.successes[arm] + failures, failures, self.likelihoods[arm], point, budget)

    def clear(self) -> None:
        for arm in range(self.arms):
            self.successes[arm] = 0.0
            self.failures[arm] = 0.0
            self.likelihoods[arm] = 0.0

    def set(self, arm: Lanes, successes: Lanes, failures: Lanes) -> tuple[Lanes, Lanes]:
        self.successes[arm] = successes
        self.failures[arm] = failures
        self.likelihoods[arm] = log_likelihood(successes, failures)
        return successes, failures
