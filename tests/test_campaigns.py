"""Campaigns that are played day by day."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fastbandit as fb

from .helpers import assert_distribution, assert_same_tables, assert_summary, assert_within

FRAME = pd.DataFrame(
    {"ad": ["red", "blue", "green", "new"], "orders": [510, 554, 30, 0], "views": [41300, 40100, 2100, 150]}
)
ADS = fb.read_counts(FRAME, arm="ad", successes="orders", trials="views")
TWO = fb.Bernoulli([0.1, 0.2])

# A value and its error. Those with none are enumerated, and the rest come from a plain float64 simulation.
KNOWN = {
    "counts certain": (
        ADS,
        fb.Plan("even", days=4),
        {"traffic": 20000, "days": 7, "certain": True},
        "regret",
        345.454,
        0.111,
    ),
    "counts uncertain": (
        ADS,
        fb.Plan("even", days=4),
        {"traffic": 20000, "days": 7},
        "regret",
        330.719,
        0.715,
    ),
    "delay": (
        fb.Bernoulli([0.02, 0.03, 0.015]),
        fb.Plan("thompson"),
        {"traffic": 3000, "days": 10, "delay": [0.1, 0.1, 0.2, 0.6]},
        "regret",
        70.4338,
        0.185,
    ),
    "delay high rates": (
        fb.Bernoulli([0.85, 0.95, 0.7]),
        fb.Plan("thompson"),
        {"traffic": 30, "days": 8, "delay": [0.3, 0.3, 0.4]},
        "regret",
        12.817,
        0.018,
    ),
    "delay winner after end conversions": (
        fb.Bernoulli([0.01, 0.012, 0.009]),
        fb.Plan("even", days=30),
        {"traffic": 6000, "days": 3, "delay": [0.1, 0.2, 0.3, 0.4]},
        "conversions",
        186.008,
        0.0494,
    ),
    "delay winner after end wrong winner": (
        fb.Bernoulli([0.01, 0.012, 0.009]),
        fb.Plan("even", days=30),
        {"traffic": 6000, "days": 3, "delay": [0.1, 0.2, 0.3, 0.4]},
        "wrong_winner",
        0.346,
        0.00174,
    ),
    "even then ship": (
        fb.Bernoulli([0.01, 0.012, 0.009]),
        fb.Plan("even", days=3),
        {"traffic": 4000, "days": 7},
        "regret",
        28.8305,
        0.0918,
    ),
    "exact one day": (
        fb.Bernoulli([0.05, 0.08]),
        fb.Plan("even"),
        {"traffic": 200, "days": 1},
        "wrong_winner",
        0.194337,
        0.0,
    ),
    "exact season cap": (
        fb.Bernoulli([0.4, 0.6]),
        fb.Plan("even"),
        {"traffic": [100, 300], "days": 3, "season": [1, 2]},
        "regret",
        50,
        0.0,
    ),
    "random means": (
        fb.Bernoulli.random(4, prior=(2, 50)),
        fb.Plan("even", days=2),
        {"traffic": 500, "days": 6},
        "regret",
        33.9719,
        0.107,
    ),
    "rare million a day": (
        fb.Bernoulli([0.0002, 0.00022, 0.00018, 0.0001]),
        fb.Plan("thompson"),
        {"traffic": 1000000, "days": 14, "delay": [0.5, 0.3, 0.2]},
        "regret",
        115.93,
        0.381,
    ),
    "rare prior matters": (
        fb.Bernoulli([0.0002, 0.0004, 0.0001]),
        fb.Plan("thompson"),
        {"traffic": 2000, "days": 14},
        "regret",
        3.43116,
        0.00948,
    ),
    "season": (
        fb.Bernoulli([0.01, 0.012, 0.009]),
        fb.Plan("thompson"),
        {"traffic": [6000, 3000], "days": 14, "season": [0.4, 0.4, 0.6, 1, 1.6, 2, 2]},
        "regret",
        42.203,
        0.104,
    ),
    "thompson": (
        fb.Bernoulli([0.01, 0.012, 0.009]),
        fb.Plan("thompson"),
        {"traffic": 3000, "days": 14},
        "regret",
        31.2971,
        0.151,
    ),
    "thompson floor": (
        fb.Bernoulli([0.01, 0.014, 0.008, 0.006]),
        fb.Plan("thompson", floor=0.1),
        {"traffic": 5000, "days": 14},
        "regret",
        147.149,
        0.0891,
    ),
    "values regret": (
        fb.Bernoulli([0.03, 0.02, 0.01]),
        fb.Plan("thompson", floor=0.02),
        {"traffic": 1500, "days": 14, "value": [20, 36, 55]},
        "regret",
        1044.3,
        4.79,
    ),
    "values value": (
        fb.Bernoulli([0.03, 0.02, 0.01]),
        fb.Plan("thompson", floor=0.02),
        {"traffic": 1500, "days": 14, "value": [20, 36, 55]},
        "value",
        14072.8,
        7.63,
    ),
}


@pytest.mark.parametrize("name", KNOWN)
def test_known_values(name):
    environment, plan, market, column, value, error = KNOWN[name]
    assert_summary(fb.campaign(environment, plan, **market, runs=10_000, seed=1), column, value, error)


@pytest.fixture(scope="module")
def result():
    plans = {"A/B": fb.Plan("even", days=7), "bandit": fb.Plan(floor=0.05)}
    value = {"blue": 42, "red": 30, "new": 20, "green": 35}
    return fb.campaign(
        ADS, plans, traffic=[3000, 0, 5000], days=21, delay=[0.5, 0.5], value=value, runs=2000, seed=1
    )


def test_the_tables_agree(result):
    summary, runs, arms, curves = result.summary(), result.runs(), result.arms(), result.curves()
    names = ["value", "conversions", "regret", "wrong_winner", "winner_loss"]
    np.testing.assert_allclose(summary[names], runs.groupby("plan")[names].mean())
    np.testing.assert_allclose(curves.regret[curves.day == 21], summary.regret)
    np.testing.assert_allclose(arms.groupby("plan").visitors.sum(), 56_000)
    assert curves.optimal.isna().equals(curves.day % 3 == 2)
    assert curves.optimal[20] == pytest.approx(1 - summary.wrong_winner[0])
    assert arms.selected[1] == pytest.approx((runs.winner[:2000] == "blue").mean())
    assert runs.wrong_winner.equals(runs.winner_loss > 0)
    assert "'new'" not in result.note


def test_gains_are_paired(result):
    regret = result.runs().pivot(index="run", columns="plan", values="regret")
    gains = regret["A/B"] - regret["bandit"]
    row = result.compare("A/B").iloc[0]
    expected = [gains.mean(), gains.sem(), *gains.quantile([0.05, 0.95]), (gains > 0).mean()]
    assert row[["gain", "gain_se", "gain_q05", "gain_q95", "chance_better"]].tolist() == pytest.approx(
        expected
    )
    assert result.compare().equals(result.compare(fb.Plan("even", days=7)))


def test_all_plans_meet_the_same_rates():
    runs = fb.campaign(
        ADS, [fb.Plan("even"), fb.Plan(floor=0.25)], traffic=10**9, days=3, runs=200, seed=1
    ).runs()
    first, second = (rows.to_numpy() for _, rows in runs.groupby("plan").conversions)
    assert first.std() > 100 * (first - second).std()


def test_uncertain_rates_follow_the_belief():
    pooled = 12.5 / 1001
    environment = fb.Bernoulli.uncertain({"old": 12, "new": 0}, [1000, 0])
    means = fb.simulate(environment, fb.Uniform(), horizon=1, runs=20_000, seed=1).instances()
    assert_distribution(means["mean"][means.arm == "old"], stats.beta(13, 988 + (1 - pooled) / pooled))
    assert_distribution(means["mean"][means.arm == "new"], stats.beta(1, (1 - pooled) / pooled))
    assert eval(repr(environment), vars(fb)) == environment
    assert fb.campaign(environment, traffic=10, days=2, runs=2).note.endswith("mostly the prior: 'new'")


def test_the_last_belief_is_calibrated_whatever_the_season_and_delay():
    market = {"traffic": 10**5, "days": 4, "season": [0.5, 2], "delay": [0.1, 0.1, 0.8]}
    arms = fb.campaign(fb.Bernoulli([0.001, 0.002]), fb.Plan("even"), **market, runs=10_000, seed=1).arms()
    assert_within(arms.coverage, 0.95, (0.05 * 0.95 / 10_000) ** 0.5)
    assert_within(arms.bias, 0, arms.bias_se)


def test_a_billion_visitors_a_day():
    """After the first day, two equal arms' shares are each uniform, and the third gets nothing."""
    result = fb.campaign(
        fb.Bernoulli([0.3, 0.3, 0.2995]), fb.Plan(), traffic=10**9, days=2, runs=2000, seed=1
    )
    assert result.curves().optimal[1] > 0.999
    long = fb.campaign(fb.Bernoulli([0.3, 0.3, 0.2]), fb.Plan(), traffic=10**9, days=365, runs=200, seed=1)
    assert_summary(long, "regret", 10**8 / 3)


