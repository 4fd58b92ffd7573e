"""Quantiles and bounds against SciPy, and the policies that forget against their rules."""

import itertools

import numpy as np
import pytest
from scipy import special, stats

import fastbandit as fb

from . import plain_baselines
from .helpers import assert_same_mean
from .test_policies import INDICES, kl

CHANCES = [1e-9, 1e-3, 0.2, 0.5, 0.9, 1 - 1e-6]
SHAPES = [0.5, 1, 2.5, 40, 1000]
FRACTIONS = fb.Table(np.random.default_rng(0).beta(1, [3, 2, 2], (400, 3)))


def test_quantiles_are_scipys():
    for p, a, b in itertools.product(CHANCES, SHAPES, SHAPES):
        assert fb.beta_quantile(p, a, b) == pytest.approx(special.betaincinv(a, b, p), rel=1e-9)
    for p in [1e-300, *CHANCES]:
        assert fb.normal_quantile(p) == pytest.approx(special.ndtri(p), rel=1e-13, abs=1e-15)
    assert [fb.beta_quantile(p, 2, 3) for p in (0, 1)] == [0, 1]
    assert [fb.normal_quantile(p) for p in (0, 1)] == [-np.inf, np.inf]


def test_kl_bounds_solve_their_equation():
    for mean, level in itertools.product([0, 1e-6, 0.3, 0.9, 1], [1e-6, 0.01, 1]):
        low, high = fb.kl_lower(mean, level), fb.kl_upper(mean, level)
        assert 0 <= low <= mean <= high <= 1
        assert mean == 1 or kl(mean, high) == pytest.approx(level, rel=1e-6)
        assert low < 1e-9 or kl(mean, low) == pytest.approx(level, rel=1e-6)


@pytest.mark.parametrize(
    "call", [(fb.kl, 2, 0.5), (fb.kl_upper, 0.5, -1), (fb.beta_quantile, 0.5, 0, 1), (fb.normal_quantile, 2)]
)
def test_arguments_outside_their_range_are_refused(call):
    function, *arguments = call
    with pytest.raises(ValueError, match="needs"):
        function(*arguments)


def bounds(state, random):
    state.p = random.uniform()
    state.beta = fb.beta_quantile(state.p, 3, 40 * state.p)
    state.normal = fb.normal_quantile(state.p)
    state.upper = fb.kl_upper(state.p, 0.1)


def test_they_are_callable_from_compiled_code():
    runs = fb.evolve(
        bounds, dict.fromkeys(["p", "beta", "normal", "upper"], 0), horizon=1, runs=200, seed=1
    ).runs()
    np.testing.assert_allclose(runs.beta, stats.beta.ppf(runs.p, 3, 40 * runs.p), rtol=1e-9)
    np.testing.assert_allclose(runs.normal, stats.norm.ppf(runs.p), rtol=1e-12)
    np.testing.assert_allclose(runs.upper, [fb.kl_upper(p, 0.1) for p in runs.p], rtol=1e-12)


@pytest.mark.parametrize("policy", [fb.UCB, fb.KLUCB])
@pytest.mark.parametrize(
    "environment", [fb.Bernoulli([0.1, 0.95, 0.5]), FRACTIONS], ids=["binary", "fractional"]
)
def test_an_index_comes_from_the_window_alone(policy, environment):
    trace = fb.simulate(environment, policy(window=12), horizon=400, runs=1, seed=1).trace()
    for step, arm in zip(trace.step, trace.arm, strict=True):
        recent = trace[max(step - 13, 0) : step - 1]
        n = np.bincount(recent.arm, minlength=3)
        if n.all():
            index = INDICES[policy()](np.bincount(recent.arm, recent.reward) / n, n, min(step, 12), None)
            assert index[arm] >= index.max() - 1e-9
        else:
            assert n[arm] == 0


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fb.Thompson(discount=0.9, window=5), "window or discount"),
        (lambda: fb.UCB(step=fb.ConstantStep(0.1), window=5), "window or step"),
        (lambda: fb.KLUCB(window=2), "at least the number of arms"),
        (lambda: fb.Thompson(window=0), "window"),
    ],
)
def test_windows_that_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        fb.simulate(FRACTIONS, make())


def test_the_hull_finds_the_changes_that_a_full_scan_does():
    before, after = [0.9, 0.2, 0.1], [0.1, 0.2, 0.6]
    theirs = plain_baselines.glr_klucb_on_schedule(
        np.random.default_rng(1), np.repeat([before, after, before], 400, 0), 2000
    )
    swaps = fb.Bernoulli.schedule({1: before, 401: after, 801: before})
    ours = fb.simulate(swaps, fb.GLRKLUCB(), horizon=1200, runs=8000, seed=1).runs().regret
    assert_same_mean(ours, theirs)
    assert_same_mean(ours**2, theirs**2)
