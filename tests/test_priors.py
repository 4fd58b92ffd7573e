"""Values for each arm go by name, and default priors run only on rewards that they suit."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest

import fastbandit as fb

from .helpers import assert_same_tables

ARMS = fb.Bernoulli({"red": 0.2, "green": 0.5, "blue": 0.4})
PRIORS = {"blue": (9, 1), "red": (1, 9), "green": (2, 2)}
IN_ORDER = [(1, 9), (2, 2), (9, 1)]
FRAME = pd.DataFrame.from_dict(PRIORS, "index", columns=["alpha", "beta"])


def study(environment, policy, **options):
    return fb.simulate(environment, {"p": policy}, **{"horizon": 50, "runs": 50, "seed": 1} | options)


@pytest.mark.parametrize("prior", [PRIORS, pd.Series(PRIORS), FRAME, FRAME[["beta", "alpha"]]])
def test_priors_go_by_name(prior, tmp_path):
    policy = fb.Thompson(prior)
    assert eval(repr(policy), vars(fb)) == policy == pickle.loads(pickle.dumps(policy))
    study(ARMS, policy, runs=20).save(tmp_path / "r")
    assert_same_tables(fb.load(tmp_path / "r").extend(30), study(ARMS, fb.Thompson(IN_ORDER)))
    assert list(fb.grid(fb.Thompson, prior=prior).values()) == [policy]


@pytest.mark.parametrize(
    "run",
    [
        lambda prior: study(ARMS, fb.Batched(fb.Thompson(prior), 1000)),
        lambda prior: study(ARMS, fb.GammaThompson(prior, "poisson")),
        lambda prior: fb.trial(ARMS, {"d": fb.Design([20, 40], prior=prior)}, runs=50, seed=1),
    ],
)
def test_wherever_a_prior_is_taken(run):
    assert_same_tables(run(PRIORS), run(IN_ORDER))


def test_first_values_and_sds_go_by_name():
    values = pd.Series({"blue": 7.0, "green": 0.0, "red": 3.0})

    class Favouring(fb.Policy):
        scores = fb.PerArm(float, values)

        def choose(self, step):
            return self.random.argmax(self.scores)

        def learn(self, arm, reward):
            pass

    for policy in fb.EpsilonGreedy(0, initial=values), Favouring():
        assert study(ARMS, policy, horizon=1).arms().pulls.tolist() == [0, 0, 1]
    for sd in values, values.to_frame(), values.to_dict():
        assert fb.Gaussian({"red": 0, "green": 0, "blue": 0}, sd).sd == (3, 0, 7)
    assert fb.Gaussian([0, 0], {"1": 5, "0": 2}).sd == (2, 5)  # as a study file has them


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda: fb.Gaussian({"a": 0, "b": 1}, pd.Series([1, 2])),
            r"the arms \[0, 1\], but they are \['a', 'b'\]",
        ),
        (lambda: fb.Gaussian([0, 1], pd.Series([1, 2], [0, 0])), "names the arm 0 twice"),
        (lambda: study(ARMS, fb.Thompson(PRIORS | {"pink": (1, 1)})), "'pink'"),
        (lambda: study(ARMS, fb.EpsilonGreedy(initial={"red": 1})), "initial is given for the arms"),
        (lambda: fb.Thompson({"a": 1, "b": 2}), r"prior\['a'\] must be a pair"),
    ],
)
def test_other_names_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


class NearAHundred(fb.Environment):
    arms = 3
    offset: float = 100

    def mean(self, arm, step):
        return self.offset + arm

    def pull(self, arm, step):
        return self.random.normal(self.mean(arm, step), 1)


def suggestion(error):
    return eval(re.findall(r"\w+\([^:;]*\)(?= can take them|$)", str(error.value))[-1], vars(fb))


@pytest.mark.parametrize(
    ("environment", "policy"),
    [
        (fb.Gaussian([100, 101, 105]), fb.GaussianThompson()),
        (fb.Gaussian([100, 101, 105]), fb.Batched(fb.GaussianThompson(noise_sd=None), 5)),
        (fb.Gaussian([100, 101, 105]), fb.Thompson()),
        (fb.Gaussian([0, 30], sd=50), fb.KLUCB()),
        (fb.Gaussian([-1e6, -1e6 - 0.01], sd=0.001), fb.GaussianThompson()),
        (fb.Gaussian([0.001, 0.002], sd=0.001), fb.GaussianThompson()),
        (fb.Gaussian([0, 30], sd=50), fb.GaussianThompson()),
        (fb.Gaussian.random(5, spread=30), fb.GaussianThompson()),
        (fb.Log({"a": [90, 110], "b": [100, 120]}), fb.GaussianThompson()),
        (fb.Table([[90, 100], [110, 120]], resample=True), fb.GaussianThompson()),
        (NearAHundred(), fb.GaussianThompson()),
        (fb.Poisson([100, 110, 150]), fb.GammaThompson()),
        (fb.Exponential([1e5, 3e5]), fb.GammaThompson()),
        (fb.Exponential([1e-5, 3e-5]), fb.GammaThompson()),
    ],
    ids=repr,
)
def test_a_misfit_is_refused_with_a_call_that_plays_well(environment, policy):
    with pytest.raises(ValueError, match=r"default prior|needs rewards") as error:
        study(environment, policy)
    assert study(environment, suggestion(error), horizon=3000, runs=200).summary().optimal.item() > 0.9


@pytest.mark.parametrize(
    ("environment", "policy"),
    [
        (fb.Gaussian([100, 105]), fb.GaussianThompson(prior_mean=0.0)),
        (fb.Gaussian([100, 105]), fb.GaussianThompson(prior_sd=1.0)),
        (fb.Poisson([100, 150]), fb.GammaThompson((1, 1))),
        (fb.Gaussian(100), fb.GaussianThompson()),
        (fb.Gaussian(np.random.default_rng(0).normal(size=5000)), fb.GaussianThompson()),
        (NearAHundred(offset=-1), fb.GaussianThompson()),
        (fb.Poisson([0, 0]), fb.GammaThompson()),
    ],
)
def test_stated_and_fitting_priors_run(environment, policy):
    for same in policy, eval(repr(policy), vars(fb)), pickle.loads(pickle.dumps(policy)):
        assert study(environment, same, horizon=2).arms().pulls.sum() == pytest.approx(2)