def test_equal_worths_tie():
    result = fb.campaign(
        fb.Bernoulli([0.1, 0.3]), fb.Plan(), traffic=100, days=2, value=[3, 1], runs=100, seed=1
    )
    assert result.summary().wrong_winner.item() == 0


def test_a_log_counts_as_its_totals():
    log = fb.Log({"a": [1] * 3 + [0] * 37, "b": [1] * 6 + [0] * 24})
    counts = fb.Bernoulli.uncertain({"a": 3, "b": 6}, [40, 30])
    assert_same_tables(*(fb.campaign(one, traffic=50, days=4, runs=50, seed=1) for one in (log, counts)))


def test_saving_threads_and_extending(tmp_path):
    scenarios = {"counts": ADS, "random": fb.Bernoulli.random(4, (2, 50))}
    plans = fb.grid(fb.Plan, split=["even", "thompson"], days=[2, None])
    market = {
        "traffic": [900, 500],
        "days": 5,
        "season": [1, 2],
        "delay": [0.3, 0.7],
        "value": [1, 2, 3, 4],
        "seed": 1,
    }
    fb.campaign(scenarios, plans, **market, runs=300, threads=1).save(tmp_path / "c.npz")
    extended = fb.load(tmp_path / "c.npz").extend(200)
    assert_same_tables(extended, fb.campaign(scenarios, plans, **market, runs=500))
    extended.report(tmp_path / "page.html")
    assert "In “random”: “Thompson sampling" in (tmp_path / "page.html").read_text("utf-8")


