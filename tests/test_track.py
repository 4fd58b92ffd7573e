"""Step-size trajectories."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastbandit as fb
from fastbandit import reference

from . import oracles
from .helpers import assert_within


def test_classic_table():
    rewards = fb.Table([4.762884, 4.623668, 4.734825, 4.573823, 3.663734])
    trace = fb.track(rewards, fb.UnbiasedStep(1e-4), initial=10).trace()
    assert list(trace) == ["rule", "step", "q", "omega", "beta", "reward", "estimate"]
    np.testing.assert_allclose(trace.q, [10, 4.762884, 4.693273, 4.707125, 4.673794], atol=1e-6)
    np.testing.assert_allclose(trace.beta, [1, 0.500025, 0.333367, 0.250038, 0.200040], atol=1e-6)


@given(st.lists(st.floats(-1e3, 1e3), min_size=1, max_size=30), st.floats(1e-9, 1), st.floats(-1e3, 1e3))
def test_reference_agrees(rewards, alpha, initial):
    trace = fb.track(fb.Table(rewards), fb.UnbiasedStep(alpha), initial=initial, runs=1).trace()
    expected = list(reference.unbiased_steps(rewards, alpha, initial))
    np.testing.assert_allclose(trace[list(reference.Step._fields)], expected, atol=1e-9)


@pytest.mark.parametrize("drift", [0, 0.1])
@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("sample_average", fb.SampleAverage()),
        ("constant", fb.ConstantStep(0.1)),
        ("unbiased", fb.UnbiasedStep(0.1)),
    ],
)
def test_exact_moments(name, rule, drift):
    runs = 200_000
    curves = fb.track(fb.Gaussian(5, 2, drift), rule, initial=10, horizon=50, runs=runs, seed=1).curves()
    for step in 1, 2, 50:
        mean, variance, error = oracles.step_size_moments(name, step, 0.1, 10, 5, 2, drift)
        row = curves.iloc[step - 1]
        assert_within(row.estimate, mean, row.estimate_se)
        assert_within(row.bias, mean - 5, (error / runs) ** 0.5)
        assert_within(row.estimate_sd**2, variance, variance * (2 / runs) ** 0.5)
        assert_within(row.rmse**2, error, error * (2 / runs) ** 0.5)


def test_polynomial_step():
    trace = fb.track(fb.Table(np.ones(9)), fb.PolynomialStep(0.7)).trace()
    np.testing.assert_allclose(trace.beta, np.arange(1, 10) ** -0.7, rtol=1e-14)


def test_a_huge_first_estimate_leaves_no_trace():
    assert fb.track(fb.Table([1e-3]), fb.UnbiasedStep(0.1), initial=1e30).summary().estimate.item() == 1e-3


def test_variance_beside_a_huge_mean():
    row = fb.track(fb.Gaussian(1e9), fb.SampleAverage(), horizon=1, runs=100_000, seed=1).summary().iloc[0]
    assert_within(row.estimate_sd, 1, 200_000**-0.5)


def test_tables_agree():
    result = fb.track(fb.Gaussian(5), [fb.SampleAverage(), fb.ConstantStep(0.1)], horizon=20, runs=50, seed=1)
    assert result.summary().equals(result.curves().query("step == 20").reset_index(drop=True))
    assert list(result.summary()) == [
        "rule",
        "step",
        "estimate",
        "estimate_se",
        "estimate_sd",
        "bias",
        "rmse",
    ]
    last = result.trace(33).query("step == 20")
    assert last.estimate.tolist() == result.runs().query("run == 33").estimate.tolist()
    assert last.reward.nunique() == 1


@pytest.mark.parametrize("horizon", [1, 31, 32, 33, 70])
def test_normals_in_bulk_are_those_drawn_singly(horizon):
    """One arm's come in bulk, and those of two do not."""
    one, two = (
        fb.simulate(fb.Gaussian([0] * arms), fb.Uniform(), horizon=horizon, runs=40, seed=1).trace(35)
        for arms in (1, 2)
    )
    assert one.reward.equals(two.reward)
