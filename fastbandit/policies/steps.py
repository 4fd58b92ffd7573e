"""Step-size rules: Q ← Q + β(R − Q), where n counts the updates of this Q, this one included."""

from typing import ClassVar

from numba import float64

from .. import checks
from ..checks import OneOrEach
from ..lanes import Lanes, cast, exp, fma, log
from ..lanes.elementary import zeros_like
from ..parts import Part, PerArm, Setting, Supplied


class StepRule(Part, lanes=True):
    """The protocol of step-size rules."""

    _depends_on_count: ClassVar[bool] = True  # whether β depends on n

    def size(self, omega: Lanes, n: Lanes) -> Lanes:
        """β, from ω as it was before this update."""
        raise NotImplementedError

    def updated(self, arm: Lanes, estimate: Lanes, reward: Lanes, n: Lanes) -> Lanes:
        """A policy's new estimate for an arm."""
        return fma(self.size(0.0, n), reward - estimate, estimate)

    def omega_after(self, omega: Lanes, beta: Lanes) -> Lanes:
        """ω is the weight that the rewards so far carry, against that of the first estimate."""
        return fma(beta, 1.0 - omega, omega)


class SampleAverage(StepRule, lanes=True):
    """β = 1/n."""

    totals = PerArm(float)

    def size(self, omega: Lanes, n: Lanes) -> Lanes:
        return 1.0 / n

    def updated(self, arm: Lanes, estimate: Lanes, reward: Lanes, n: Lanes) -> Lanes:
        # The incremental form rounds differently for each order of rewards, which would settle ties.
        total = self.totals[arm] + reward
        self.totals[arm] = total
        return total / n


class ConstantStep(StepRule, lanes=True):
    """β = α, which weighs recent rewards most and keeps a trace of the first estimate.

    Args:
        alpha: The step size, in (0, 1].
    """

    alpha: float

    _depends_on_count = False

    def _validate(self) -> Supplied:
        return {"alpha": checks.number("alpha", self.alpha, 0, 1, above=True)}

    def size(self, omega: Lanes, n: Lanes) -> Lanes:
        return cast(self.alpha, float64)


class UnbiasedStep(ConstantStep, lanes=True):
    """β = α/ω, after ω ← ω + α(1 − ω) from ω = 0 (Sutton and Barto 2018, exercise 2.7).

    Recent rewards weigh most, as with a constant step, but the first estimate leaves no trace.

    Args:
        alpha: The step size that β tends to, in (0, 1].
    """

    omegas = PerArm(float)

    def size(self, omega: Lanes, n: Lanes) -> Lanes:
        return self.alpha / self.omega_after(omega, 0.0)

    def updated(self, arm: Lanes, estimate: Lanes, reward: Lanes, n: Lanes) -> Lanes:
        omega = self.omegas[arm]
        self.omegas[arm] = self.omega_after(omega, 0.0)
        return fma(self.size(omega, n), reward - estimate, estimate)

    def omega_after(self, omega: Lanes, beta: Lanes) -> Lanes:
        return fma(self.alpha, 1.0 - omega, omega)


class PolynomialStep(StepRule, lanes=True):
    """β = n^−power.

    Args:
        power: In (0, 1]. Over ½, the estimate converges (Robbins and Monro 1951).
    """

    power: float

    def _validate(self) -> Supplied:
        return {"power": checks.number("power", self.power, 0, 1, above=True)}

    def size(self, omega: Lanes, n: Lanes) -> Lanes:
        return exp(-self.power * log(n))


def check_rule(name: str, rule: object) -> None:
    if not isinstance(rule, StepRule):
        raise TypeError(
            f"{name} must be a step-size rule, such as ConstantStep(0.1), not {checks.brief(rule)}"
        )


class Estimates(Part, lanes=True):
    """Each arm's Q and, if `counting`, its n."""

    initial: OneOrEach = 0.0
    counting: bool = True

    values = PerArm(float)
    pulls = PerArm(float)

    def _prepare(self, setting: Setting) -> Supplied:
        return {"values": checks.for_each_arm("initial", self.initial, setting.names)}

    def learn(self, rule: StepRule, arm: Lanes, reward: Lanes) -> tuple[Lanes, Lanes]:
        """The arm's new Q and n."""
        n = zeros_like(reward)
        if self.counting:
            n = self.pulls[arm] + 1.0
            self.pulls[arm] = n
        value = rule.updated(arm, self.values[arm], reward, n)
        self.values[arm] = value
        return value, n
