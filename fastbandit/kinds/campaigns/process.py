"""A campaign as a process, whose steps are its days."""

from ... import checks
from ...engine import Process
from ...environments import Bernoulli, Environment, setting_in
from ...environments.means import Drawn, Fixed
from ...parts import Prepared, Setting, Supplied
from ...stages import MOST_ARMS, STAGE_STEPS, STAGE_WORK, check_floor
from .days import Days
from .market import Market, values_of
from .plan import Plan


class Campaign(Process, lanes=True):
    environment: Bernoulli
    plan: Plan
    market: Market

    days = Prepared(Days)
    day_cost = Prepared(int)

    def _validate(self) -> Supplied:
        arms = checks.whole("the number of arms in a campaign", self.environment.arms, 2, MOST_ARMS)
        check_floor(self.plan.floor, arms)
        values_of(self.market.value, self.environment.names)
        last_day = min(self.plan.days or self.market.days, self.market.days)
        if last_day < self.market.first_report:
            raise ValueError(
                f"{self.plan!r} would name its winner after day {last_day}, before any conversion can be"
                f" reported: with this traffic and delay, the first come at the end of day"
                f" {self.market.first_report}. Give it more days"
            )
        return {}

    def setting(self, horizon: int, seed: int) -> Setting:
        return setting_in(self.environment, horizon, seed)

    def _prepare(self, setting: Setting) -> Supplied:
        return super()._prepare(setting) | {
            "days": Days(self.plan, self.environment.source, self.market),
            "day_cost": STAGE_STEPS + len(self.market.delay),
        }

    def work(self, arms: int, horizon: int) -> int:
        return STAGE_WORK * arms * horizon

    def advance(self, step: int, mark: int) -> tuple[int, int]:
        self.days.play(step)
        return step + 1, self.day_cost

    def finish(self) -> None:
        self.days.finish()


def truth_of(environment: Environment, certain: bool) -> Bernoulli:
    """What each run's rates come from."""
    counts = environment._counts()
    if counts is not None:
        return Bernoulli._of_counts(counts, uncertain=not certain)
    if isinstance(environment, Bernoulli) and isinstance(environment.source, Fixed | Drawn):
        return environment
    hint = (
        ". For rates that all rise and fall together, pass season"
        if isinstance(environment, Bernoulli)
        else ""
    )
    raise ValueError(
        "a campaign needs conversions at steady rates: counts, a log of 0 and 1, or a Bernoulli with fixed or"
        f" random means, not {checks.brief(environment)}{hint}"
    )
