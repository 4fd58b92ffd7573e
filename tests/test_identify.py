"""Finding the best arm: the rules, against known values and against their definitions."""

import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import optimize, special

import fastbandit as fb
from fastbandit.cli import main

from .helpers import assert_same_tables, assert_summary, assert_within

EASY = fb.Bernoulli([0.2, 0.45, 0.7, 0.4])
NORMAL = fb.Gaussian([0.0, 0.5, 1.0], sd=[2.0, 0.5, 1.5])

# A value and its error. Those with none are exact, the published one is Garivier and Kaufmann's (2016), and
# the
# rest come from a plain float64 simulation.
KNOWN = {
    "cap unfinished": (
        EASY,
        fb.Uniform(),
        {"risk": 0.05, "horizon": 300, "runs": 40_000},
        "unfinished",
        0.444025,
        0.00102,
    ),
    "ebtci gaussian": (NORMAL, fb.EBTCI(), {"risk": 0.05, "runs": 40_000}, "sample_size", 215.887, 0.326),
    "halving gaussian": (
        fb.Gaussian([0.0, 0.3, 1.0, 0.6, 0.5], sd=[2.0, 0.5, 1.5, 1.0, 3.0]),
        fb.SequentialHalving(),
        {"horizon": 100, "runs": 40_000},
        "simple_regret",
        0.155829,
        0.000104,
    ),
    "lucb": (EASY, fb.KLLUCB(), {"risk": 0.05, "runs": 30_000}, "sample_size", 376.336, 0.666),
    "rejects": (
        fb.Bernoulli([0.35, 0.42, 0.4, 0.5, 0.4, 0.35]),
        fb.SuccessiveRejects(),
        {"horizon": 120, "runs": 40_000},
        "wrong_winner",
        0.50746,
        0.000423,
    ),
    "rejects sample size": (
        fb.Bernoulli([0.35, 0.42, 0.4, 0.5, 0.4]),
        fb.SuccessiveRejects(),
        {"horizon": 112, "runs": 100},
        "sample_size",
        107,
        0.0,
    ),
    "t3c": (EASY, fb.T3C(leader_share=0.75), {"risk": 0.05, "runs": 40_000}, "sample_size", 240.662, 0.487),
    "thompson capped": (
        fb.Bernoulli([0.3, 0.7]),
        fb.Thompson(),
        {"risk": 0.1, "horizon": 500, "runs": 40_000},
        "sample_size",
        241.584,
        0.533,
    ),
    "track": (
        fb.Bernoulli([0.8, 0.55, 0.05, 0.05]),
        fb.TrackAndStop(),
        {"risk": 0.05, "runs": 20_000},
        "sample_size",
        134.468,
        0.45,
    ),
    "track gaussian": (
        NORMAL,
        fb.TrackAndStop(),
        {"risk": 0.05, "runs": 40_000},
        "sample_size",
        186.269,
        0.374,
    ),
    "track published": (
        fb.Bernoulli([0.5, 0.45, 0.43, 0.4]),
        fb.TrackAndStop(),
        {"risk": 0.1, "runs": 2_000},
        "sample_size",
        4052,
        53.2,
    ),
    "uniform budget exact": (
        fb.Bernoulli([0.1, 0.2, 0.4]),
        fb.Uniform(),
        {"horizon": 8, "runs": 40_000},
        "wrong_winner",
        0.419764,
        0.0,
    ),
    "uniform gaussian": (NORMAL, fb.Uniform(), {"risk": 0.05, "runs": 40_000}, "sample_size", 291.067, 0.376),
    "uniform wrong winner": (
        fb.Bernoulli([0.45, 0.55]),
        fb.Uniform(),
        {"risk": 0.4, "runs": 40_000},
        "wrong_winner",
        0.114531,
        0.000595,
    ),
}


@pytest.mark.parametrize("name", KNOWN)
def test_known_values(name):
    environment, policy, options, column, value, error = KNOWN[name]
    assert_summary(fb.identify(environment, policy, **options, seed=1), column, value, error)


def kl(p, q, sd=None):
    return (
        special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q) if sd is None else (p - q) ** 2 / (2 * sd**2)
    )


def pooled_divergences(means, weights, sds, i, j):
    own = [None, None] if sds is None else sds[[i, j]]
    precision = weights if sds is None else np.divide(weights, own**2)
    pooled = np.average(means[[i, j]], weights=precision)
    return kl(means[i], pooled, own[0]), kl(means[j], pooled, own[1])


