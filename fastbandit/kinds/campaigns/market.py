"""What all the plans of a campaign meet: its traffic, its season, its delays and its values."""

import math
from collections.abc import Sequence

import numpy as np

from ... import checks
from ...checks import Names, OneOrEach
from ...environments.counts import MOST_TRIALS
from ...parts import Numbers, Part, Supplied
from .plan import MOST_DAYS

MOST_DELAY = 10_000  # days
SUM_TOLERANCE = 1e-6  # of the delays' chances

Daily = float | Sequence[float] | np.ndarray


class Market(Part):
    """`traffic` and `season` are repeated or cut to fill the days."""

    days: int
    traffic: Numbers
    season: Numbers
    delay: Numbers
    value: OneOrEach

    @classmethod
    def of(cls, traffic: Daily, days: int | None, season: Daily, delay: Daily, value: OneOrEach) -> "Market":
        """From a user's arguments, which this checks."""
        visitors = _flat("traffic", traffic, MOST_TRIALS, MOST_DAYS)
        if (visitors % 1).any():
            raise ValueError(f"traffic must be whole visitors, not {visitors[(visitors % 1).argmax()]:g}")
        if days is None and np.ndim(traffic) == 0:
            raise ValueError("give days: the campaign's length. Or give traffic as a list, with each day's")
        chances = _flat("delay", delay, checks.LARGEST, MOST_DELAY)
        if abs(math.fsum(chances) - 1) > SUM_TOLERANCE or np.ndim(delay) == 0:
            raise ValueError(
                "delay must list the shares of conversions that are reported after 0, 1, 2, ... days,"
                f" which sum to 1, such as [0.5, 0.3, 0.2]: {checks.brief(delay)} "
                + (f"sums to {chances.sum():.7g}" if np.ndim(delay) else "is no list")
            )
        return cls(
            len(visitors) if days is None else checks.whole("days", days, 1, MOST_DAYS),
            visitors,
            _flat("season", season, checks.LARGEST, MOST_DAYS),
            chances,
            checks.one_or_each("value", value, 0),
        )

    def _validate(self) -> Supplied:
        weighted = self.daily_traffic * self.daily_season
        checks.number("the traffic in all", self.daily_traffic.sum(), 0, MOST_TRIALS, above=True)
        checks.number("the traffic in all, times the season,", weighted.sum(), 0, MOST_TRIALS, above=True)
        return {}

    @property
    def daily_traffic(self) -> np.ndarray:
        return np.resize(self.traffic, self.days)

    @property
    def daily_season(self) -> np.ndarray:
        return np.resize(self.season, self.days)

    @property
    def first_report(self) -> int:
        """The first day, counted from 1, at whose end a conversion can be known."""
        first_day = np.flatnonzero(self.daily_traffic * self.daily_season)[0]
        return int(first_day + np.flatnonzero(self.delay)[0]) + 1


def values_of(value: OneOrEach, names: Names) -> np.ndarray:
    values = checks.for_each_arm("value", checks.one_or_each("value", value, 0), names)
    if values.max() < checks.SMALLEST:
        raise ValueError("value must be above 0 for at least one arm")
    return values


def _flat(name: str, given: Daily, high: float, most: int) -> np.ndarray:
    values = np.atleast_1d(checks.array(name, given, 0, high, most=most))
    if values.ndim > 1 or not values.size:
        raise ValueError(f"{name} must be a flat list with a number for each day, not {checks.brief(given)}")
    return values
