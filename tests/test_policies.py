"""What every policy must do, and each one against its rule."""

import pickle

import numpy as np
import pytest
from scipy import optimize, special, stats

import fastbandit as fb
from fastbandit.policies import POLICIES

from . import oracles
from .helpers import ADS, assert_frequencies, assert_same_mean, assert_summary, assert_within
from .pairs import PAIRS, name_of

each_pair = pytest.mark.parametrize("pair", PAIRS, ids=name_of)
TESTBED = fb.Gaussian.random(10)


def test_every_policy_has_a_pair():
    """Those that see contexts have theirs in test_contexts.py, and those that stop in test_identify.py."""
    blind = {
        cls
        for cls in POLICIES.values()
        if not issubclass(cls, fb.ContextualPolicy) and not hasattr(cls, "stops")
    }
    assert {type(pair.policy) for pair in PAIRS} == blind
    assert all(getattr(fb, cls.__name__) is cls and ">>>" in cls.__doc__ for cls in POLICIES.values())


@each_pair
def test_is_an_immutable_value(pair):
    for value in pair.policy, pair.environment:
        assert eval(repr(value), vars(fb)) == value == pickle.loads(pickle.dumps(value))
        assert hash(value) == hash(pickle.loads(pickle.dumps(value)))
        with pytest.raises(AttributeError):
            value.anything = 1


@each_pair
def test_agrees_with_its_plain_loop(pair):
    theirs = pair.loop(np.random.default_rng(1), pair.environment.means.copy(), 300, 2500)
    ours = fb.simulate(pair.environment, pair.policy, horizon=300, runs=10_000, seed=1).runs().regret
    assert_same_mean(ours, theirs)
    assert_same_mean(ours**2, theirs**2)


@each_pair
def test_a_run_does_not_depend_on_its_neighbours(pair):
    """A trace starts its block at its own run, so it has other neighbours and another lane."""
    result = fb.simulate(pair.environment, pair.policy, horizon=400, runs=64, seed=1)
    for run in 3, 21, 47:
        last, expected = result.trace(run), result.runs().iloc[run]
        assert (last.regret.iloc[-1], last.reward.cumsum().iloc[-1]) == (
            expected.regret,
            expected.total_reward,
        )


@each_pair
def test_one_arm_and_equal_arms(pair):
    family = type(pair.environment)
    assert fb.simulate(family(0.5), pair.policy, horizon=30, runs=20, seed=1).arms().pulls.item() == 30
    result = fb.simulate(family([0.5] * 5), pair.policy, horizon=130, runs=4000, seed=1)
    assert result.summary()[["regret", "optimal"]].to_numpy().tolist() == [[0, 1]]
    assert_within(result.arms().pulls, 26, result.arms().pulls_se)


def kl(p, q):
    return special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q)


def klucb(mean, n, step, horizon):
    def root(mean, n):
        over = lambda q: n * kl(mean, q) - np.log(step)  # noqa: E731
        return optimize.brentq(over, mean, 1 - 1e-15, xtol=1e-14) if over(1 - 1e-15) > 0 > over(mean) else 1

    return np.array(list(map(root, mean, n)))


INDICES = {
    fb.UCB(): lambda mean, n, step, horizon: mean + np.sqrt(2 * np.log(step) / n),
    fb.MOSS(): lambda mean, n, step, horizon: mean + np.sqrt(np.maximum(np.log(horizon / len(n) / n), 0) / n),
    fb.IMED(): lambda mean, n, step, horizon: -(n * kl(mean, mean.max()) + np.log(n)),
    fb.KLUCB(): klucb,
}


@pytest.mark.parametrize("policy", INDICES, ids=repr)
@pytest.mark.parametrize(
    "environment",
    [
        ADS,
        fb.Bernoulli([0, 0.999, 0.98, 1e-3]),
        fb.Table(np.random.default_rng(0).beta(1, [3, 2, 2], (600, 3))),
    ],
    ids=["ads", "extreme", "fractional"],
)
def test_pulls_unpulled_arms_and_then_the_largest_index(policy, environment):
    trace, arms = fb.simulate(environment, policy, horizon=600, runs=1, seed=1).trace(), environment.arms
    assert sorted(trace.arm[:arms]) == list(range(arms))
    n, total = np.zeros((2, arms))
    for step, arm, reward in trace[["step", "arm", "reward"]].itertuples(index=False):
        if step > arms:
            index = INDICES[policy](total / n, n, step, 600)
            assert index[arm] >= index.max() - 1e-9
        n[arm], total[arm] = n[arm] + 1, total[arm] + reward


def test_ucb_indices_are_fresh():
    """After 0 of 1 and 90 of 99, the indices at step 101 are 3.038 and 1.214."""
    index = INDICES[fb.UCB()](np.array([0, 90 / 99]), np.array([1, 99]), 101, None)
    np.testing.assert_allclose(index, [3.038, 1.214], atol=1e-3)
    # An index that grew only when its arm was pulled would never come back to the first arm.
    assert fb.simulate(fb.Table([[0, 0.91]] * 101), fb.UCB(), runs=1).arms().pulls[0] > 3


def test_ties_break_uniformly():
    result = fb.simulate(fb.Bernoulli([0.5] * 5), fb.EpsilonGreedy(0), horizon=1, runs=50_000, seed=1)
    assert_frequencies(result.arms().pulls * 50_000, [0.2] * 5)


