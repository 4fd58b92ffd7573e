"""Trials with a control, normal outcomes and trends."""

import numpy as np
import pytest
from scipy import integrate, stats

import fastbandit as fb

from .helpers import assert_same_mean, assert_same_tables, assert_summary, assert_within

FIVE = range(200, 1001, 200)
NEVER = {"superiority": 1, "inferiority": 0}
TREND = fb.Bernoulli.schedule({1: [0.2] * 3, 600: [0.6] * 3}, ramp=True)
MAMS = fb.Design(
    [130, 260, 390],
    "equal",
    control=0,
    superiority=[0.98349658, 0.97028508, 0.96762643],
    futility=(0.0, [0.5, 0.12902755, 0.03237357]),
)

# A value and its error. The exact ones are enumerated, the published ones are Dunnett's (1955) and the output
# of the R package MAMS, and the rest come from a plain float64 simulation of every subject.
KNOWN = {
    "adaptive burn in": (
        fb.Bernoulli([0.3, 0.25, 0.3, 0.42]),
        fb.Design(range(100, 501, 100), control=0, burn_in=60, superiority=0.999),
        "regret",
        38.6853,
        0.0317,
    ),
    "adaptive floor": (
        fb.Bernoulli([0.3, 0.22, 0.26, 0.3, 0.42]),
        fb.Design(FIVE, control=0, floor=0.12),
        "regret",
        65.1537,
        0.127,
    ),
    "all harm": (
        fb.Bernoulli([0.3, 0.2, 0.18, 0.16, 0.14]),
        fb.Design(FIVE, "equal", control=0),
        "futility",
        0.657056,
        0.0025,
    ),
    "all work": (
        fb.Bernoulli([0.3, 0.38, 0.4, 0.42, 0.44]),
        fb.Design(FIVE, "equal", control=0),
        "wrong_winner",
        0.456583,
        0.00263,
    ),
    "default inferiority by look": (
        fb.Bernoulli([0.3, 0.2]),
        fb.Design([200, 400, 600], "equal", control=0, superiority=[0.9999, 0.995, 0.9]),
        "futility",
        0.70675,
        0.00186,
    ),
    "exact first subject is step 1": (
        fb.Bernoulli.schedule({1: [0.0, 0.0], 5: [1.0, 1.0]}, ramp=True),
        fb.Design([4], control=0),
        "total_reward",
        1.5,
        0.0,
    ),
    "exact null": (
        fb.Bernoulli([0.2, 0.2]),
        fb.Design([200], control=0, superiority=0.975),
        "false_positive",
        0.02449,
        0.0,
    ),
    "exact power": (
        fb.Bernoulli([0.2, 0.3]),
        fb.Design([200], control=0, superiority=0.975),
        "superiority",
        0.368082,
        0.0,
    ),
    "futility": (
        fb.Bernoulli([0.3, 0.3, 0.28, 0.33]),
        fb.Design(FIVE, "equal", control=0, futility=(0.08, 0.85)),
        "futility",
        0.739028,
        0.00231,
    ),
    "gaussian no control": (
        fb.Gaussian([0, -0.3, -0.5], sd=[1, 1.5, 1]),
        fb.Design([30, 60, 90, 120, 150], floor=0.1, higher_is_better=False, superiority=0.95),
        "superiority",
        0.27725,
        0.00236,
    ),
    "gaussian small": (
        fb.Gaussian([0, 0, 0], sd=[1, 2, 0.5]),
        fb.Design([6, 12, 18, 24], "equal", control=0, superiority=0.975),
        "false_positive",
        0.135648,
        0.00165,
    ),
    "lag": (
        fb.Bernoulli([0.3, 0.18, 0.45]),
        fb.Design(range(100, 501, 100), "equal", control=0, lag=150),
        "sample_size",
        429.006,
        0.476,
    ),
    "null": (
        fb.Bernoulli([0.3, 0.3, 0.3, 0.3, 0.3]),
        fb.Design(FIVE, "equal", control=0),
        "false_positive",
        0.0934167,
        0.00153,
    ),
    "published dunnett": (
        fb.Gaussian([0.0] * 5),
        fb.Design([2500], "equal", control=0, superiority=0.98461367),
        "false_positive",
        0.05,
        0.0002,
    ),
    "published mams power": (fb.Gaussian([0.0, 1.0], sd=3.0), MAMS, "superiority", 0.901, 0.002),
    "published mams sample size": (fb.Gaussian([0.0, 1.0], sd=3.0), MAMS, "sample_size", 220.654, 0.8),
    "stop all sample size": (
        fb.Bernoulli([0.3, 0.3, 0.4, 0.45, 0.5]),
        fb.Design(FIVE, "equal", control=0, stop="all", superiority=0.95, lag=60),
        "sample_size",
        943.314,
        0.87,
    ),
    "stop all wrong winner": (
        fb.Bernoulli([0.3, 0.3, 0.4, 0.45, 0.5]),
        fb.Design(FIVE, "equal", control=0, stop="all", superiority=0.95, lag=60),
        "wrong_winner",
        0.311556,
        0.00244,
    ),
    "thresholds by look": (
        fb.Bernoulli([0.3, 0.22, 0.38]),
        fb.Design([200, 400, 600], "equal", control=0, superiority=[0.9999, 0.995, 0.9], stop="all"),
        "superiority",
        0.669083,
        0.00192,
    ),
    "tied best no control": (
        fb.Bernoulli([0.4, 0.4, 0.25]),
        fb.Design(range(100, 501, 100), floor=0.1, superiority=0.95),
        "false_positive",
        0.2285,
        0.00221,
    ),
    "trend adaptive": (
        TREND,
        fb.Design(range(100, 601, 100), control=0, control_share=0.4, superiority=0.975),
        "false_positive",
        0.1974,
        0.0023,
    ),
    "trend no control": (
        TREND,
        fb.Design(range(100, 601, 100), superiority=0.975),
        "false_positive",
        0.531867,
        0.00288,
    ),
    "trend truth is the mean": (
        fb.Bernoulli.schedule({1: [0.3, 0.5], 151: [0.3, 0.2]}),
        fb.Design([150, 300, 600], "equal", control=0),
        "false_positive",
        0.571433,
        0.00202,
    ),
}


