"""Online mirror descent with the Tsallis entropy."""

from math import sqrt

from ..parts import PerArm, PerRun
from .policy import RandomisedPolicy

MOST_ROUNDS = 50  # two or three are usual
CONVERGED = 1e-9  # in the sum of the chances


class TsallisINF(RandomisedPolicy):
    """Pull with p = t/(L − x)², where x < min L makes those sum to 1. That arm's L gains (1 − reward)/p.

    From Zimmert and Seldin (2021), with their importance-weighted losses. It needs no tuning, whether
    rewards are random or are chosen against it.

    >>> import fastbandit as fb
    >>> arms = fb.Bernoulli([0.3, 0.5, 0.6, 0.2, 0.45])
    >>> round(fb.simulate(arms, fb.TsallisINF(), horizon=500, seed=1).summary().regret.item(), -1)
    40.0
    """

    reward_range = (0.0, 1.0)

    losses = PerArm(float)
    chances = PerArm(float)
    level = PerRun(float)  # x, from which the next search starts
    chance = PerRun(float)  # of the arm that was pulled

    def choose(self, step: int) -> int:
        highest = min(self.losses) - sqrt(step)  # where one arm alone would have p = 1
        level = self.level
        total = 1.0
        for _ in range(MOST_ROUNDS):
            level = min(level, highest)
            total = 0.0
            slope = 0.0
            for arm in range(self.arms):
                closeness = 1 / (self.losses[arm] - level)
                chance = step * closeness * closeness
                self.chances[arm] = chance
                total += chance
                slope += chance * closeness
            if abs(total - 1) < CONVERGED:
                break
            level += total * (1 - sqrt(total)) / slope  # Newton's step for 1/√total, which is nearly linear
        self.level = level
        choice = self.random.weighted(self.chances)
        self.chance = self.chances[choice] / total
        self._choice = choice
        return choice

    def learn(self, arm: int, reward: float) -> None:
        self._check_was_chosen(arm)
        self.losses[arm] += (1 - reward) / self.chance