def evidence(n, means, sds, i, j):
    return n[[i, j]] @ pooled_divergences(means, n[[i, j]], sds, i, j) if means[i] > means[j] else 0.0


def optimal_shares(means, sds):
    best = means.argmax()
    rivals = np.delete(np.arange(len(means)), best)

    def parts(arm, x):
        return pooled_divergences(means, [1, x], sds, best, arm)

    def ratio(arm, rate):
        return math.exp(
            optimize.brentq(lambda y: np.dot([1, math.exp(y)], parts(arm, math.exp(y))) - rate, -25, 5)
        )

    def imbalance(rate):
        return sum(np.divide(*parts(arm, ratio(arm, rate))) for arm in rivals) - 1

    fastest = min(np.dot([1, 100], parts(arm, 100)) for arm in rivals)
    rate = optimize.brentq(imbalance, 1e-3 * fastest, fastest, xtol=1e-20, rtol=1e-9)
    ratios = np.insert([ratio(arm, rate) for arm in rivals], best, 1)
    return ratios / ratios.sum(), ratios.sum() / rate


def histories(environment, policy, runs, **options):
    """Each step: the counts and means before it, its arm, those after it, and whether it was the last."""
    result = fb.identify(environment, policy, runs=40, seed=1, **options)
    for run in range(runs):
        trace = result.trace(run)
        n, totals = np.zeros((2, environment.arms))
        for step, arm, reward in trace[["step", "arm", "reward"]].itertuples(index=False):
            before = n.copy(), totals / np.maximum(n, 1)
            n[arm] += 1
            totals[arm] += reward
            yield step, *before, arm, n.copy(), totals / np.maximum(n, 1), step == len(trace)


ENVIRONMENTS = [EASY, fb.Bernoulli([1, 0.9, 0, 0.5]), fb.Bernoulli([0.01, 0.06]), NORMAL]


def sds_of(environment):
    return np.array(environment.sd) if isinstance(environment, fb.Gaussian) else None


@pytest.mark.parametrize("environment", ENVIRONMENTS, ids=repr)
@pytest.mark.parametrize("policy", [fb.Uniform(), fb.EBTCI()], ids=repr)
def test_a_run_stops_at_the_first_step_that_is_sure(environment, policy):
    sds = sds_of(environment)
    for step, _, _, _, n, means, is_last in histories(environment, policy, 6, risk=0.1):
        best = means.argmax()
        others = np.delete(range(len(n)), best)
        is_sure = n.all() and min(evidence(n, means, sds, best, j) for j in others) > math.log(
            (math.log(step) + 1) / 0.1
        )
        assert is_sure == is_last


@pytest.mark.parametrize("environment", ENVIRONMENTS, ids=repr)
def test_track_and_stop_follows_the_optimal_shares(environment):
    for step, n, means, arm, *_ in histories(environment, fb.TrackAndStop(), 2, horizon=60):
        if not n.all():
            assert n[arm] == 0
        elif (means == means.max()).sum() > 1:
            assert means[arm] == means.max()
        elif n.min() <= math.sqrt(step - 1) - len(n) / 2:
            assert n[arm] == n.min()
        else:
            behind = optimal_shares(means, sds_of(environment))[0] - n / (step - 1)
            assert behind[arm] == pytest.approx(behind.max(), abs=1e-5)


@pytest.mark.parametrize("environment", ENVIRONMENTS, ids=repr)
def test_ebtci_challenges_the_least_evidence(environment):
    for _, n, means, arm, *_ in histories(environment, fb.EBTCI(leader_share=0), 3, horizon=200):
        if n.all() and (means == means.max()).sum() == 1:
            best = means.argmax()
            costs = [evidence(n, means, sds_of(environment), best, j) + math.log(n[j]) for j in range(len(n))]
            assert costs[arm] == pytest.approx(np.delete(costs, best).min())
            assert arm != best
        elif not n.all():
            assert n[arm] == 0