def test_the_report_opens_with_the_answer(result, tmp_path):
    result.report(tmp_path / "page.html", title="<b>May</b>")
    page = (tmp_path / "page.html").read_text("utf-8")
    [gain] = result.compare("A/B").itertuples()
    opening = page[: page.index("<h2>")]
    amounts = re.search(
        r"“bandit” does best.* about (\S+) more in value.*from (\S+) (less|more) to (\S+) more", opening
    )
    mean, low, direction, high = (text.replace(",", "") for text in amounts.groups())
    found = [float(mean), float(low) * (-1 if direction == "less" else 1), float(high)]
    assert found == [float(f"{one:.2g}") for one in (gain.gain, gain.gain_q05, gain.gain_q95)]
    assert f"wrong arm is {result.summary().wrong_winner[1]:.0%}" in opening
    assert ("<b>" in page, "know these delays" in page, "42 for “blue”" in page) == (False, True, True)


def test_a_tie_is_given_its_own_numbers_and_few_runs_are_admitted(tmp_path):
    plans = {"even": fb.Plan("even"), "one": fb.Plan(), "two": fb.Plan(days=99)}
    fb.campaign(TWO, plans, traffic=100, days=9, runs=20, seed=1).report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "too close to call: over 9 days the first brings the same as “two”" in page
    assert "only 20 runs" in page


def test_one_plan_is_reported_by_its_name_and_in_the_files_words(tmp_path):
    fb.campaign(ADS, fb.Plan("even", days=3), traffic=1000, days=7, runs=50).report(tmp_path / "page.html")
    assert re.search(
        r"“A/B test for 3 days, then ship” brings about \S+ orders",
        (tmp_path / "page.html").read_text("utf-8"),
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"delay": [0.5, 0.3]}, "delay .* sums to 0.8"),
        ({"delay": 1}, "delay .* is no list"),
        ({"plans": fb.Plan(floor=0.51)}, "floor=0.51 for 2 arms"),
        ({"value": {0: 1, "red": 2}}, "value is given for the arms .*'red'"),
        ({"value": 0}, "value must be above 0"),
        ({"days": None}, "give days"),
        ({"traffic": 0}, "the traffic in all"),
        ({"traffic": [5, 2.5]}, "whole visitors"),
        ({"traffic": 10**12}, "the traffic in all"),
        ({"season": [1, -1]}, "season"),
        ({"plans": fb.Plan(days=2), "delay": [0, 0, 1]}, "before any conversion can be reported"),
        ({"plans": fb.Plan(days=1), "traffic": [0, 9]}, "before any conversion can be reported"),
        ({"delay": [0] * 5 + [1]}, "before any conversion can be reported"),
        ({"environment": fb.Gaussian([0, 1])}, "needs conversions"),
        ({"environment": fb.Bernoulli.schedule({1: [0, 1]})}, "pass season"),
        ({"device": "cuda"}, "campaign does not run"),
    ],
)
def test_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        fb.campaign(**{"environment": TWO, "traffic": 100, "days": 5} | changes)
