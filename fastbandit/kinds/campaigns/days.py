"""One campaign, from day to day."""

import numpy as np

from ...environments.means import Means
from ...parts import Apart, Curve, PerArm, PerRun, Prepared, PreparedArray, Setting, Supplied, Tally, Total
from ...posteriors import beta_covers
from ...random import CountSampler
from ...stages import Ledger, Shares
from .advice import Adviser
from .market import Market, values_of
from .plan import Plan

TIE = 1e-12  # as a share of the best arm's worth, so that 20 × 0.03 ties with 30 × 0.02


class Days(Apart):
    """A day is drawn whole: its split, each arm's conversions, and when those are reported."""

    plan: Plan
    source: Means
    market: Market | None  # which only `_prepare` sees

    traffic = PreparedArray(float)  # for each day
    season = PreparedArray(float)
    delay = PreparedArray(float)
    report_chances = PreparedArray(float)  # after each delay, of a conversion that is not reported yet
    reported_by = PreparedArray(float)  # the share of conversions, by the end of each delay
    values = PreparedArray(float)
    adapts = Prepared(bool)
    testing_days = Prepared(int)  # after which the winner is named
    ledger = Prepared(Ledger)
    adviser = Prepared(Adviser)

    allocating = Shares()
    converting = CountSampler()
    reporting = CountSampler()

    rates = PerArm(float)
    is_best = PerArm(bool)
    exposure = PerArm(float)  # its visitors, each times that day's season
    successes = PerArm(float)

    value = PerRun(float)
    conversions = PerRun(float)
    regret = PerRun(float)
    optimal = PerRun(float)  # today's share of visitors on a best arm
    winner = PerRun(int)
    wrong_winner = PerRun(bool)
    winner_loss = PerRun(float)  # the share of the best arm's worth that the winner lacks
    visitors = PerArm(float)
    selected = PerArm(bool)
    error = PerArm(float)  # of the belief's mean, once all is reported
    coverage = PerArm(bool)

    _outputs = (
        *map(Curve, ("regret", "optimal")),
        *map(Total, ("value", "conversions", "regret", "wrong_winner", "winner_loss", "winner")),
        *map(Tally, ("visitors", "selected", "error", "coverage")),
    )

    def _prepare(self, setting: Setting) -> Supplied:
        market = self.market
        assert market is not None
        values = values_of(market.value, setting.names)
        delay = np.trim_zeros(market.delay, "b")
        unreported = delay[::-1].cumsum()[::-1]
        testing_days = min(self.plan.days or market.days, market.days)
        return {
            "traffic": market.daily_traffic,
            "season": market.daily_season,
            "delay": delay / unreported[0],
            "report_chances": delay / unreported,
            "reported_by": 1 - np.append(unreported[1:], 0) / unreported[0],
            "values": values,
            "adapts": self.plan.split == "thompson",
            "testing_days": testing_days,
            "ledger": Ledger(min(len(delay), testing_days)),
            "adviser": Adviser(values, self.plan.floor),
        }

    def start(self) -> None:
        for arm in range(self.arms):
            self.rates[arm] = self.source.mean(arm)
            self.allocating.weigh(arm, 1.0, True)
        self.allocating.settle(1.0, 0.0)
        best = self.best_worth(1.0)
        for arm in range(self.arms):
            self.is_best[arm] = self.worth(arm, 1.0) >= (1.0 - TIE) * best

    def worth(self, arm: int, season: float) -> float:
        """Of one visitor."""
        return self.values[arm] * min(self.rates[arm] * season, 1.0)

    def best_worth(self, season: float) -> float:
        best = 0.0
        for arm in range(self.arms):
            best = max(best, self.worth(arm, season))
        return best

    def play(self, day: int) -> None:
        """Counted from 0. It ends with the next morning's shares."""
        self.serve(day)
        if day >= self.testing_days:
            return
        self.ledger.learn(day)
        if day + 1 == self.testing_days:
            self.ship()
        elif self.adapts and max(self.ledger.counts) > 0.0:
            self.adviser.believe(self.ledger.totals, self.ledger.counts)
            self.adviser.share_by_chances(self.allocating)

    def serve(self, day: int) -> None:
        season = self.season[day]
        best = self.best_worth(season)
        on_best = 0.0
        self.allocating.split(self.traffic[day])
        for arm in range(self.arms):
            visitors = self.allocating.counts[arm]
            if visitors:
                conversions = self.converting.binomial(visitors, min(self.rates[arm] * season, 1.0))
                self.report(day, arm, visitors * season, conversions)
                self.visitors[arm] += visitors
                self.exposure[arm] += visitors * season
                self.successes[arm] += conversions
                self.regret += visitors * (best - self.worth(arm, season))
                on_best += visitors * self.is_best[arm]
        self.optimal = on_best / max(self.traffic[day], 1.0)

    def report(self, day: int, arm: int, exposure: float, conversions: float) -> None:
        """Visitors count as trials as their conversions come in. Reports after the test change nothing."""
        delays = min(len(self.delay), self.testing_days - day)
        if delays > 0 and not self.adapts:  # it looks only once, so all that matters is what has come by then
            share = self.reported_by[delays - 1]
            reported = self.reporting.binomial(conversions, share) if share < 1.0 else conversions
            self.ledger.expect(day, arm, exposure * share, reported, reported)
            return
        for delay in range(delays):
            chance = self.report_chances[delay]
            reported = conversions
            if conversions and chance < 1.0:
                reported = self.reporting.binomial(conversions, chance)
            conversions -= reported
            self.ledger.expect(day + delay, arm, exposure * self.delay[delay], reported, reported)

    def ship(self) -> None:
        self.adviser.believe(self.ledger.totals, self.ledger.counts)
        winner = self.adviser.winner()
        for arm in range(self.arms):
            self.allocating.weigh(arm, 1.0, arm == winner)
        self.winner = winner
        self.selected[winner] = True
        if not self.is_best[winner]:
            self.wrong_winner = True
            self.winner_loss = 1.0 - self.worth(winner, 1.0) / self.best_worth(1.0)

    def finish(self) -> None:
        self.adviser.believe(self.successes, self.exposure)
        for arm in range(self.arms):
            rate = self.rates[arm]
            self.conversions += self.successes[arm]
            self.value += self.values[arm] * self.successes[arm]
            self.error[arm] = self.adviser.rate(arm) - rate
            self.coverage[arm] = beta_covers(self.adviser.a[arm], self.adviser.b[arm], rate)
