"""Late feedback."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import fastbandit as fb
from benchmarks.own_code import OwnUCB

from .helpers import ADS, assert_same_mean, assert_same_tables, assert_summary, assert_within
from .pairs import PAIRS, name_of


@pytest.mark.parametrize("policy", [fb.Thompson(), fb.Exp3(), OwnUCB()], ids=repr)
def test_without_delay_it_is_the_bare_policy(policy):
    bare, wrapped = (
        fb.simulate(ADS, {"p": one}, horizon=300, seed=1) for one in (policy, fb.Batched(policy))
    )
    assert_same_tables(bare, wrapped)


class Echo(fb.Policy):
    """Pulls the arm that counts the outcomes learned, having checked that they came in order."""

    learned = fb.PerRun(int)

    def choose(self, step):
        return self.learned

    def learn(self, arm, reward):
        self.learned += 1
        if reward != 100 * self.learned + arm:
            raise ValueError("out of order")


@pytest.mark.parametrize(("size", "delay"), [(1, 3), (4, 0), (4, 6), (5, 25), (3, 10**12), (10**12, 0)])
def test_when_outcomes_are_learned(size, delay):
    table = fb.Table(100 * np.arange(1, 31)[:, None] + np.arange(30))
    trace = fb.simulate(table, fb.Batched(Echo(), size, delay), runs=20).trace(19)
    assert trace.arm.tolist() == [max((step - 1) // size * size - delay, 0) for step in range(1, 31)]


@pytest.mark.parametrize(("size", "delay", "first"), [(1, 3, 5), (4, 6, 9), (5, 0, 6)])
def test_thompson_acts_on_its_first_outcomes_at_once(size, delay, first):
    curves = fb.simulate(
        fb.Bernoulli([0, 1]), fb.Batched(fb.Thompson(), size, delay), horizon=first, seed=1
    ).curves()
    assert_within(curves.optimal[: first - 1], 0.5, curves.optimal_se[: first - 1])
    assert curves.optimal.iloc[-1] > 0.6


def test_pending_is_not_failure():
    result = fb.simulate(fb.Bernoulli([0, 1]), fb.Batched(fb.Thompson(), delay=100), horizon=100, seed=1)
    assert_summary(result, "regret", 50)


@pytest.mark.parametrize(
    ("means", "size", "delay", "horizon", "regret", "error"),
    [  # from plain float64 simulations
        ([0.04, 0.05], 1000, 0, 28_000, 25.520, 0.199),
        ([0.04, 0.05], 1000, 3000, 28_000, 36.861, 0.176),
        ([0.2, 0.5, 0.6], 1, 50, 500, 19.220, 0.024),
    ],
)
def test_known_regret(means, size, delay, horizon, regret, error):
    policy = fb.Batched(fb.Thompson(), size, delay)
    assert_summary(
        fb.simulate(fb.Bernoulli(means), policy, horizon=horizon, runs=4000, seed=1), "regret", regret, error
    )


def test_exp3_weighs_by_the_chance_at_the_time():
    rng, runs, means, pending = np.random.default_rng(0), 20_000, np.array([0.1, 0.9]), []
    logs, regret, rows = np.zeros((runs, 2)), np.zeros(runs), np.arange(runs)
    for _ in range(80):
        chances = 0.5 * np.exp(logs) / np.exp(logs).sum(axis=1, keepdims=True) + 0.25
        arm = (rng.random(runs) > chances[:, 0]).astype(int)
        regret += 0.9 - means[arm]
        pending.append((arm, 0.25 * (rng.random(runs) < means[arm]) / chances[rows, arm]))
        if len(pending) > 20:
            arm, gain = pending.pop(0)
            logs[rows, arm] += gain
    result = fb.simulate(
        fb.Bernoulli(means), fb.Batched(fb.Exp3(0.5), delay=20), horizon=80, runs=runs, seed=1
    )
    assert_same_mean(result.runs().regret, regret)


def test_explore_then_commit_waits_for_its_outcomes():
    trace = fb.simulate(fb.Bernoulli([0, 1]), fb.Batched(fb.ExploreThenCommit(2), 1, 4), horizon=11).trace()
    assert trace.arm.tolist() == [0, 1, 0, 1, 0, 1, 0, 1, 1, 1, 1]


def test_refusals():
    with pytest.raises(ValueError, match="Gradient cannot learn late"):
        fb.Batched(fb.Gradient())
    with pytest.raises(ValueError, match="GaussianThompson"):
        fb.simulate(fb.Gaussian(0), fb.Batched(fb.Thompson()), horizon=2)
    with pytest.raises(ValueError, match="GB of memory"):
        fb.simulate(ADS, fb.Batched(fb.Thompson(), delay=10**11), horizon=10**12)


@pytest.mark.parametrize("horizon", range(1, 14))
def test_outcomes_are_kept_whenever_any_is_learned(horizon):
    table = fb.Table(100 * np.arange(1, 15)[:, None] + np.arange(14))
    trace = fb.simulate(table, fb.Batched(Echo(), 8, 5), horizon=horizon, runs=1).trace()
    assert trace.arm.tolist() == ([0] * 8 + [3] * 5)[:horizon]


LATE = [fb.Thompson(), fb.Exp3(), fb.EpsilonGreedy(), fb.ExploreThenCommit(3)]
IGNORE_THE_HORIZON = [pair for pair in PAIRS if not isinstance(pair.policy, fb.MOSS | fb.GLRKLUCB)]


def assert_same_past(environment, policy, horizon, more):
    short, long = (
        fb.simulate(environment, policy, horizon=steps, runs=40, seed=1, record=[horizon], method="step")
        for steps in (horizon, horizon + more)
    )
    assert short.curves().equals(long.curves())


@pytest.mark.parametrize("pair", IGNORE_THE_HORIZON, ids=name_of)
@given(horizon=st.integers(1, 3000), more=st.integers(1, 3000))
def test_the_past_does_not_depend_on_the_horizon(pair, horizon, more):
    assert_same_past(pair.environment, pair.policy, horizon, more)


@pytest.mark.parametrize("policy", LATE, ids=repr)
@given(
    size=st.integers(1, 60), delay=st.integers(0, 60), horizon=st.integers(1, 120), more=st.integers(1, 60)
)
@example(size=100, delay=50, horizon=149, more=1)
@example(size=1000, delay=500, horizon=1200, more=2000)
def test_nor_does_it_under_late_feedback(policy, size, delay, horizon, more):
    assert_same_past(fb.Bernoulli([0.1, 0.5, 0.9]), fb.Batched(policy, size, delay), horizon, more)


@pytest.mark.parametrize(
    ("environment", "prior", "size", "delay"),
    [
        (fb.Bernoulli([0.04, 0.05]), (1, 1), 1000, 3000),
        (fb.Bernoulli([0.3, 0.32, 0.29]), [(1, 1), (0.5, 0.5), (30, 20)], 1300, 450),
        (fb.Bernoulli.random(3, (20, 200)), (1, 1), 1000, 0),
        (fb.Bernoulli([0.1, 0.9]), (1, 1), 1000, 10**12),
    ],
)
def test_whole_batches_agree_with_stepping(environment, prior, size, delay):
    policy = fb.Batched(fb.Thompson(prior), size, delay)
    whole, stepped = (
        fb.simulate(
            environment, policy, horizon=6500, runs=4000, record=[1, 1750, 4000], method=method, seed=seed
        )
        for seed, method in enumerate(["leap", "step"])
    )
    assert (whole.method, stepped.method, whole.arms().pulls.sum()) == ("leap", "step", pytest.approx(6500))
    ours, theirs = whole.curves(), stepped.curves()
    for name in "regret", "reward", "optimal":
        assert_within(ours[name], theirs[name], ours[f"{name}_se"], theirs[f"{name}_se"])
    assert_same_mean(whole.runs().regret ** 2, stepped.runs().regret ** 2)
    assert whole.trace(9).regret.iloc[-1] == whole.runs().regret[9]


def test_a_long_study_draws_its_batches_whole():
    daily = fb.Batched(fb.Thompson(), 10**7, 10**7)
    result = fb.simulate(fb.Bernoulli([0.01, 0.02]), daily, horizon=10**10, runs=100, seed=1)
    assert result.method == "leap"
    assert_summary(result, "regret", 10**5)  # half of two batches, and then no more


def test_a_subclass_of_batched_is_never_drawn_whole():
    class Own(fb.Batched):
        pass

    with pytest.raises(ValueError, match="method='leap' covers"):
        fb.simulate(ADS, Own(fb.Thompson(), 1000), horizon=10**6, method="leap")
