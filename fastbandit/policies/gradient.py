"""The gradient bandit."""

from .. import checks
from ..lanes import Lanes, Scratch, add_at, exp, fma, largest
from ..parts import PerArm, PerBlock, PerRun, Supplied
from .policy import RandomisedPolicy


class Gradient(RandomisedPolicy, lanes=True):
    """Pull by the softmax π of preferences H, then H ← H + α(R − baseline)(pulled − π).

    From Sutton and Barto (2018, §2.8).

    Args:
        alpha: The step size.
        baseline: Whether the baseline is the mean of the earlier rewards (and R at the first step), or 0.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Gaussian.random(10, center=4.0), fb.Gradient(), horizon=1000, seed=1)
    >>> round(result.summary().regret.item(), -2)
    200.0
    """

    alpha: float = 0.1
    baseline: bool = True

    _always_shown = ("alpha",)

    preferences = PerArm(float)
    weights = Scratch(float)
    total_weight = PerRun(float)
    total_reward = PerRun(float)
    learned = PerBlock(float)

    def _validate(self) -> Supplied:
        alpha = checks.number("alpha", self.alpha, 0, above=True)
        return {"alpha": alpha, "baseline": checks.flag("baseline", self.baseline)}

    def choose(self, step: int) -> Lanes:
        top = largest(self.preferences)
        total = 0.0
        for arm in range(self.arms):
            weight = exp(self.preferences[arm] - top)
            self.weights[arm] = weight
            total += weight
        self.total_weight = total
        self._choice = self.random.weighted(self.weights, self.total_weight)
        return self._choice

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        self._check_was_chosen(arm)
        push = self.alpha * reward
        if self.baseline:
            baseline = self.total_reward / self.learned if self.learned else reward
            push = self.alpha * (reward - baseline)
            self.total_reward += reward
            self.learned += 1.0
        per_weight = -push / self.total_weight
        for other in range(self.arms):
            self.preferences[other] = fma(per_weight, self.weights[other], self.preferences[other])
        add_at(self.preferences, arm, push)
