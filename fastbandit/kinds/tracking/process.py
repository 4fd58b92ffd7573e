"""A step-size rule following one arm."""

from numba import float64

from ... import checks
from ...engine import Process
from ...environments import Environment, setting_in
from ...environments.bounds import has_fixed_means
from ...lanes import cast, fma, lane
from ...parts import (
    CompiledIn,
    Curve,
    Output,
    PerArm,
    PerBlock,
    PerRun,
    Prepared,
    Setting,
    Structure,
    Supplied,
    Tally,
    Total,
)
from ...policies import StepRule


class Trajectory(Process, lanes=True):
    environment: Environment
    rule: StepRule
    initial: float

    detailed = Prepared(int)  # type: ignore[assignment]
    estimate = PerRun(float)
    mean = PerRun(float)  # behind the last reward
    truth = PerArm(float)  # that mean, at the horizon
    error = PerRun(float)
    squared_error = PerRun(float)
    q = PerRun(float)  # the estimate that went into the last step
    omega = PerRun(float)
    shared_omega = PerBlock(float)  # after the last step. It is the same in every run, and so is β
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
        Tally("truth"),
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
        # A step is so short that keeping the details' registers free is worth a kernel of its own for traces.
        return {"estimate": self.initial, "detailed": CompiledIn(setting.detailed)}

    def _recorded(self, structure: Structure) -> tuple[Output, ...]:
        """Against a steady mean, the error's curve follows from the estimate's."""
        left_out = "error" if has_fixed_means(self.environment) else "truth"
        return tuple(output for output in self._outputs if output.name != left_out)

    def step(self, step: int) -> None:
        reward, self.mean, _, _ = self.environment._outcome(0, step)
        q = self.estimate
        omega = cast(self.shared_omega, float64)
        beta = lane(self.rule.size(omega, cast(step, float64)), 0)
        self.shared_omega = lane(self.rule.omega_after(omega, beta), 0)
        self.estimate = reward if beta == 1.0 else fma(beta, reward - q, q)  # a huge Q must leave no trace
        if self.detailed:
            self.q = q
            self.omega = omega
            self.beta = beta
            self.reward = reward

    def observe(self) -> None:
        self.error = self.estimate - self.mean

    def finish(self) -> None:
        self.squared_error = self.error * self.error
        self.truth[0] = self.mean