def test_rounding_does_not_settle_ties():
    """Each arm wins 6 of 20, in orders whose running averages round differently."""
    first, second = [1] * 6 + [0] * 14, [0, 0, 1] * 6 + [0, 0]
    table = fb.Table([*np.repeat(np.transpose([first, second]), 2, axis=0), [0, 0]])
    result = fb.simulate(table, fb.ExploreThenCommit(20), runs=20_000, seed=1)
    assert_frequencies((result.arms().pulls - 20) * 20_000, [0.5, 0.5])

    class Replayed(fb.EpsilonGreedy, lanes=True):
        def choose(self, step):
            greedy = self.leader.among(self.estimates.values, self.random)
            return fb.lanes.where(step <= 40, (step - 1) % 2, greedy)

    result = fb.simulate(table, Replayed(0), runs=20_000, seed=1)
    assert_frequencies((result.arms().pulls - 20) * 20_000, [0.5, 0.5])


def test_softmax_does_not_overflow():
    class Preferring(fb.Gradient):
        def _prepare(self, setting):
            return {"preferences": [1000, 999]}

    result = fb.simulate(fb.Gaussian([0, 0]), Preferring(), horizon=1, runs=200_000, seed=1)
    assert_frequencies(result.arms().pulls * 200_000, [0.731059, 0.268941])


def test_exp3_survives_a_million_steps_and_comes_back():
    swapped = fb.Bernoulli.schedule({1: [1, 0], 300_001: [0, 1]})
    result = fb.simulate(swapped, fb.Exp3(), horizon=10**6, runs=16, seed=1, record=[300_000, 900_000, 10**6])
    curves = result.curves()
    assert_within(curves.optimal[2], 0.95, curves.optimal_se[2])
    assert np.isfinite(curves.drop(columns="policy")).all(axis=None)


@pytest.mark.parametrize(
    "prior",
    [
        [(1, 1), (2, 3), (3, 1)],
        [(0.3, 0.5), (0.05, 2), (9, 0.7), (1, 1)],
        [(60, 240), (20, 180), (4, 60), (300, 700)],
        [(200, 800), (30, 190), (1, 50), (1600, 4000)],  # plain draws would take ten million tries
    ],
)
def test_top_two_has_russos_law(prior):
    """With α the chance of being best, the challenger is j with probability α_j Σ_{i≠j} α_i/(1 − α_i)."""
    best = (
        np.ravel(oracles.thompson_allocation(prior, [0] * len(prior)))
        if np.max(prior) < 10
        else by_quadrature(prior)
    )
    odds = np.array([best[i] / np.delete(best, i).sum() for i in range(len(best))])
    expected = [best[j] * np.delete(odds, j).sum() for j in range(len(best))]
    policy = fb.TopTwoThompson(prior, leader_share=0)
    result = fb.simulate(fb.Bernoulli([0.5] * len(prior)), policy, horizon=1, runs=200_000, seed=1)
    assert_frequencies(result.arms().pulls * 200_000, expected)


def by_quadrature(prior):
    x, (a, b) = (np.arange(20_000)[:, None] + 0.5) / 20_000, np.transpose(prior)
    below = stats.beta.cdf(x, a, b)
    others = np.transpose([np.delete(below, i, axis=1).prod(axis=1) for i in range(len(prior))])
    return (stats.beta.pdf(x, a, b) * others).sum(axis=0) / 20_000


@pytest.mark.parametrize(
    ("environment", "policy", "horizon", "regret", "error"),
    [  # from plain float64 simulations
        (TESTBED, fb.EpsilonGreedy(0.1), 1000, 234.506, 0.715),
        (TESTBED, fb.EpsilonGreedy(0.1, fb.ConstantStep(0.1)), 1000, 288.809, 1.11),
        (TESTBED, fb.EpsilonGreedy(0.1, fb.UnbiasedStep(0.1)), 1000, 225.676, 0.537),
        (TESTBED, fb.EpsilonGreedy(0, fb.ConstantStep(0.1), initial=5), 1000, 241.974, 0.214),
        (fb.Gaussian.random(10, center=4), fb.Gradient(baseline=False), 1000, 461.149, 2.87),
        # read from the plots of Garivier and Cappé (2011) and Lattimore (2016)
        (fb.Bernoulli([0.9, 0.8]), fb.KLUCB(), 1106, 7.94, 0.06),
        (fb.Gaussian([0, -0.4]), fb.UCB(), 1000, 20.86, 0.1),
    ],
    ids=repr,
)
def test_known_regret(environment, policy, horizon, regret, error):
    assert_summary(
        fb.simulate(environment, policy, horizon=horizon, runs=20_000, seed=1), "regret", regret, error
    )


def test_gaussian_thompson_tells_close_arms_apart_far_from_zero():
    policy = fb.GaussianThompson(prior_mean=1e6, noise_sd=1e-3)
    result = fb.simulate(fb.Gaussian([1e6, 1e6 + 0.01], 1e-3), policy, horizon=200, seed=1)
    assert result.summary().optimal.item() > 0.98


@pytest.mark.parametrize(
    ("environment", "policy", "message"),
    [
        (
            fb.Table({"a": [0, 1], "b": [1, 2]}),
            fb.Thompson(),
            "holds 2 in row 2, column 'b'; GaussianThompson",
        ),
        (TESTBED, fb.Thompson(), "Gaussian.*GaussianThompson"),
        (fb.Poisson([1, 2]), fb.KLUCB(), "from 0 to 1.*UCB"),
        (TESTBED, fb.GammaThompson(), "from 0 to inf"),
        (ADS, fb.GammaThompson(), "family="),
        (ADS, fb.Thompson([(1, 1), (2, 2)]), "prior is given for 2 arms, but there are 10"),
        (ADS, fb.EpsilonGreedy(initial=[1, 2]), "initial is given for 2 arms"),
    ],
)
def test_refuses_what_it_cannot_play(environment, policy, message):
    with pytest.raises(ValueError, match=message):
        fb.simulate(environment, [fb.Uniform(), policy], horizon=2, runs=10**7)