@pytest.mark.parametrize("environment", ENVIRONMENTS, ids=repr)
def test_kl_lucb_pulls_pairs_until_its_bounds_part(environment):
    sds, arms = sds_of(environment), environment.arms
    earlier = uppers = None
    for step, _, _, arm, n, means, is_last in histories(environment, fb.KLLUCB(), 4, risk=0.1):
        if step < arms or (step - arms) % 2:
            assert not is_last
            leader = arm
            continue
        if step > arms:
            assert earlier[leader] == earlier.max()
            assert uppers[arm] == pytest.approx(np.delete(uppers, leader).max())
        levels = math.log((math.log(step) + 1) / 0.1) / n
        if sds is None:
            lowers, uppers = (
                np.array(list(map(bound, means, levels))) for bound in (fb.kl_lower, fb.kl_upper)
            )
        else:
            lowers, uppers = means + [[-1], [1]] * sds * np.sqrt(2 * levels)
        earlier = means
        assert is_last == (lowers[means.argmax()] >= np.delete(uppers, means.argmax()).max())


@given(
    st.lists(st.sampled_from([0, 1e-3, 0.1, 0.3, 0.31, 0.5, 0.9, 1]), min_size=2, max_size=5, unique=True),
    st.booleans(),
)
@example([1, 0], False)
def test_the_characteristic_time(means, is_normal):
    sds = np.linspace(0.5, 2, len(means)) if is_normal else None
    environment = fb.Gaussian(means, sds) if is_normal else fb.Bernoulli(means)
    assert fb.characteristic_time(environment) == pytest.approx(
        optimal_shares(np.array(means, float), sds)[1], rel=1e-6
    )


def test_characteristic_times_that_are_known():
    assert fb.characteristic_time(fb.Bernoulli([0.5, 0.45, 0.43, 0.4])) == pytest.approx(989.79, abs=0.005)
    assert fb.characteristic_time(fb.Gaussian([0, 1e-9], sd=[1e3, 2e3])) == pytest.approx(2 * 3e3**2 / 1e-18)
    assert fb.characteristic_time(fb.Bernoulli([0.5, 0.5 + 1e-8])) == pytest.approx(2e16, rel=1e-6)
    assert fb.characteristic_time(fb.Bernoulli([0.5, 0.5, 0.1])) == math.inf


def test_the_phases_of_the_two_budgeted_policies():
    ladder = fb.Gaussian([3, 0, 4, 1, 2], sd=0)
    arms = fb.identify(ladder, [fb.SuccessiveRejects(), fb.SequentialHalving()], horizon=112, runs=3).arms()
    assert arms.pulls.tolist() == [30, 12, 30, 15, 20, 37, 7, 37, 7, 19]
    assert arms.selected.tolist() == [0, 0, 1, 0, 0] * 2


@pytest.mark.parametrize("policy", [fb.SuccessiveRejects(), fb.SequentialHalving(), fb.Uniform()], ids=repr)
def test_ties_break_evenly_and_any_best_arm_is_right(policy):
    result = fb.identify(fb.Gaussian([1, 1, 0, 1, 1, 1, 1], sd=0), policy, horizon=200, runs=6000, seed=1)
    assert_within(result.arms().selected.drop(2), 1 / 6, (5 / 36 / 6000) ** 0.5)
    assert result.summary().wrong_winner.item() == 0


def test_random_means_have_their_own_best_arm():
    result = fb.identify(fb.Gaussian.random(2), fb.ExploreThenCommit(1), horizon=2, runs=40_000, seed=1)
    assert_summary(result, "wrong_winner", 0.25)  # the gap and its noise are alike, and normal


def test_only_learned_outcomes_count():
    late = fb.Batched(fb.ExploreThenCommit(100), size=7, delay=20)
    result = fb.identify(fb.Bernoulli([0, 1]), late, risk=0.1, runs=2000, record=[20, 27, 28], seed=1)
    assert set(result.runs().sample_size) == {28}
    assert_within(result.curves().wrong_winner, [0.5, 1, 0], result.curves().wrong_winner_se)


def test_the_tables_agree():
    result = fb.identify(EASY, fb.Uniform(), risk=0.3, horizon=200, runs=1000, seed=1)
    summary, runs, curves = result.summary().iloc[0], result.runs(), result.curves()
    names = ["sample_size", "wrong_winner", "simple_regret", "regret", "unfinished"]
    assert summary[names].tolist() == pytest.approx(runs[names].mean().tolist())
    assert summary.sample_size_q50 == runs.sample_size.median()
    assert result.arms().pulls @ (0.7 - EASY.means) == pytest.approx(summary.regret)
    assert runs.simple_regret.equals(0.7 - runs.winner.map(dict(enumerate(EASY.means))))
    stopped = [((runs.sample_size <= step) & ~runs.unfinished).mean() for step in curves.step]
    assert curves.stopped.tolist() == pytest.approx(stopped)
    assert curves.wrong_winner.iloc[-1] == pytest.approx(summary.wrong_winner)
    assert "met the cap of 200" in result.note


