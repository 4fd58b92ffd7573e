"""Trials that stop."""

import dataclasses

import numpy as np
import pytest
from scipy import stats

import fastbandit as fb
from fastbandit.stages import spread

from .helpers import assert_same_tables, assert_summary, assert_within

ADAPTR = fb.Design(
    looks=range(300, 2001, 100),
    lag=100,
    floor=0.2,
    superiority=0.9814318,
    inferiority=0.0185682,
    equivalence=(0.05, 0.9),
    higher_is_better=False,
)
RATES = fb.Bernoulli({"A": 0.25, "B": 0.2, "C": 0.3})
NEVER = {"superiority": 1, "inferiority": 0}


@pytest.fixture(scope="module")
def result():
    return fb.trial(RATES, ADAPTR, runs=20_000, seed=1)


def test_known_design(result):
    """From 100,000 runs of a plain float64 simulation, and 1,000 in the README of the R package adaptr."""
    assert_summary(result, "sample_size", 1227.1, 1.7)
    assert_summary(result, "superiority", 0.7126, 0.0014)
    assert_summary(result, "equivalence", 0.146, 0.011)


def test_tables(result):
    measures = [
        "sample_size",
        "superiority",
        "equivalence",
        "futility",
        "inconclusive",
        "false_positive",
        "power",
        "wrong_winner",
        "regret",
        "total_reward",
    ]
    summary, runs, arms = result.summary().iloc[0], result.runs(), result.arms()
    assert list(summary.index) == [
        "design",
        "runs",
        *(name + end for name in measures for end in ("", "_se")),
    ]
    assert list(arms) == [
        "design",
        "arm",
        "pulls",
        "selected",
        "superior",
        "superior_se",
        "bias",
        "bias_se",
        "rmse",
        "coverage",
    ]
    assert summary[measures].tolist() == pytest.approx(runs[measures].mean().tolist())
    assert (runs[["superiority", "equivalence", "inconclusive"]].sum(axis=1) == 1).all()
    assert runs.wrong_winner.equals(runs.winner.isin(["A", "C"]))
    assert set(runs.sample_size) == set(range(400, 2001, 100))
    assert arms.pulls @ [0.05, 0, 0.1] == pytest.approx(summary.regret)
    assert arms.selected.sum() == pytest.approx(summary.superiority) == result.curves().superiority.iloc[-1]
    assert runs.power.equals(runs.winner == "B")
    assert runs.false_positive.equals(runs.wrong_winner)
    assert arms.superior.equals(arms.selected)


def test_saving_threads_and_extending(tmp_path):
    scenarios, designs = {"null": fb.Bernoulli([0.25] * 3), "real": RATES}, [ADAPTR, fb.Design([50, 90])]
    fb.trial(scenarios, designs, runs=300, seed=1, threads=1).save(tmp_path / "t.npz")
    assert_same_tables(
        fb.load(tmp_path / "t.npz").extend(200), fb.trial(scenarios, designs, runs=500, seed=1)
    )


def test_one_look_is_exact():
    n = np.arange(41)
    arms = fb.trial(fb.Bernoulli([0.3, 0.5]), fb.Design([40], **NEVER), runs=100_000, seed=1).arms().iloc[0]
    chance = stats.binom.pmf(n, 40, 0.5)[:, None] * stats.binom.pmf(n, n[:, None], 0.3)
    error = (n + 1) / (n[:, None] + 2) - 0.3
    covered = abs(stats.beta.cdf(0.3, n + 1, np.maximum(n[:, None] - n, 0) + 1) - 0.5) <= 0.475
    for got, values in (arms.bias, error), (arms.rmse**2, error**2), (arms.coverage, covered):
        mean = (chance * values).sum()
        assert_within(got, mean, ((chance * (values - mean) ** 2).sum() / 100_000) ** 0.5)


@pytest.mark.parametrize(
    ("options", "pulls"),
    [  # the second arm is certainly the best after the first look, at 300
        ({}, [100, 800, 100]),
        ({"lag": 150}, [150, 700, 150]),
        ({"lag": 10**6}, [1000 / 3] * 3),
        ({"floor": 0.1}, [170, 660, 170]),
        ({"allocation": "equal"}, [1000 / 3] * 3),
        ({"softening": 0}, [1000 / 3] * 3),
        ({"burn_in": 400}, [1000 / 3] * 3),
        ({"control": 0, "control_share": 0.5, "floor": 0.1}, [500, 355, 145]),
    ],
)
def test_allocation(options, pulls):
    design = fb.Design([300, 400, 420, 1000], **NEVER, **options)
    np.testing.assert_allclose(fb.trial(fb.Bernoulli([0, 1, 0]), design, seed=1).arms().pulls, pulls, atol=2)


