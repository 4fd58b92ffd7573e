"""The minimax optimal strategy in the stochastic case."""

from math import inf, log, sqrt

from ..parts import PerArm, Prepared, Setting, Supplied
from .leader import Leader
from .policy import Policy
from .steps import Estimates, SampleAverage


class MOSS(Policy):
    """Pull unpulled arms first, then the largest mean + √(max(0, ln(horizon/(Kn)))/n).

    From Audibert and Bubeck (2009), whose bonus is scaled for rewards in [0, 1].

    >>> import fastbandit as fb
    >>> fb.simulate(fb.Bernoulli([0, 1]), fb.MOSS(), horizon=100).summary().regret.item()
    3.0
    """

    even_share = Prepared(float)  # horizon/K
    average = SampleAverage()
    estimates = Estimates()
    indices = PerArm(float, inf)
    leader = Leader()

    def _prepare(self, setting: Setting) -> Supplied:
        return {"even_share": setting.horizon / setting.arms}

    def choose(self, step: int) -> int:
        return self.leader.among(self.indices, self.random)

    def learn(self, arm: int, reward: float) -> None:
        mean, n = self.estimates.learn(self.average, arm, reward)
        index = mean + sqrt(log(max(self.even_share / n, 1.0)) / n)
        self.indices[arm] = index
        self.leader.notice(arm, index)
