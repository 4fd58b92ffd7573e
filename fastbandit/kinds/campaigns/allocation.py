"""Tomorrow's split, from today's counts."""

import numpy as np
import pandas as pd

from ... import checks
from ...checks import Names, OneOrEach
from ...engine import Process
from ...environments import Counts, Environment
from ...parts import Apart, Numbers, PerArm, PerRun, Setting, Tally, Total
from ...results import as_index
from ...stages import MOST_ARMS, Shares, check_floor
from ...studies.playing import play_alone
from .advice import Adviser
from .market import values_of

DECIMALS = 15  # of a share, since an arm with no chance keeps a token one


def allocate(counts: Environment, floor: float = 0.0, value: OneOrEach = 1) -> pd.DataFrame:
    """Tomorrow's split by Thompson sampling, with a row for each arm. Nothing is simulated.

    The counts are taken as complete, so leave out the days whose conversions are still coming in.

    Args:
        counts: From `read_counts`, `Bernoulli.uncertain`, or a log of 0 and 1.
        floor: The least share that an arm gets.
        value: What a conversion is worth: one number, or one for each arm.

    Returns:
        `arm, successes, trials`; the belief's mean `rate` and 95% interval from `low` to `high`;
        `chance_best`; `expected_loss`, for each visitor, of shipping that arm now; `share`; and
        `mostly_prior`, which marks an arm with too few trials to expect one success.

    >>> import fastbandit as fb
    >>> ads = fb.Bernoulli.uncertain({"red": 510, "blue": 554}, [41_300, 40_100])
    >>> fb.allocate(ads, floor=0.05)[["arm", "chance_best", "share"]].round(3)
        arm  chance_best  share
    0   red        0.033   0.05
    1  blue        0.967   0.95
    """
    found = counts._counts() if isinstance(counts, Environment) else None
    if found is None:
        raise TypeError(
            "allocate needs counts, from read_counts, Bernoulli.uncertain(successes, trials) or a log of"
            f" 0 and 1, not {checks.brief(counts)}"
        )
    return allocation(found.checked(), floor, value)


def allocation(counts: Counts, floor: float, value: OneOrEach) -> pd.DataFrame:
    floor = checks.number("floor", floor, 0, 1)
    check_floor(floor, checks.whole("the number of arms", len(counts.names), 1, MOST_ARMS))
    values = values_of(value, counts.names)
    morning = Morning(counts.successes, counts.trials, Adviser(values, floor))
    found = play_alone(OneMorning(counts.names, morning), horizon=1, runs=1, seed=0)
    beliefs = counts.beliefs()
    return pd.DataFrame(
        {
            "arm": as_index(counts.names),
            **beliefs,
            "chance_best": found.tallies["chance_best"].mean,
            "expected_loss": np.maximum(found.totals["best_worth"].mean - values * beliefs["rate"], 0),
            "share": found.tallies["share"].mean.round(DECIMALS),
            "mostly_prior": counts.mostly_prior(),
        }
    )


class Morning(Apart):
    """What a Thompson plan would do with these counts."""

    successes: Numbers
    trials: Numbers
    adviser: Adviser

    allocating = Shares()
    best_worth = PerRun(float)  # the mean of the best arm's value × rate
    chance_best = PerArm(float)
    share = PerArm(float)

    _outputs = (Total("best_worth"), Tally("chance_best"), Tally("share"))

    def advise(self) -> None:
        self.adviser.believe(self.successes, self.trials)
        self.adviser.share_by_chances(self.allocating)
        self.best_worth = self.adviser.beliefs.best_worth
        for arm in range(self.arms):
            self.chance_best[arm] = self.adviser.chances[arm]
            self.share[arm] = self.allocating.shares[arm]


class OneMorning(Process, lanes=True):
    names: Names
    morning: Morning

    def setting(self, horizon: int, seed: int) -> Setting:
        return Setting(self.names, horizon, seed)

    def step(self, step: int) -> None:
        self.morning.advise()
