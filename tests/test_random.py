"""The generator bit for bit, and each sampler against its distribution."""

import hashlib

import numpy as np
import pytest
from scipy import special, stats

import fastbandit as fb
from fastbandit.engine.process import Process
from fastbandit.parts import Setting, Total
from fastbandit.posteriors import Betas
from fastbandit.random import poisson
from fastbandit.studies.playing import play_alone

from .helpers import FALSE_ALARM, assert_distribution, assert_frequencies, assert_within

RUNS = 1_000_000


def python_words(seed, path, run):
    def split_mix(x):
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
        return x ^ x >> 31

    def rotate(x, bits):
        return (x << bits | x >> 32 - bits) % 2**32

    digest = hashlib.sha256(f"{seed:x} {path}".encode()).digest()
    keys = (int.from_bytes(digest[i : i + 8], "little") for i in (0, 8))
    low, high = (split_mix((key + run * 0x9E3779B97F4A7C15) % 2**64) for key in keys)
    s = [low % 2**32, low >> 32, high % 2**32, high >> 32]
    while True:  # as in Blackman and Vigna's paper
        yield (rotate((s[0] + s[3]) % 2**32, 7) + s[0]) % 2**32
        t = (s[1] << 9) % 2**32
        s[2] ^= s[0]
        s[3] ^= s[1]
        s[1] ^= s[2]
        s[0] ^= s[3]
        s[2] ^= t
        s[3] = rotate(s[3], 11)


def word(state, random):
    state.x = random.word()


@pytest.mark.parametrize(("seed", "run"), [(0, 0), (7, 17), (2**200, 999)])
def test_generator_bit_for_bit(seed, run):
    expected = python_words(seed, ".state.random", run)
    assert fb.evolve(word, {"x": 0}, horizon=50, seed=seed).trace(run).x.tolist() == [
        next(expected) for _ in range(50)
    ]


KINDS = ("uniform", "integer", "bernoulli", "normal", "exponential", "poisson", "gamma", "beta")


def draw(state, random):
    state.previous = state.x
    if state.kind == 0:
        state.x = random.uniform(state.a, state.b)
    elif state.kind == 1:
        state.x = random.integer(int(state.a))
    elif state.kind == 2:
        state.x = random.bernoulli(state.a)
    elif state.kind == 3:
        state.x = random.normal(state.a, state.b)
    elif state.kind == 4:
        state.x = random.exponential(state.a)
    elif state.kind == 5:
        state.x = random.poisson(state.a)
    elif state.kind == 6:
        state.x = random.gamma(state.a, state.b)
    else:
        state.x = random.beta(state.a, state.b)
    state.beyond += abs(state.x) > state.far


def sample(kind, a=0.0, b=1.0, far=0.0, horizon=2, runs=RUNS):
    parameters = {"kind": KINDS.index(kind), "a": a, "b": b, "far": far}
    variables = {"x": 0, "previous": 0, "beyond": 0}
    return fb.evolve(draw, variables, parameters, horizon=horizon, runs=runs, seed=1, record=[horizon]).runs()


@pytest.mark.parametrize(
    ("kind", "parameters", "distribution"),
    [
        ("uniform", (2, 5), stats.uniform(2, 3)),
        ("integer", (7,), stats.randint(0, 7)),
        ("bernoulli", (0.001,), stats.bernoulli(0.001)),
        ("normal", (1e9, 2), stats.norm(1e9, 2)),
        ("exponential", (3,), stats.expon(scale=3)),
        *[("poisson", (mean,), stats.poisson(mean)) for mean in (1e-3, 1, 15.9, 16, 40, 1e4, 1e9)],
        *[("gamma", (shape, 2), stats.gamma(shape, scale=2)) for shape in (0.03, 0.5, 1, 1.5, 9, 1e4, 1e12)],
        *[("beta", pair, stats.beta(*pair)) for pair in [(0.5, 0.5), (1, 1), (0.1, 7), (2, 1e9), (3e7, 7e7)]],
    ],
    ids=lambda value: str(value) if isinstance(value, str | tuple) else "",
)
def test_distribution(kind, parameters, distribution):
    draws = sample(kind, *parameters)
    assert_distribution(np.concatenate([draws.x, draws.previous]), distribution)
    assert_within(np.corrcoef(draws.x, draws.previous)[0, 1], 0, RUNS**-0.5)
    assert_within(np.corrcoef(draws.x[1:], draws.x[:-1])[0, 1], 0, RUNS**-0.5)


def test_a_normal_pair_is_independent():
    draws = sample("normal")
    assert_distribution(draws.x**2 + draws.previous**2, stats.chi2(2))
    assert_distribution(np.arctan2(draws.x, draws.previous), stats.uniform(-np.pi, 2 * np.pi))


def test_far_tail_of_the_normal():
    beyond = sample("normal", far=4.8, horizon=100_000, runs=1000).beyond.sum()
    assert stats.binomtest(int(beyond), 10**8, 2 * stats.norm.sf(4.8)).pvalue > FALSE_ALARM


def test_uniform_has_53_bits():
    assert_distribution(sample("uniform").x * 2**32 % 1, stats.uniform())


@pytest.mark.parametrize("mean", np.geomspace(poisson.SMALL_MEAN, 1e6, 60))
def test_poisson_hat_lies_over_the_mass_and_its_squeeze_under(mean):
    a, b, height, squeeze = poisson.hat.py_func(mean)
    u = np.linspace(-0.5, 0.5, 100_001)[1:-1]
    edge = 0.5 - abs(u)
    accepted = (
        stats.poisson.pmf(np.floor((2 * a / edge + b) * u + mean + 0.43), mean) * (a / edge**2 + b) / height
    )
    assert accepted.max() <= 1
    assert accepted[edge >= 0.07].min() >= squeeze


class DrawBetas(Process, lanes=True):
    betas: Betas

    _outputs = (Total("first"), Total("second"), Total("third"))
    first = second = third = fb.PerRun(float)

    def setting(self, horizon, seed):
        return Setting((0, 1, 2), horizon, seed)

    def step(self, step):
        draws = self.betas.draw()
        self.first, self.second, self.third = draws[0], draws[1], draws[2]


@pytest.mark.parametrize(
    "prior",
    [[(1, 1), (1, 30), (2, 2)], [(1e6, 1), (1e12, 3e12), (5, 1.01)], [(0.5, 0.5), (0.05, 9), (40, 1)]],
)
def test_all_arms_at_once(prior):
    process = DrawBetas(Betas(np.array(prior, float)))
    outcome = play_alone(process, horizon=1, runs=RUNS, seed=1)
    draws = np.array(list(outcome.per_run.values()))
    for values, (a, b) in zip(draws if np.min(prior) < 1 else np.log(draws), prior, strict=True):
        assert_distribution(special.expit(values), stats.beta(a, b))
    assert_within(stats.spearmanr(draws.T).statistic[np.triu_indices(3, 1)], 0, RUNS**-0.5)


def test_close_arms_at_huge_counts():
    """Float32 odds could not tell these apart."""
    prior = [(5e13, 5e13), (5e13 + 5e6, 5e13 - 5e6)]
    pulls = fb.simulate(fb.Bernoulli([0, 0]), fb.Thompson(prior), horizon=1, runs=RUNS, seed=1).arms().pulls
    assert_frequencies(pulls * RUNS, stats.norm.cdf([-(0.5**0.5), 0.5**0.5]))
