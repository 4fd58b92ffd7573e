"""A step-size rule following one arm."""

from numba import float64

from ... import checks
from ...engine import Process
from ...environments import Environment, setting_in
from ...lanes import cast, fma, where
from ...parts import Curve, PerRun, Setting, Supplied, Total
from ...policies import StepRule


class Trajectory(Process, lanes=True):
    environment: Environment
    rule: StepRule
    initial: float

    estimate = PerRun(float)
    mean = PerRun(float)  # behind the last reward
    error = PerRun(float)
    squared_error = PerRun(float)
    q = PerRun(float)  # the estimate that went into the last step
    omega = PerRun(float)
    next_omega = PerRun(float)
    beta = PerRun(float)
    reward = PerRun(float)

    _outputs = (
        Curve("estimate"),
        Curve("error"),
        Curve("q", detail=True),
        Curve("omega", detail=True),
        Curve("beta", detail=True),
        Curve("reward", detail=True),
        Total("estimate"),
        Total("squared_error"),
    )

    def setting(self, horizon: int, seed: int) -> Setting:
        setting = setting_in(self.environment, horizon, seed)
        if setting.features:
            raise ValueError(f"track takes no contexts, which {checks.brief(self.environment)} shows")
        if setting.arms != 1:
            raise ValueError(
                f"track follows one arm, but {checks.brief(self.environment)} has {setting.arms}"
            )
        return setting

    def _prepare(self, setting: Setting) -> Supplied:
        return super()._prepare(setting) | {"estimate": self.initial}

    def step(self, step: int) -> None:
        reward, self.mean, _, _ = self.environment._outcome(0, step)
        q = self.estimate
        beta = self.rule.size(0, cast(step, float64))
        self.estimate = where(beta == 1.0, reward, fma(beta, reward - q, q))  # a huge Q must leave no trace
        if self.detailed:
            self.q = q
            self.omega = self.next_omega
            self.beta = beta
            self.reward = reward
            self.next_omega = self.rule.omega_after(self.omega, beta)

    def observe(self) -> None:
        self.error = self.estimate - self.mean

    def finish(self) -> None:
        self.squared_error = self.error * self.error
