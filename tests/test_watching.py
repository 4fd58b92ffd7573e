"""Watched state, single runs' paths, and the means that runs drew."""

import numpy as np
import pandas as pd
import pytest

import fastbandit as fb
from fastbandit.cli import main

from .helpers import ADS, assert_same_tables, assert_within

NAMED = fb.Bernoulli({"red": 0.2, "green": 0.5, "blue": 0.4})


class InTurn(fb.Policy):
    totals = fb.PerArm(float)
    last = fb.PerRun(int)
    hidden = fb.Array(float, (2, 2))

    def choose(self, step):
        return (step - 1) // 2 % self.arms

    def learn(self, arm, reward):
        self.totals[arm] += reward
        self.last = arm


def test_state_is_read_after_each_recorded_step():
    table = fb.Table(np.arange(21.0).reshape(7, 3), labels=["a", "b", "c"])
    result = fb.simulate(
        table, {"p": InTurn()}, record=[1, 6], runs=5, watch=["totals", "last", "switches", "pulls"]
    )
    watched = result.watched()
    assert list(watched) == ["policy", "step", "variable", "arm", "value", "value_se"]
    assert watched.step.tolist() == [1] * 8 + [6] * 8
    assert watched.variable.tolist() == (["totals"] * 3 + ["last", "switches"] + ["pulls"] * 3) * 2
    assert watched.arm.fillna("-").tolist() == list("abc--abc") * 2
    assert watched.value.tolist() == [0, 0, 0, 0, 0, 1, 0, 0, 3, 17, 31, 2, 2, 2, 2, 2]
    assert not watched.value_se.any()


def test_means_and_errors_are_exact():
    result = fb.simulate(NAMED, fb.Uniform(), horizon=30, runs=20_000, seed=1, watch=["switches", "pulls"])
    rows = result.watched().query("step == 30")
    switches, pulls = rows.iloc[0], rows.iloc[1:]
    assert_within(switches.value, 29 * 2 / 3, switches.value_se)
    assert switches.value_se == pytest.approx((29 * 2 / 9 / 20_000) ** 0.5, rel=0.02)
    assert (
        pulls[["value", "value_se"]].values.tolist() == result.arms()[["pulls", "pulls_se"]].values.tolist()
    )


def test_watching_changes_no_run_and_covers_the_policies_that_have_the_name():
    policies = {"own": InTurn(), "late": fb.Batched(InTurn(), 4), "screened": fb.Thompson()}
    options = {"horizon": 3000, "runs": 40, "seed": 1, "record": [3, 3000]}
    result = fb.simulate(ADS, policies, watch=["last", "pulls"], **options)
    assert_same_tables(result, fb.simulate(ADS, policies, **options))
    last = result.watched().query("variable == 'last' and step == 3")
    assert dict(zip(last.policy, last.value, strict=True)) == {"own": 1, "late": 0}
    assert set(fb.simulate(ADS, policies, watch="last", **options).watched().policy) == {"own", "late"}


def test_a_policys_own_state_comes_first_and_inner_state_has_dots():
    class Own(InTurn):
        pulls = fb.PerRun(float, 7)

    assert fb.simulate(NAMED, Own(), horizon=1, watch=["pulls"]).watched().value.tolist() == [7]
    frozen = fb.Batched(fb.Thompson(), 1000)
    result = fb.simulate(
        NAMED, frozen, horizon=1000, runs=8, record=[1000], watch=["posterior.a", "posterior.b"]
    )
    assert result.watched().value.sum() == pytest.approx(1000 + 6)


def test_a_watched_study_steps_saves_and_extends(tmp_path):
    options = {"horizon": 100_000, "seed": 1, "watch": ["switches", "pulls"], "record": [10, 100_000]}
    fb.simulate(NAMED, fb.Thompson(), runs=3, **options).save(tmp_path / "r.npz")
    extended = fb.load(tmp_path / "r.npz").extend(37)
    assert extended.method == "step"
    pd.testing.assert_frame_equal(
        extended.watched(), fb.simulate(NAMED, fb.Thompson(), runs=40, **options).watched()
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"watch": ["total"]}, "'total' to watch.*'totals'"),
        ({"watch": ["hidden"]}, "PerRun or PerArm"),
        ({"watch": ["random.a"]}, "no policy has"),
        ({"watch": [3]}, "list of names"),
        ({"watch": ["pulls"], "method": "leap"}, "cannot watch"),
        ({}, "watched nothing"),
    ],
)
def test_refusals(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fb.simulate(NAMED, InTurn(), horizon=5, **options).watched()


@pytest.mark.parametrize("method", ["step", "leap"])
def test_paths_are_the_first_runs(method):
    result = fb.simulate(NAMED, fb.Thompson(), horizon=200, runs=60, seed=1, record=[7, 200], method=method)
    paths = result.paths()
    assert list(paths) == ["policy", "run", "step", "regret"]
    assert paths.query("step == 200").regret.tolist() == result.runs().regret[:50].tolist()
    np.testing.assert_allclose(result.paths(10**6).groupby("step").regret.mean(), result.curves().regret)


class Drawing(fb.Environment):
    arms = 2

    rates = fb.PerArm(float)

    def start(self):
        for arm in range(self.arms):
            self.rates[arm] = self.random.uniform(0, self.horizon)

    def mean(self, arm, step):
        return self.rates[arm]

    def pull(self, arm, step):
        return self.rates[arm]


@pytest.mark.parametrize(
    "environment",
    [fb.Bernoulli.random(3), fb.Gaussian.random(4), Drawing(), NAMED, fb.Log({"a": [0, 1, 1], "b": [0.5]})],
    ids=repr,
)
def test_instances_are_the_means_behind_each_runs_regret(environment):
    result = fb.simulate(environment, fb.Uniform(), horizon=20, runs=70, seed=1)
    instances = result.instances()
    assert list(instances) == ["run", "arm", "mean"]
    gaps = instances.groupby("run")["mean"].transform("max") - instances["mean"]
    regret = (gaps * result.arms(per_run=True).pulls).groupby(instances.run).sum()
    np.testing.assert_allclose(regret, result.runs().regret)


def test_instances_have_a_row_for_each_environment_and_not_each_policy():
    swap = fb.Bernoulli.schedule({1: [0.1, 0.9], 3: [0.8, 0.2]})
    result = fb.simulate(
        {"swap": swap, "table": fb.Table([[0, 1]] * 5)}, [fb.UCB(), fb.Uniform()], horizon=5, runs=1
    )
    rows = [["swap", 0, 0, 0.1], ["swap", 0, 1, 0.9], ["table", 0, 0, 0], ["table", 0, 1, 1]]
    assert result.instances().values.tolist() == rows


def test_the_command_watches(tmp_path, capsys):
    study = ["run", "--means=0,1", "--policy=uniform", "--horizon=2", "--runs=9", "--format=csv"]
    main([*study, "--watch=switches", "--show=watched", f"--out={tmp_path}"])
    printed = capsys.readouterr().out
    assert printed.splitlines()[:2] == [
        "policy,step,variable,arm,value,value_se",
        "Uniform(),1,switches,,0.0,0.0",
    ]
    assert (tmp_path / "watched.csv").read_text() == printed
    with pytest.raises(SystemExit):
        main([*study, "--show=watched"])
    assert "needs --watch" in capsys.readouterr().err
