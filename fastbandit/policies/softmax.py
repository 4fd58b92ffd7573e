"""Boltzmann exploration."""

from math import exp, inf

from .. import checks
from ..parts import PerArm, Supplied
from .policy import Policy


class Softmax(Policy):
    """Pull unpulled arms first, then each in proportion to exp(mean / temperature).

    Args:
        temperature: In the rewards' units. An arm whose mean trails by this much is pulled e times less.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Bernoulli([0, 1]), fb.Softmax(temperature=1), horizon=1000, seed=1)
    >>> round(result.summary().optimal.item(), 2)
    0.73
    """

    temperature: float = 0.1

    _always_shown = ("temperature",)

    counts = PerArm(float)
    totals = PerArm(float)
    means = PerArm(float, inf)
    weights = PerArm(float)

    def _validate(self) -> Supplied:
        return {"temperature": checks.number("temperature", self.temperature, 0, above=True)}

    def choose(self, step: int) -> int:
        top = max(self.means)
        if top == inf:
            return self.random.argmax(self.means)
        for arm in range(self.arms):
            self.weights[arm] = exp((self.means[arm] - top) / self.temperature)
        return self.random.weighted(self.weights)

    def learn(self, arm: int, reward: float) -> None:
        n = self.counts[arm] + 1
        total = self.totals[arm] + reward
        self.counts[arm] = n
        self.totals[arm] = total
        self.means[arm] = total / n
