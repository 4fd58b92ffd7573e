"""Step-size rules: Q ← Q + β(R − Q), where n counts the updates of this Q, this one included."""

from typing import Any, ClassVar

from numba import float64

from .. import checks
from ..lanes import Lanes, Part, PerArm, Prepared, cast, exp, fma, log
from ..lanes.binding import Setting


class StepRule(Part, lanes=True):
    counts: ClassVar[bool] = True  # whether β depends on n

    def size(self, arm: Lanes, n: Lanes) -> Lanes:
        """β. It is called once for each update."""
        raise NotImplementedError

    def updated(self, arm: Lanes, estimate: Lanes, reward: Lanes, n: Lanes) -> Lanes:
        """A policy's new estimate for an arm."""
        return fma(self.size(arm, n), reward - estimate, estimate)

    def omega_after(self, omega: Lanes, beta: Lanes) -> Lanes:
        """ω is the weight that the rewards so far carry, against that of the first estimate."""
        return fma(beta, 1.0 - omega, omega)


class SampleAverage(StepRule, lanes=True):
    """β = 1/n."""

    totals = PerArm(float)

    def size(self, arm: Lanes, n: Lanes) -> Lanes:
        return 1.0 / n

    def updated(self, arm: Lanes, estimate: Lanes, reward: Lanes, n: Lanes) -> Lanes:
        # The incremental form rounds differently for each order of rewards, which would settle ties.
        self.totals[arm] = total = self.totals[arm] + reward
        return total / n


class ConstantStep(StepRule, lanes=True):
    """β = α, which weighs recent rewards most and keeps a trace of the first estimate."""

    alpha: float

    counts = False

    def validate(self) -> dict[str, Any]:
        return {"alpha": checks.number("alpha", self.alpha, 0, 1, above=True)}

    def size(self, arm: Lanes, n: Lanes) -> Lanes:
        return cast(self.alpha, float64)


class UnbiasedStep(ConstantStep, lanes=True):
    """β = α/ω, after ω ← ω + α(1 − ω) from ω = 0 (Sutton and Barto 2018, exercise 2.7).

    Recent rewards weigh most, as with a constant step, but the first estimate leaves no trace.
    """

    omegas = PerArm(float)

    def size(self, arm: Lanes, n: Lanes) -> Lanes:
        self.omegas[arm] = omega = self.omega_after(self.omegas[arm], 0.0)
        return self.alpha / omega

    def omega_after(self, omega: Lanes, beta: Lanes) -> Lanes:
        return fma(self.alpha, 1.0 - omega, omega)


class PolynomialStep(StepRule, lanes=True):
    """β = n^−power, for a power in (0, 1]. Over ½, the estimate converges (Robbins and Monro 1951)."""

    power: float

    def validate(self) -> dict[str, Any]:
        return {"power": checks.number("power", self.power, 0, 1, above=True)}

    def size(self, arm: Lanes, n: Lanes) -> Lanes:
        return exp(-self.power * log(n))


def checked_rule(name: str, rule: Any) -> StepRule:
    if not isinstance(rule, StepRule):
        raise TypeError(
            f"{name} must be a step-size rule, such as ConstantStep(0.1), not {checks.brief(rule)}"
        )
    return rule


class Estimates(Part, lanes=True):
    """Each arm's Q and n, under a rule."""

    rule: StepRule = SampleAverage()
    initial: Any = 0.0
    count_pulls: bool = True

    counting = Prepared()
    values = pulls = PerArm(float)

    def prepare(self, setting: Setting) -> dict[str, Any]:
        values = checks.for_each_arm("initial", self.initial, setting.names)
        return {"initial": None, "values": values, "counting": self.count_pulls or self.rule.counts}

    def learn(self, arm: Lanes, reward: Lanes) -> tuple[Lanes, Lanes]:
        """The arm's new Q and n."""
        n = reward * 0.0
        if self.counting:
            self.pulls[arm] = n = self.pulls[arm] + 1.0
        self.values[arm] = value = self.rule.updated(arm, self.values[arm], reward, n)
        return value, n
