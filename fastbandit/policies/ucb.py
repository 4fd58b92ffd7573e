"""Upper confidence bounds."""

from math import inf, sqrt

from .. import checks
from ..lanes import Lanes, Scratch, fma, log
from ..parts import PerArm, Supplied
from .policy import Policy
from .steps import Estimates, SampleAverage, StepRule, check_rule


class UCB(Policy, lanes=True):
    """Pull unpulled arms first, then the one with the largest Q + c√(ln t / n).

    Args:
        c: The weight of the bonus. The default is UCB1's (Auer, Cesa-Bianchi and Fischer 2002), for rewards
            in [0, 1].
        step: The rule by which Q follows the rewards.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Gaussian.random(10), fb.UCB(c=2), horizon=1000, runs=2000, seed=1)
    >>> round(result.summary().regret.item(), -1)
    150.0
    """

    c: float = sqrt(2)
    step: StepRule = SampleAverage()

    estimates = Estimates()
    centres = PerArm(float, inf)  # Q, once the arm has been pulled
    widths = PerArm(float)  # 1/√n
    indices = Scratch(float)

    def _validate(self) -> Supplied:
        check_rule("step", self.step)
        return {"c": checks.number("c", self.c, 0)}

    def choose(self, step: int) -> Lanes:
        reach = self.c * sqrt(log(step))
        for arm in range(self.arms):
            self.indices[arm] = fma(self.widths[arm], reach, self.centres[arm])
        return self.random.argmax(self.indices)

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        q, n = self.estimates.learn(self.step, arm, reward)
        self.centres[arm] = q
        self.widths[arm] = 1.0 / sqrt(n)