def test_burn_in_is_for_each_arm():
    """The first look has 300 outcomes, about 290 of them on the control."""
    design = fb.Design([300, 3300], **NEVER, burn_in=100, control=0, control_share=0.96)
    np.testing.assert_allclose(fb.trial(fb.Bernoulli([0, 1, 0]), design, seed=1).arms().pulls[1:], 66, atol=1)


@pytest.mark.parametrize(
    ("weights", "shares"),
    [
        ([1, 1e-300, 1e-300], [0.8, 0.1, 0.1]),
        ([0.6, 0.4, 1e-300], [0.54, 0.36, 0.1]),
        ([0.89, 0.105, 0.005, 0], [0.8, 0.1, 0.1, 0]),
    ],
)
def test_floor(weights, shares):
    spread.py_func(weights, 1, 0.1)
    assert weights == pytest.approx(shares)


def test_dropped_arms_and_equivalence():
    design = fb.Design(
        [300, 10**6, 10**7], superiority=1, inferiority=1e-6, equivalence=(0.01, 0.9), allocation="equal"
    )
    result = fb.trial(fb.Bernoulli([0.9, 0.05, 0.9]), design, runs=200, seed=1)
    assert result.arms().pulls[1] == pytest.approx(100, abs=3)
    assert result.summary()[["equivalence", "sample_size"]].to_numpy().tolist() == [[1, 10**6]]


@pytest.mark.parametrize(
    ("environment", "options", "message"),
    [
        (RATES, {"inferiority": 0.4}, "could drop every arm"),
        (RATES, {"floor": 0.4}, "floor=0.4"),
        (RATES, {"looks": [200, 100]}, "must increase"),
        (RATES, {"control": "Z", "control_share": 0.5}, "'Z' is not among"),
        (RATES, {"control_share": 0.5}, "control_share needs a control"),
        (RATES, {"futility": (0, 0.9)}, "futility needs a control"),
        (RATES, {"stop": "all"}, "stop needs a control"),
        (RATES, {"control": "A", "floor": 0.34}, "floor=0.34 for 2 arms"),
        (RATES, {"control": "A", "superiority": 0.9, "inferiority": 0.95}, "must not be over"),
        (RATES, {"superiority": [0.99, 0.9]}, "one for each of the 1 look"),
        (RATES, {"control": "A", "futility": (-0.1, 0.9)}, "the margin of futility"),
        (RATES, {"equivalence": 0.05}, "margin"),
        (RATES, {"equivalence": (5, 0.9)}, "under 1"),
        (fb.Poisson([1, 2]), {}, "binary or normal outcomes.*Poisson"),
        (fb.Log({"a": [0, 2], "b": [1]}), {}, "binary or normal outcomes"),
        (fb.Gaussian([0, 1]), {"prior": (2, 2)}, "prior is for binary"),
        (fb.Gaussian([0, 1], drift=0.1), {}, "drift"),
        (fb.Gaussian([0, 1], sd=[1, 0]), {}, "every sd"),
        (fb.Bernoulli.schedule({1: [0, 0], 10**8: [1, 1]}, ramp=True), {"looks": [10**7]}, "on a ramp"),
        (fb.Bernoulli(0.5), {}, "at least 2"),
    ],
)
def test_refused(environment, options, message):
    with pytest.raises(ValueError, match=message):
        fb.trial(environment, fb.Design(**{"looks": [100]} | options))


def test_a_grid_keeps_looks_whole():
    designs = fb.grid(fb.Design, looks=[100, 200], equivalence=(0.1, 0.9), floor=[0, 0.2])
    assert list(designs.values()) == [
        fb.Design([100, 200], equivalence=(0.1, 0.9), floor=x) for x in (0, 0.2)
    ]


def test_raising_superiority_alone_lowers_false_positives():
    design = fb.Design(looks=range(200, 2001, 200), allocation="equal", superiority=0.999)
    assert (design.inferiority, repr(design).count("inferiority")) == (0.001, 0)
    assert dataclasses.replace(design, superiority=0.9).inferiority == 0.01
    stated = dataclasses.replace(design, inferiority=0.01)
    assert eval(repr(stated), vars(fb)).inferiority == 0.01
    rates = fb.trial(fb.Bernoulli([0.2, 0.2]), [design, stated], runs=10_000, seed=1).summary().superiority
    assert rates[0] < 0.02 < 0.06 < rates[1]
