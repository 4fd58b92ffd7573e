"""Indexed minimum empirical divergence."""

from math import inf

from ..lanes import Lanes, Scratch, fma, largest, log, where
from ..parts import PerArm
from .divergence import TINY, Divergences
from .policy import Policy

# Indices can be equal by different routes, such as 1·KL(0, ½) + ln 1 and 0 + ln 2. Adding this rounds them
# to multiples of 2⁻³⁶, so that they tie.
ROUNDER = 1.5 * 2.0**16
IMPOSSIBLE = -1e30  # stands for ln 0: against a best mean of 1, a single failure rules an arm out


class IMED(Policy, lanes=True):
    """Pull unpulled arms first, then the smallest n·KL(mean, best mean) + ln n (Honda and Takemura 2015).

    KL is the Bernoulli divergence.

    >>> import fastbandit as fb
    >>> fb.simulate(fb.Bernoulli([0, 1]), fb.IMED(), horizon=100).summary().regret.item()
    1.0
    """

    reward_range = (0.0, 1.0)

    counts = Divergences()
    means = PerArm(float)
    scores = Scratch(float)
    offsets = PerArm(float, inf)  # the terms of −index that the best mean does not change

    def choose(self, step: int) -> Lanes:
        best = largest(self.means)
        log_best = log(max(best, TINY))
        log_rest = where(best == 1.0, IMPOSSIBLE, log(max(1.0 - best, TINY)))
        for arm in range(self.arms):
            score = fma(self.counts.failures[arm], log_rest, self.offsets[arm])
            self.scores[arm] = fma(self.counts.successes[arm], log_best, score) + ROUNDER
        return self.random.argmax(self.scores)

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        successes, failures = self.counts.add(arm, reward)
        self.means[arm] = successes / (successes + failures)
        self.offsets[arm] = -self.counts.likelihoods[arm] - log(successes + failures)