@pytest.mark.parametrize("name", KNOWN)
def test_known_values(name):
    environment, design, column, value, error = KNOWN[name]
    assert_summary(fb.trial(environment, design, runs=20_000, seed=1), column, value, error)


def test_superiority_is_over_the_control():
    scenarios = {
        "all work": fb.Bernoulli([0.3, 0.6, 0.6, 0.6]),
        "all harm": fb.Bernoulli([0.3, 0.05, 0.05, 0.05]),
    }
    result = fb.trial(scenarios, fb.Design(FIVE, "equal", control=0, stop="all"), runs=300, seed=1)
    assert result.summary()[["power", "futility", "false_positive"]].to_numpy().tolist() == [
        [1, 0, 0],
        [0, 1, 0],
    ]
    assert result.arms().superior.tolist() == [0, 1, 1, 1, 0, 0, 0, 0]
    assert_within(result.arms().selected[1:4], 1 / 3, (2 / 9 / 300) ** 0.5)


def test_a_closed_arms_subjects_go_to_the_others():
    design = fb.Design([400, 1600], "equal", control=0, superiority=1, inferiority=1e-6)
    pulls = fb.trial(fb.Bernoulli([0.9, 0, 0.9, 0.9]), design, seed=1).arms().pulls
    np.testing.assert_allclose(pulls, [500, 100, 500, 500], atol=2.5)


@pytest.mark.parametrize(
    ("means", "verdict"),
    [([0.5, 0.5, 0.5], "equivalence"), ([0.5, 0.5, 0.1], "futility"), ([0.5, 0.5, 0.9], "power")],
)
def test_equivalence_needs_every_treatment(means, verdict):
    design = fb.Design([30_000], control=0, superiority=1 - 1e-6, equivalence=(0.05, 0.9))
    assert fb.trial(fb.Bernoulli(means), design, runs=100, seed=1).summary()[verdict].item() == 1


@pytest.mark.parametrize("higher_is_better", [True, False])
def test_a_binary_effect_against_enumeration(higher_is_better):
    subjects, rates, runs = 10, (0.3, 0.6), 50_000
    n, s, t = np.mgrid[: subjects + 1, : subjects + 1, : subjects + 1].reshape(3, -1)
    n, s, t = (one[(s <= n) & (t <= subjects - n)] for one in (n, s, t))
    chance = (
        stats.binom.pmf(n, subjects, 0.5)
        * stats.binom.pmf(s, n, rates[0])
        * stats.binom.pmf(t, subjects - n, rates[1])
    )
    control, treatment = stats.beta(1 + s, 1 + n - s), stats.beta(1 + t, 1 + subjects - n - t)
    over = integrate.quad_vec(lambda x: control.pdf(x) * treatment.sf(x + 0.3), 0, 0.7)[0]
    error = treatment.mean() - control.mean() - 0.3
    design = fb.Design([subjects], control=0, higher_is_better=higher_is_better, **NEVER)
    arms = fb.trial(fb.Bernoulli(rates), design, runs=runs, seed=1).arms()
    row = arms.iloc[1]
    for got, values in (
        (row.effect_bias, error),
        (row.effect_rmse**2, error**2),
        (row.effect_coverage, abs(over - 0.5) <= 0.475),
    ):
        mean = chance @ values
        assert_within(got, mean, (chance @ (values - mean) ** 2 / runs) ** 0.5)
    assert arms.filter(like="effect").iloc[0].isna().all()


