"""A trial as a process, whose steps are its looks."""

import numpy as np

from ... import checks
from ...engine import Process, Schema
from ...environments import Bernoulli, Environment, Family, Gaussian, Log, Table, setting_in
from ...environments.means import Scheduled
from ...parts import Prepared, Setting, Supplied
from ...stages import STAGE_STEPS, STAGE_WORK
from .conduct import Conduct
from .design import Design
from .outcomes import BinaryOutcomes, NormalOutcomes, Outcomes

MOST_RAMP_SUBJECTS = 10**6  # who are drawn one by one


class Trial(Process, lanes=True):
    environment: Family
    design: Design

    conduct = Prepared(Conduct)
    look_cost = Prepared(int)

    def _validate(self) -> Supplied:
        self.design._check(self.environment)
        source = self.environment.source
        if isinstance(source, Scheduled):
            ramp = source.moving_steps(self.design.looks[-1])
            checks.whole("the number of subjects on a ramp", ramp, 0, MOST_RAMP_SUBJECTS)
        return {}

    def setting(self, horizon: int, seed: int) -> Setting:
        return setting_in(self.environment, horizon, seed)

    def _prepare(self, setting: Setting) -> Supplied:
        return super()._prepare(setting) | {
            "conduct": Conduct(self.design, self.environment.source, self._outcomes()),
            "look_cost": STAGE_STEPS + self._changes() // len(self.design.looks),
        }

    def _outcomes(self) -> Outcomes:
        if isinstance(self.environment, Gaussian):
            sds = np.broadcast_to(self.environment.sd, self.environment.arms)
            return NormalOutcomes(self.design.higher_is_better, sds)
        return BinaryOutcomes(self.design.higher_is_better, self.design.prior)

    def _changes(self) -> int:
        """Roughly how often the means change during a trial."""
        source = self.environment.source
        if not isinstance(source, Scheduled):
            return 0
        return source.moving_steps(self.design.looks[-1]) + len(source.steps)

    def work(self, arms: int, horizon: int) -> int:
        return STAGE_WORK * arms * horizon + arms * self._changes()

    def check_can_go_on(self, stored: Schema) -> None:
        if self.design.control is not None and "futility" not in stored.totals:
            raise ValueError(
                "the rules have changed since fastbandit 0.1.0 ran this trial: treatments are now compared"
                " with the control. Run it afresh, or install fastbandit 0.1.0 to go on with it"
            )

    def advance(self, step: int, mark: int) -> tuple[int, int]:
        self.conduct.look(step)
        return step + 1, self.look_cost

    def finish(self) -> None:
        self.conduct.finish()


def as_family(environment: Environment) -> Family:
    """Pulls that are drawn from a file of 0 and 1 are Bernoulli."""
    is_drawn_from = isinstance(environment, Log) or (isinstance(environment, Table) and environment.resample)
    if isinstance(environment, Log | Table) and is_drawn_from and environment._is_binary():
        return Bernoulli(dict(zip(environment.names, environment.means, strict=True)))
    if not isinstance(environment, Bernoulli | Gaussian):
        raise ValueError(
            "a trial needs binary or normal outcomes: a Bernoulli, a Gaussian, or a log or resampled table"
            f" of 0 and 1, not {checks.brief(environment)}"
        )
    if isinstance(environment, Gaussian) and environment.drift:
        raise ValueError("a trial takes no drift: give a trend as Gaussian.schedule({...}, ramp=True)")
    if isinstance(environment, Gaussian) and np.min(environment.sd) < checks.SMALLEST:
        raise ValueError("a trial estimates each arm's sd, so every sd must be above 0")
    return environment
