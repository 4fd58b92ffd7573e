"""Shapes that the kernels were not tuned to, each beside plain Numba."""

import numpy as np

import fastbandit as fb
from tests import plain_policies

from . import plain_numba
from .plain_numba import ADS
from .workloads import GREEDY, against, ours, plain


def thompson(name, means, horizon, runs, share=8, prior=(1, 1), loop=plain_numba.thompson):
    means, options = np.array(means, float), {"method": "step"}
    fastbandit = ours(fb.Bernoulli(means), fb.Thompson(prior), horizon, runs, **options)
    return against(
        f"Thompson, {name}", horizon, fastbandit, plain(loop, means, horizon, runs=max(runs // share, 1))
    )


def greedy(name, arms, horizon, runs, share=4):
    yardstick = plain(plain_numba.testbed, arms, 0.1, 0.1, horizon, runs=max(runs // share, 1))
    return against(
        f"ε-greedy, {name}", horizon, ours(fb.Gaussian.random(arms), GREEDY, horizon, runs), yardstick
    )


def trajectories(name, horizon, runs, share=4):
    fastbandit = ours(fb.Gaussian(5.0), fb.UnbiasedStep(1e-4), horizon, runs, fb.track, initial=10.0)
    yardstick = plain(plain_numba.trajectories, 5.0, 1e-4, 10.0, horizon, runs=max(runs // share, 1))
    return against(f"Trajectories, {name}", horizon, fastbandit, yardstick)


@plain_policies.inlined
def jeffreys_draw(rng, n, total, own, step, share):
    return rng.beta(0.5 + total, 0.5 + n - total)


def beside_ads(name, environment, horizon=2000):
    yardstick = plain(plain_numba.thompson, ADS, horizon, runs=256)
    return against(f"Thompson, {name}", horizon, ours(environment, fb.Thompson(), horizon, 4096), yardstick)


CLICKS = np.random.default_rng(0).random((2000, 10)) < ADS
SHAPES = [
    thompson("2 arms, 300 steps", [0.3, 0.5], 300, 2**16),
    thompson("10 equal arms", [0.5] * 10, 5000, 1024),
    thompson("137 arms", np.linspace(0.01, 0.3, 137), 3000, 160),
    thompson("5,000 arms", np.linspace(0.01, 0.3, 5000), 500, 32, 16),
    thompson("10 steps, a million runs", ADS, 10, 10**6, 16),
    thompson("rates near 0", ADS / 1000, 5000, 1024),
    thompson("rates near 1", 1 - ADS / 1000, 5000, 1024),
    thompson("a prior of ½", ADS, 3000, 1024, prior=(0.5, 0.5), loop=plain_policies.by_index(jeffreys_draw)),
    against(
        "Thompson, 10 random arms",
        10_000,
        ours(fb.Bernoulli.random(10), fb.Thompson(), 10_000, 1024),
        plain(plain_numba.thompson, np.linspace(0.05, 0.95, 10), 10_000, runs=64),
    ),
    thompson("one run of 3e6 steps", ADS, 3 * 10**6, 1),
    beside_ads("on a table", fb.Table(CLICKS)),
    beside_ads("on a ramp", fb.Bernoulli.schedule({1: ADS, 2000: ADS[::-1]}, ramp=True)),
    greedy("2 arms", 2, 3000, 2**14),
    greedy("1,000 arms", 1000, 5000, 512, 16),
    greedy("10 steps, 4 million runs", 10, 10, 4 * 10**6),
    greedy("one run of 3e7 steps", 10, 3 * 10**7, 1),
    trajectories("10 steps, 10 million runs", 10, 10**7),
    trajectories("a million steps", 10**6, 128),
    trajectories("one run of 5e7 steps", 5 * 10**7, 1),
]
