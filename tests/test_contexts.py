"""Contextual policies against plain loops and fresh solves, and on the rest of the engine."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest

import fastbandit as fb
from fastbandit.policies import linear

from . import plain_contexts as plain
from .helpers import assert_same_mean, assert_same_tables, assert_summary
from .own_linucb import OwnLinUCB

SMALL = (3, 3)  # arms and features
MANY_SMALL = (12, 3)
LARGE = (5, 9)
RULES = {
    "ucb": fb.LinUCB(0.7),
    "thompson": fb.LinearThompson(0.7),
    "greedy": fb.LinearGreedy(0.7),
    "square": fb.SquareCB(0.7),
}


def assert_agrees(environment, policy, world, loop):
    theirs = plain.regrets(np.random.default_rng(1), partial(world, horizon=60), loop, 1500)
    ours = fb.simulate(environment, policy, horizon=60, runs=8000, seed=1).runs().regret
    assert_same_mean(ours, theirs)
    assert_same_mean(ours**2, theirs**2)


@pytest.mark.parametrize(
    ("rule", "shape", "shared", "size", "delay"),
    [
        ("ucb", SMALL, False, 1, 0),
        ("ucb", LARGE, True, 1, 0),
        ("thompson", LARGE, False, 1, 0),
        ("thompson", LARGE, False, 4, 3),
        ("thompson", LARGE, True, 4, 3),
        ("greedy", LARGE, False, 1, 0),
        ("square", MANY_SMALL, False, 1, 0),
    ],
)
def test_agrees_with_its_plain_loop(rule, shape, shared, size, delay):
    arms, features = shape
    assert_agrees(
        (fb.SharedLinear if shared else fb.Linear).random(arms, features),
        fb.Batched(RULES[rule], size, delay) if delay else RULES[rule],
        partial(plain.linear_world, arms=arms, features=features, shared=shared),
        lambda rng, seen, rewards: plain.ridge(rng, seen, rewards, rule, 0.7, size, delay),
    )


class SharedClicks(fb.ContextualEnvironment):
    arms = 4
    features = 3
    reward_range = (0, 1)

    context = fb.Array(float, ("arms", "features"))
    weights = fb.Array(float, "features")

    def start(self):
        for feature in range(self.features):
            self.weights[feature] = self.random.normal(sd=self.features**-0.5)

    def show(self, step):
        for arm in range(self.arms):
            for feature in range(self.features):
                self.context[arm, feature] = self.random.normal()

    def mean(self, arm, step):
        return 1 / (1 + np.exp(-fb.dot(self.context[arm], self.weights)))

    def pull(self, arm, step):
        return self.random.bernoulli(self.mean(arm, step))


@pytest.mark.parametrize("shared", [False, True])
def test_logistic_thompson_agrees_with_its_plain_loop(shared):
    environment = SharedClicks() if shared else fb.Logistic.random(4, 3)
    world = partial(plain.linear_world, arms=4, features=3, shared=shared, logistic=True)
    assert_agrees(environment, fb.LogisticThompson(), world, plain.logistic_thompson)


def test_an_even_split_has_the_exact_regret():
    """Given x, three means are N(0, |x|²/2). Their largest averages 3/(2√π) sd, and |x| averages √(π/2)."""
    result = fb.simulate(fb.Linear.random(3, 2), fb.Uniform(), horizon=50, runs=20_000, seed=1)
    assert_summary(result, "regret", 50 * 3 / (2 * np.sqrt(np.pi)) * np.sqrt(np.pi / 4))


class Replayed(fb.ContextualEnvironment):
    """Its contexts and noise are known to the test, and repeat after the last row."""

    rows: np.ndarray
    noise: np.ndarray
    truth: np.ndarray

    @property
    def arms(self):
        return len(self.truth)

    @property
    def features(self):
        return self.rows.shape[1]

    def show(self, step):
        for feature in range(len(self.context)):
            self.context[feature] = self.rows[(step - 1) % len(self.rows), feature]

    def mean(self, arm, step):
        return fb.dot(self.truth[arm], self.context)

    def pull(self, arm, step):
        return self.mean(arm, step) + self.noise[(step - 1) % len(self.noise)]


def awkward(kind, features):
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((10_007, features))
    if kind == "large":
        return rows * np.logspace(9, 0, features)
    if kind == "collinear":
        return 1e6 * (rows[:, :1] + 1e-6 * rows)
    return (rows > 0.5) * 1.0 if kind == "sparse" else rows


def fresh_indices(rows, rewards, x):
    """θ·x and the width, from a QR factorisation of all the data under the ridge's rows."""
    features = len(x)
    stacked = np.block([[rows, rewards[:, None]], [np.eye(features), np.zeros((features, 1))]])
    triangle = np.linalg.qr(stacked, mode="r")[:features]
    whitened = np.linalg.solve(triangle[:, :features].T, x)
    return whitened @ triangle[:, features], np.linalg.norm(whitened)