def test_normal_estimates_against_every_subject_drawn():
    """The means jump between looks, and some trials have too few subjects in an arm to estimate it."""
    runs, sds = 40_000, np.array([1.0, 3.0])
    means = np.repeat([[0.0, 1.0], [2.0, 0.0]], [3, 5], axis=0)
    rng = np.random.default_rng(1)
    arm = rng.integers(2, size=(runs, 8))
    outcomes = rng.normal(means[np.arange(8), arm], sds[arm])
    kept = (arm.sum(axis=1) >= 2) & (arm.sum(axis=1) <= 6)
    own = [np.ma.array(outcomes, mask=arm != k)[kept] for k in range(2)]
    error = (own[1].mean(axis=1) - own[0].mean(axis=1)).data - np.diff(means.mean(axis=0))
    sd = np.sqrt(sum(one.var(axis=1, ddof=1) / (one.count(axis=1) - 1) for one in own)).data

    environment = fb.Gaussian.schedule({1: means[0], 4: means[-1]}, sd=sds)
    result = fb.trial(environment, fb.Design([2, 8], control=0, **NEVER), runs=runs, seed=1)
    row = result.arms().iloc[1]
    for got, values in (
        (row.effect_bias, error),
        (row.effect_rmse**2, error**2),
        (row.effect_coverage, abs(error) < 1.959964 * sd),
    ):
        assert_within(got, values.mean(), 2**0.5 * stats.sem(values))
    assert_same_mean(result.runs().total_reward, outcomes.sum(axis=1))
    assert_same_mean(result.runs().regret, (means.max(axis=1) - means[np.arange(8), arm]).sum(axis=1))


@pytest.mark.parametrize(("shift", "scale"), [(2.0**40, 1), (0, 2.0**-30), (-(2.0**50), 2.0**20)])
@pytest.mark.parametrize("control", [None, 0])
def test_the_units_of_normal_outcomes_do_not_matter(shift, scale, control):
    def verdicts(shift, scale):
        environment = fb.Gaussian(shift + scale * np.array([0, 0.25, 0.5]), sd=scale)
        design = fb.Design([30, 90, 300], control=control, equivalence=(0.75 * scale, 0.9))
        return fb.trial(environment, design, runs=300, seed=1).runs()[["sample_size", "power", "equivalence"]]

    assert verdicts(shift, scale).equals(verdicts(0, 1))


def test_a_ramp_that_ends_is_drawn_in_groups_again():
    ramp = fb.Bernoulli.schedule({1: [0, 0], 11: [1, 0.5]}, ramp=True)
    result = fb.trial(ramp, fb.Design([5, 10**8], "equal", control=0, **NEVER), runs=2000, seed=1)
    assert_summary(result, "regret", (4.5 + 10**8 - 10) / 4)
    assert_within(result.arms().bias, 0, 1e-4 / 2000**0.5)


def test_random_means_have_their_own_truth():
    result = fb.trial(fb.Bernoulli.random(2), fb.Design([10**7], control=0), runs=2000, seed=1)
    assert_summary(result, "power", 0.5, 0.001)
    assert result.summary().false_positive.item() < 0.002


def test_saving_threads_and_extending(tmp_path):
    design = fb.Design(
        [30, 60], lag=5, control=0, superiority=[0.999, 0.9], futility=(0, [0.9, 0.5]), stop="all"
    )
    scenarios = {"trend": TREND, "normal": fb.Gaussian([0, 0.5, 1])}
    fb.trial(scenarios, design, runs=300, seed=1, threads=1).save(tmp_path / "t.npz")
    loaded = fb.load(tmp_path / "t.npz")
    assert_same_tables(loaded.extend(200), fb.trial(scenarios, design, runs=500, seed=1))
    assert loaded.thresholds().drop(columns="design").to_dict("list") == {
        "look": [30, 60],
        "superiority": [0.999, 0.9],
        "inferiority": [0.001, 0.01],
        "futility": [0.9, 0.5],
    }


def test_only_power_is_drawn_as_power():
    scenarios = {"null": fb.Bernoulli([0.3] * 3), "real": fb.Bernoulli([0.3, 0.3, 0.5])}
    design = {"d": fb.Design(FIVE, control=0, superiority=0.9)}
    result = fb.trial(scenarios, design, runs=200, seed=1)
    [line] = result.plot.power().lines
    assert (line.get_label(), line.get_ydata()[-1]) == ("real", result.summary().power[1])
    null = fb.trial(scenarios["null"], design, runs=200, seed=1)
    assert [ax.get_ylabel() for ax in null.plot().axes] == ["false positives", "trials that size or smaller"]


def test_the_report_leads_with_power_and_states_every_default(tmp_path):
    scenarios = {"null": fb.Bernoulli([0.3] * 3), "real": fb.Bernoulli([0.3, 0.3, 0.5])}
    result = fb.trial(scenarios, fb.Design([100, 300], control=0), runs=500, seed=1)
    result.report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    opening = page[: page.index("<h2>")]
    assert f"a power of {result.summary().power[1]:.0%}"[:-2] in opening
    assert "highest rate of false positives" in opening
    for rule in (
        "is over 0.99",
        "is under 0.01",
        "Beta(1, 1)",
        "1/(open treatments + 1)",
        "no lag",
        "no floor",
    ):
        assert rule in page
    assert "No scenario has equal arms" not in opening
    fb.trial(scenarios["real"], fb.Design([100], control=0), runs=5).report(tmp_path / "page.html")
    assert "No scenario has equal arms" in (tmp_path / "page.html").read_text("utf-8")