def test_the_default_cap_leaves_curves_that_resolve_short_runs():
    curves = fb.identify(EASY, fb.Uniform(), risk=0.1, runs=100, seed=1).curves()
    assert ((curves.step <= 1000).sum() > 150, curves.step.iloc[-1], curves.stopped.iloc[-1]) == (
        True,
        10**6,
        1,
    )


def test_saving_threads_and_extending(tmp_path):
    scenarios, policies = {"easy": EASY, "normal": NORMAL}, [fb.Uniform(), fb.EBTCI()]
    fb.identify(scenarios, policies, risk=0.1, runs=500, seed=1, threads=1).save(tmp_path / "i.npz")
    extended = fb.load(tmp_path / "i.npz").extend(400)
    assert_same_tables(extended, fb.identify(scenarios, policies, risk=0.1, runs=900, seed=1))
    lines = {line.get_label(): line.get_xdata()[0] for line in extended.plot.sample_size().lines}
    assert lines["easy: T*·ln(1/risk) (asymptotic)"] == pytest.approx(
        fb.characteristic_time(EASY) * math.log(10)
    )


@pytest.mark.parametrize(
    ("environment", "policy", "options", "message"),
    [
        (EASY, fb.Uniform(), {}, "give a horizon"),
        (EASY, fb.Uniform(), {"risk": 1}, "risk must be under 1"),
        (EASY, fb.KLLUCB(), {"horizon": 9}, "KLLUCB needs a risk"),
        (EASY, fb.SuccessiveRejects(), {"risk": 0.1}, "fixed budget"),
        (EASY, fb.SuccessiveRejects(), {"horizon": 4}, "horizon over the 4 arms"),
        (EASY, fb.SequentialHalving(), {"horizon": 7}, "at least 8"),
        (EASY, fb.Uniform(), {"horizon": 9, "device": "cuda"}, "identify does not run"),
        (NORMAL, fb.T3C(), {"horizon": 9}, "T3C needs rewards from 0 to 1"),
        (fb.Poisson([1, 2]), fb.Uniform(), {"risk": 0.1}, "stopping at a risk needs"),
        (fb.Gaussian([1, 2], sd=0), fb.EBTCI(), {"horizon": 9}, "an sd is 0"),
        (fb.Gaussian([1, 2], drift=1), fb.Uniform(), {"horizon": 9}, "hold still"),
        (fb.Bernoulli.schedule({1: [0, 1]}), fb.Uniform(), {"horizon": 9}, "hold still"),
        (fb.Linear.random(2, 2), fb.Uniform(), {"horizon": 9}, "no contexts"),
        (fb.Table([[0, 1]]), fb.Uniform(), {"horizon": 1}, "resample=True"),
        (fb.Bernoulli(0.5), fb.Uniform(), {"horizon": 9}, "at least 2"),
    ],
)
def test_refused(environment, policy, options, message):
    with pytest.raises(ValueError, match=message):
        fb.identify(environment, policy, **options)


def test_the_command_and_a_study_file(tmp_path, capsys):
    expected = fb.identify(EASY, [fb.Uniform(), fb.TrackAndStop(), fb.EBTCI()], risk=0.05, runs=200, seed=1)
    (tmp_path / "s.toml").write_text(
        'risk = 0.05\nidentify = ["uniform", "track-and-stop", { name = "eb-tci" }]\n'
        "environment.means = [0.2, 0.45, 0.7, 0.4]"
    )
    for command in ["identify", "--means", "0.2,0.45,0.7,0.4"], ["run", str(tmp_path / "s.toml")]:
        main(
            [*command, "--runs", "200", "--seed", "1", "--format", "csv", "--out", str(tmp_path / command[0])]
        )
        assert capsys.readouterr().out == expected.summary().to_csv(index=False, lineterminator="\n")
    page = (tmp_path / "run/report.html").read_text("utf-8")
    assert page.index("At a risk of 0.05") < page.index("<h2>") < page.index("leader_share=0.5")