@pytest.mark.parametrize("shape", [SMALL, LARGE], ids=str)
@pytest.mark.parametrize("kind", ["ordinary", "sparse", "large", "collinear"])
def test_after_a_million_steps_the_index_is_that_of_a_fresh_solve(shape, kind, width):
    width(4)
    arms, features = shape
    rng = np.random.default_rng(1)
    rows = awkward(kind, features)
    truth = rng.standard_normal((arms, features)) / abs(rows).mean(axis=0)
    environment = Replayed(rows, rng.standard_normal(9973), truth)
    result = fb.simulate(
        environment, fb.LinUCB(), horizon=10**6, runs=1, seed=1, record=[10**6], watch="indices"
    )
    trace = result.trace()
    contexts = rows[(trace.step - 1) % len(rows)]
    indices = []
    for arm in range(arms):
        own = (trace.arm == arm) & (trace.step < 10**6)
        indices.append(sum(fresh_indices(contexts[own], trace.reward[own].to_numpy(), contexts[-1])))
    assert trace.arm.iloc[-1] == np.argmax(indices)
    assert result.watched().value.max() == pytest.approx(max(indices), abs=1e-7)


@pytest.mark.parametrize("policy", [fb.LinUCB(2), fb.LinearThompson()], ids=repr)
@pytest.mark.parametrize("shape", [(30, 9), (3, 35)], ids=str)
def test_screening_changes_no_choice(policy, shape, monkeypatch):
    study = partial(fb.simulate, fb.Linear.random(*shape), policy, horizon=1500, runs=20, seed=1)
    screened = study().arms(per_run=True)
    monkeypatch.setattr(linear, "MOST_SMALL_CELLS", 10**6)
    pd.testing.assert_frame_equal(screened, study().arms(per_run=True))


@pytest.mark.parametrize("lanes", [1, 4])
def test_the_width_changes_no_bit(lanes, width):
    study = partial(
        fb.simulate, fb.Linear.random(*LARGE), fb.LinearThompson(0.7), horizon=200, runs=37, seed=1
    )
    usual = study()
    width(lanes)
    assert_same_tables(usual, study())


def test_a_users_linucb_is_the_built_in_one():
    study = partial(fb.simulate, fb.Linear.random(*LARGE), horizon=40, runs=33, seed=1)
    own = study({"p": OwnLinUCB()})
    assert_same_tables(own, study({"p": OwnLinUCB()}, debug=True))
    assert_same_mean(
        study(OwnLinUCB(), runs=3000).runs().regret, study(fb.LinUCB(), runs=3000, seed=2).runs().regret
    )
    choose, learn = fb.explain(OwnLinUCB()).splitlines()[1:]
    assert choose == "OwnLinUCB.choose runs on lanes"
    assert "the row differs between runs" in learn


class Sometimes(fb.ContextualPolicy):
    inner: fb.Policy

    def choose(self, step, context):
        if self.random.uniform() < 0.3:
            return self.random.integer(self.arms)
        return self.inner.choose(step, context)

    def learn(self, arm, reward, context):
        if arm > 0:
            self.inner.learn(arm, reward, context)


@pytest.mark.parametrize("inner", [fb.LinearThompson(), fb.Batched(fb.LinUCB(), 3)], ids=repr)
def test_a_users_policy_can_hold_a_built_in_one(inner):
    study = partial(fb.simulate, fb.Linear.random(*LARGE), Sometimes(inner), horizon=50, runs=40, seed=1)
    assert_same_tables(study(), study(debug=True))


ENVIRONMENTS = [
    fb.Linear({"red": [1, 0], "blue": [0, 1]}, sd=0.5, contexts=[[1, 2], [3, 1]]),
    fb.Linear.random(2, 2, sd=2),
    fb.Logistic([[1, 0], [0, 1]]),
    fb.SharedLinear([1, 0], {"a": [1, 0], "b": [0, 1]}),
    fb.Classification({"age": [20, 35, 50], "town": ["n", "s", "n"]}, ["b", "a", "b"]),
]


@pytest.mark.parametrize("environment", ENVIRONMENTS, ids=repr)
def test_saves_extends_and_pickles(environment, tmp_path):
    assert pickle.loads(pickle.dumps(environment)) == environment
    assert isinstance(environment, fb.Classification) or eval(repr(environment), vars(fb)) == environment
    study = partial(fb.simulate, environment, fb.LinUCB(0.7), horizon=30, seed=1)
    study(runs=9).save(tmp_path / "r.npz")
    assert_same_tables(fb.load(tmp_path / "r.npz").extend(31), study(runs=40, checkpoint=tmp_path / "c.npz"))


def test_all_policies_meet_the_same_contexts_and_luck():
    result = fb.simulate(
        fb.Linear.random(2, 2), {"a": fb.LinUCB(0.7), "b": fb.Uniform()}, horizon=200, seed=1
    )
    first, second = (trace.reset_index() for _, trace in result.trace(5).groupby("policy"))
    same = first.arm == second.arm
    assert 50 < same.sum() < 150
    assert first.reward[same].equals(second.reward[same])


def test_named_features_are_matched_by_name():
    weights = pd.DataFrame({"age": [1, 0], "one": [0, 5]}, index=["red", "blue"])
    by_name = fb.Linear(weights, contexts=pd.DataFrame({"one": [1], "age": [30]}))
    assert by_name == fb.Linear({"red": [1, 0], "blue": [0, 5]}, contexts=[[30, 1]])
    rows = {"red": pd.Series({"age": 1, "one": 0}), "blue": {"one": 5, "age": 0}}
    assert by_name == fb.Linear(rows, contexts={"one": [True], "age": [30.0]})


def test_a_policy_learns_from_the_context_that_it_saw():
    class Meddling(SharedClicks):
        def pull(self, arm, step):
            reward = super().pull(arm, step)
            self.context[arm, 0] = 99
            return reward

    study = partial(fb.simulate, policies=fb.LogisticThompson(), horizon=30, runs=9, seed=1)
    assert_same_tables(study(Meddling()), study(SharedClicks()))
