"""Simulating campaigns."""

from typing import Unpack

import numpy as np

from ... import checks
from ...checks import OneOrEach
from ...environments import Environment
from ...results import run_study
from ...studies import Environments, RunOptions, environment_cases, labelled
from ...studies.cases import Several
from .facts import CampaignFacts
from .market import Daily, Market
from .plan import Plan
from .process import Campaign, truth_of
from .result import CampaignResult

USUAL_TEST_DAYS = 14


def campaign(
    environment: Environments,
    plans: Several[Plan] | None = None,
    *,
    traffic: Daily,
    days: int | None = None,
    season: Daily = (1.0,),
    delay: Daily = (1.0,),
    value: OneOrEach = 1.0,
    certain: bool = False,
    **options: Unpack[RunOptions],
) -> CampaignResult:
    """Play each plan day by day, 1,000 times by default: see docs/campaigns.md.

    Args:
        environment: Counts from `read_counts`, or a log of 0 and 1: each run draws its true rates from what
            they allow. Or any `Bernoulli` with fixed or random means. Or a dict of such scenarios.
        plans: One, a list, a dict from label to plan, or a `grid`. By default an even split, an A/B test of
            14 days or half the campaign, and Thompson sampling.
        traffic: Visitors a day: one number, or a list that is repeated or cut to fill the days.
        days: How long it lasts: by default, as long as that list.
        season: Factors on every rate, day by day, repeated likewise. A rate is capped at 1.
        delay: The shares of conversions that are reported 0, 1, 2, ... days later, at that day's end.
        value: What a conversion is worth: one number, or one for each arm.
        certain: Whether to take the rates of counts as exact.
        options: `runs`, `seed`, `threads`, `progress`, `checkpoint` and `executor`, as in `simulate`.

    >>> import fastbandit as fb
    >>> result = fb.campaign(fb.Bernoulli([0.1, 0.5]), traffic=1000, days=10, seed=1)
    >>> result.summary()[["plan", "regret"]].round(-2)
                                 plan  regret
    0                      Even split  2000.0
    1  A/B test for 5 days, then ship  1000.0
    2               Thompson sampling   200.0
    """
    if options.get("device") == "cuda":
        raise ValueError("campaign does not run on device='cuda'")
    market = Market.of(traffic, days, season, delay, value)
    certain = checks.flag("certain", certain)
    given = usual_plans(market) if plans is None else plans
    parts = labelled("plans", given, Plan, 'a plan, such as Plan("even", days=14)')

    def case(environment: Environment, plan: Plan) -> tuple[Campaign, CampaignFacts]:
        process = Campaign(truth_of(environment, certain), plan, market)
        return process, CampaignFacts.of(environment, plan, market.days, certain)

    cases = environment_cases(environment, "plan", parts, case)
    return run_study(CampaignResult, cases, market.days, options, record=np.arange(1, market.days + 1))


def usual_plans(market: Market, test_days: int | None = None, floor: float = 0.0) -> dict[str, Plan]:
    """By their names. Unless `test_days` are given, an A/B test also waits for half of its first reports."""
    if test_days is None:
        median_delay = int(np.searchsorted(market.delay.cumsum(), 0.5))
        test_days = max(min(USUAL_TEST_DAYS, market.days // 2), market.first_report, median_delay + 1)
    elif checks.whole("the days of the test", test_days) >= market.days:
        raise ValueError(f"a test of {test_days} days leaves none of the campaign's {market.days} to ship in")
    tests = [Plan("even", test_days)] if test_days < market.days else []
    return {plan.name: plan for plan in (Plan("even"), *tests, Plan("thompson", floor=floor))}
