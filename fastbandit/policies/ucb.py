"""Upper confidence bounds."""

from math import inf, sqrt

from .. import checks
from ..lanes import Lanes, Scratch, fma, log, where
from ..parts import PerArm, Prepared, Setting, Supplied
from .policy import Policy
from .steps import Estimates, SampleAverage, StepRule, check_rule
from .window import Memory, checked_window, memory_for


class UCB(Policy, lanes=True):
    """Pull unpulled arms first, then the one with the largest Q + c√(ln t / n).

    Args:
        c: The weight of the bonus. The default is UCB1's (Auer, Cesa-Bianchi and Fischer 2002), for rewards
            in [0, 1].
        step: The rule by which Q follows the rewards.
        window: Counts only this many of the latest outcomes, and t no further (Garivier and Moulines 2011).

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Gaussian.random(10), fb.UCB(c=2), horizon=1000, runs=2000, seed=1)
    >>> round(result.summary().regret.item(), -1)
    150.0
    """

    c: float = sqrt(2)
    step: StepRule = SampleAverage()
    window: int | None = None

    memory = Prepared(Memory)
    estimates = Estimates()
    centres = PerArm(float, inf)  # Q, once the arm has been pulled
    widths = PerArm(float)  # 1/√n
    indices = Scratch(float)

    def _validate(self) -> Supplied:
        check_rule("step", self.step)
        window = checked_window(self.window, instead_of="" if self.step == SampleAverage() else "step")
        return {"c": checks.number("c", self.c, 0), "window": window}

    def _prepare(self, setting: Setting) -> Supplied:
        return {"memory": memory_for(self.window, setting, needs_every_arm=True)}

    def choose(self, step: int) -> Lanes:
        reach = self.c * sqrt(log(self.memory.span(step)))
        for arm in range(self.arms):
            self.indices[arm] = fma(self.widths[arm], reach, self.centres[arm])
        return self.random.argmax(self.indices)

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        q, n = self.estimates.learn(self.step, arm, reward)
        self.centres[arm] = q
        self.widths[arm] = 1.0 / sqrt(n)
        self.memory.remember(self, arm, reward)

    def _forget(self, arm: Lanes, reward: Lanes, count: Lanes) -> None:
        n = self.estimates.pulls[arm] - count
        total = where(n > 0.0, self.step.totals[arm] - reward, 0.0)  # type: ignore[attr-defined]
        self.estimates.pulls[arm] = n
        self.step.totals[arm] = total  # type: ignore[attr-defined]
        self.centres[arm] = where(n > 0.0, total / n, inf)
        self.widths[arm] = where(n > 0.0, 1.0 / sqrt(n), 0.0)
