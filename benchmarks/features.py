"""Leaping, late feedback, sweeps and drift, each beside the obvious alternative."""

import numpy as np

import fastbandit as fb

from . import plain_numba
from .workloads import GREEDY, TEN_ADS, TESTBED, Contender, Workload, against, ours, plain


def leaping(name, environment, horizon, runs=32, prior=(1, 1)):
    """Stepping is timed over at most a million steps, and scaled up."""
    policy, steps = fb.Thompson(prior), min(int(horizon), 10**6 // max(environment.arms // 20, 1))
    stepping = ours(environment, policy, steps, 16, method="step")
    scaled = Contender(lambda _: stepping.play(16), 16 * steps / horizon)
    contenders = {"fastbandit": ours(environment, policy, horizon, runs), "stepping": scaled}
    return Workload(f"Leaping, {name}, {horizon:.0e} steps".replace("e+0", "e"), horizon, contenders)


def batched(size, delay):
    bare, late = (
        ours(TEN_ADS, p, 20_000, 256) for p in (fb.Thompson(), fb.Batched(fb.Thompson(), size, delay))
    )
    return Workload(
        f"Batches of {size:,}, {delay:,} late, against bare Thompson",
        20_000,
        {"fastbandit": late, "bare": bare},
    )


def whole_batches(size, horizon):
    policy = fb.Batched(fb.Thompson(), size, 3 * size)
    contenders = {
        "fastbandit": ours(TEN_ADS, policy, horizon, 64),
        "stepping": ours(TEN_ADS, policy, horizon, 32, method="step"),
    }
    return Workload(
        f"Whole batches of {size:,} over {horizon:,} steps, against stepping", horizon, contenders
    )


def sweep(runs):
    policies = fb.grid(fb.EpsilonGreedy, epsilon=np.linspace(0.09, 0.11, 1000), step=[GREEDY.step])
    many = ours(TESTBED, policies, 1000, runs)
    contenders = {
        "fastbandit": Contender(lambda _: many.play(runs), 1000 * runs),
        "one": ours(TESTBED, GREEDY, 1000, 2**16),
    }
    return Workload(f"A sweep of 1,000 settings of {runs:,} runs, against one large study", 1000, contenders)


LEAPING = [
    *(leaping("ten ads", TEN_ADS, horizon, 256) for horizon in (1e6, 1e7, 1e9)),
    leaping("equal best arms", fb.Bernoulli([0.5, 0.5, 0.4]), 1e6),
    *(leaping("0.5 and 0.49", fb.Bernoulli([0.5, 0.49]), horizon) for horizon in (1e6, 1e9)),
    leaping("rates near 0", fb.Bernoulli([1e-3, 2e-3]), 1e9),
    leaping("rates near 1", fb.Bernoulli([0.999, 0.998]), 1e9),
    leaping("a strong prior", fb.Bernoulli([0.7, 0.3]), 1e9, prior=[(1, 1), (3e7, 7e7)]),
    leaping("a misleading prior", fb.Bernoulli([0.7, 0.3]), 1e9, prior=[(3e3, 7e3), (7e3, 3e3)]),
    *(leaping("100 arms", fb.Bernoulli([0.5] + [0.4] * 99), horizon, 16) for horizon in (2e5, 1e9)),
    *(leaping("10 random arms", fb.Bernoulli.random(10), horizon) for horizon in (1e5, 1e7)),
]
FEATURES = [
    *(batched(*shape) for shape in [(1, 0), (1, 1000), (1, 10_000), (100, 0), (1000, 0), (5000, 0)]),
    whole_batches(20_000, 560_000),
    whole_batches(100_000, 10**7),
    sweep(1000),
    against(
        "ε-greedy on ten drifting arms",
        3000,
        ours(fb.Gaussian([0] * 10, drift=0.01), GREEDY, 3000, 4096),
        plain(plain_numba.drifting, 10, 0.01, 3000, runs=512),
    ),
]
