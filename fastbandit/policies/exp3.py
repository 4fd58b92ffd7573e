"""Exponential weights for exploration and exploitation."""

from .. import checks
from ..lanes import Lanes, any_lane, exp, fma, where
from ..parts import PerArm, PerRun, Supplied
from .policy import RandomisedPolicy

HEADROOM = 300.0  # how far a weight's logarithm may rise before all are scaled back


class Exp3(RandomisedPolicy, lanes=True):
    """Pull with p = (1 − γ)w/Σw + γ/K, then multiply that arm's w by exp(γR/(Kp)).

    From Auer, Cesa-Bianchi, Freund and Schapire (2002). Weights are kept as logarithms too, so that an arm
    which has fallen far behind can come back.

    Args:
        gamma: The share of steps that explore, which also sets the rate of learning.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Bernoulli([0, 1]), fb.Exp3(gamma=0.2), horizon=10_000, seed=1)
    >>> round(result.summary().optimal.item(), 2)
    0.9
    """

    gamma: float = 0.1

    _always_shown = ("gamma",)
    reward_range = (0.0, 1.0)

    chance = PerRun(float)  # p, for the arm that was pulled
    logarithms = PerArm(float)
    weights = PerArm(float, 1.0)

    def _validate(self) -> Supplied:
        return {"gamma": checks.number("gamma", self.gamma, 0, 1, above=True)}

    def choose(self, step: int) -> Lanes:
        total = self.weights[0]
        for arm in range(1, self.arms):
            total += self.weights[arm]
        choice = self.random.weighted(self.weights, total, self.gamma)
        self.chance = fma(1.0 - self.gamma, self.weights[choice] / total, self.gamma / self.arms)
        self._choice = choice
        return choice

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        self._check_was_chosen(arm)
        logarithm = self.logarithms[arm] + self.gamma / self.arms * reward / self.chance
        self.logarithms[arm] = logarithm
        self.weights[arm] = exp(logarithm)
        if any_lane(logarithm > HEADROOM):
            for other in range(self.arms):
                self.logarithms[other] -= where(logarithm > HEADROOM, HEADROOM, 0.0)
                self.weights[other] = exp(self.logarithms[other])
