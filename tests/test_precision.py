"""Stopping at a precision, and never claiming one that the runs cannot support."""

import numpy as np
import pytest

import fastbandit as fb
from fastbandit.studies.precision import relative_error

from . import released
from .helpers import assert_same_tables
from .test_saving import study


def test_precision():
    result = study(runs=None, precision=0.01)
    summary = result.summary()
    assert result.precise
    assert 0.008 < (1.96 * summary.regret_se / summary.regret).max() <= 0.01
    assert_same_tables(result, study(runs=summary.runs[0]))
    capped = study(runs=1500, precision=1e-4)
    assert (capped.precise, capped.summary().runs[0], "NOT reached" in repr(capped)) == (False, 1500, True)
    assert study(runs=5).precise is None


def test_precision_of_rmse():
    """For a normal error, the half-width is 1.96/√(2·runs) of the rmse."""
    result = fb.track(fb.Gaussian(0), fb.SampleAverage(), horizon=5000, precision=0.02, seed=1)
    assert result.summary().rmse.item() == pytest.approx(5000**-0.5, rel=0.04)
    assert len(result.runs()) == pytest.approx(4802, rel=0.3)


@pytest.mark.parametrize("seed", range(4))
def test_a_rare_costly_run_is_waited_for(seed):
    """One run in 2,725 commits to the wrong arm, by the two binomials. The first 1,000 may have none."""
    truth = 18 + 0.000367018 * 0.3 * (3000 - 120)
    result = fb.simulate(
        fb.Bernoulli([0.3, 0.6]), fb.ExploreThenCommit(60), horizon=3000, precision=0.01, seed=seed
    )
    assert result.precise
    assert result.summary().regret.item() == pytest.approx(truth, rel=0.012)


@pytest.mark.parametrize(
    ("environment", "policy"),
    [
        (fb.Bernoulli([0.3, 0.6]), fb.ExploreThenCommit(300)),
        (fb.Gaussian([10.8, 20.6, 30.5, 40.2]), fb.UCB()),  # whose runs differ by rounding
        (fb.Bernoulli([0, 1]), fb.EpsilonGreedy(1e-12, initial=[0, 1])),  # whose regret is always 0, so far
    ],
)
def test_runs_that_do_not_differ_show_nothing(environment, policy):
    result = fb.simulate(environment, policy, horizon=1000, runs=3000, precision=0.01, seed=1)
    assert (result.precise, len(result.runs())) == (False, 3000)
    assert "too few of them differ" in repr(result)


class Alternating(fb.Policy):
    def choose(self, step):
        return step % 2

    def learn(self, arm, reward):
        pass


@pytest.mark.parametrize(
    ("environment", "policy"),
    [
        (fb.Bernoulli([0.5, 0.5]), fb.Uniform()),
        (fb.Bernoulli.random(1), fb.Uniform()),
        (fb.Bernoulli([0, 1]), fb.ExploreThenCommit(2)),
        (fb.Gaussian([0.1, 0.7], sd=0), fb.UCB()),
        (fb.Table([[0, 1]] * 9), Alternating()),
    ],
)
def test_unless_they_cannot(environment, policy, tmp_path):
    fb.simulate(environment, policy, horizon=9, precision=1e-9).save(tmp_path / "r")
    result = fb.load(tmp_path / "r")
    assert (result.precise, len(result.runs())) == (True, 1000)


def test_certainty_in_trajectories_and_users_code():
    assert fb.track(fb.Table([1, 2]), fb.SampleAverage(), precision=0.01).precise
    loyal = fb.simulate(fb.Bernoulli([0, 1]), released.Loyal(1), horizon=9, runs=2000, precision=0.01)
    assert not loyal.precise  # its code draws


def test_a_mean_that_hangs_on_a_handful_has_a_wide_interval():
    regrets = np.random.default_rng(0).normal(50, 0.1, 10_000)
    assert relative_error(regrets, False) == pytest.approx(1.96 * 0.1 / 100 / 50, rel=0.03)
    regrets[7] += 5000  # one such run could as well be five, and each adds 1%
    assert relative_error(regrets, False) > 0.04
