"""A trial as a process, whose steps are its looks."""

from ... import checks
from ...engine import Process
from ...environments import Bernoulli, Environment, Log, Table, setting_in
from ...environments.means import Drawn, Fixed
from ...parts import PerArm, Prepared, Setting, Supplied
from .conduct import Conduct
from .design import Design

LOOK_WORK = 500  # for each arm
LOOK_STEPS = 256  # what a look counts as, between chances to stop the study


class Trial(Process, lanes=True):
    environment: Environment
    design: Design

    conduct = Prepared(Conduct)
    means = PerArm(float)

    def _validate(self) -> Supplied:
        environment = self.environment
        if isinstance(environment, Log | Table) and environment._is_binary():
            is_drawn_from = isinstance(environment, Log) or environment.resample
            if is_drawn_from:
                environment = Bernoulli(dict(zip(environment.names, environment.means, strict=True)))
        if not isinstance(environment, Bernoulli) or not isinstance(environment.source, Fixed | Drawn):
            raise ValueError(
                "a trial needs binary outcomes at steady rates: a Bernoulli, or a log or resampled table"
                f" of 0 and 1, not {checks.brief(environment)}"
            )
        self.design._check(environment)
        return {"environment": environment}

    def setting(self, horizon: int, seed: int) -> Setting:
        return setting_in(self.environment, horizon, seed)

    def _prepare(self, setting: Setting) -> Supplied:
        return super()._prepare(setting) | {"conduct": Conduct(self.design)}

    def work(self, arms: int, horizon: int) -> int:
        return LOOK_WORK * arms * horizon

    def start(self) -> None:
        for arm in range(self.arms):
            self.means[arm] = self.environment.source.mean(arm)  # type: ignore[attr-defined]

    def advance(self, step: int, mark: int) -> tuple[int, int]:
        self.conduct.look(step, self.means)
        return step + 1, LOOK_STEPS

    def finish(self) -> None:
        self.conduct.finish(self.means)
