"""Upper confidence bounds that heed each arm's variance."""

from math import inf, log, sqrt

from ..parts import PerArm
from .policy import Policy

LARGEST_VARIANCE = 0.25  # of rewards in [0, 1]


class VariancePolicy(Policy):
    """Pulls unpulled arms first, then the one with the largest mean + `bonus`."""

    reward_range = (0.0, 1.0)

    counts = PerArm(float)
    totals = PerArm(float)
    squares = PerArm(float)
    means = PerArm(float, inf)
    variances = PerArm(float)
    widths = PerArm(float)  # 1/√n
    indices = PerArm(float)

    def bonus(self, variance: float, root_rate: float) -> float:
        """`root_rate` is √(ln t / n)."""
        raise NotImplementedError

    def choose(self, step: int) -> int:
        reach = sqrt(log(step))
        for arm in range(self.arms):
            self.indices[arm] = self.means[arm] + self.bonus(self.variances[arm], reach * self.widths[arm])
        return self.random.argmax(self.indices)

    def learn(self, arm: int, reward: float) -> None:
        n = self.counts[arm] + 1
        total = self.totals[arm] + reward
        squares = self.squares[arm] + reward * reward
        mean = total / n
        self.counts[arm] = n
        self.totals[arm] = total
        self.squares[arm] = squares
        self.means[arm] = mean
        self.variances[arm] = max(squares / n - mean * mean, 0.0)
        self.widths[arm] = 1 / sqrt(n)


class UCBTuned(VariancePolicy):
    """Pull unpulled arms first, then the largest mean + √(ln t / n · min(¼, variance + √(2 ln t / n))).

    From Auer, Cesa-Bianchi and Fischer (2002, §4).

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Bernoulli([0.3, 0.5, 0.6]), fb.UCBTuned(), horizon=300, runs=4000, seed=1)
    >>> round(result.summary().regret.item())
    9
    """

    def bonus(self, variance: float, root_rate: float) -> float:
        return root_rate * sqrt(min(variance + sqrt(2) * root_rate, LARGEST_VARIANCE))


class UCBV(VariancePolicy):
    """Pull unpulled arms first, then the largest mean + √(2·variance·ln t / n) + 3 ln t / n.

    From Audibert, Munos and Szepesvári (2009), with their ζ and c at 1.

    >>> import fastbandit as fb
    >>> steady = fb.Log({"a": [0.0625], "b": [0.375], "c": [1.0]})
    >>> fb.simulate(steady, fb.UCBV(), horizon=23).summary().regret.item()
    9.375
    """

    def bonus(self, variance: float, root_rate: float) -> float:
        return root_rate * (sqrt(2 * variance) + 3 * root_rate)
