"""Contextual policies, beside LinUCB or linear Thompson sampling in plain Numba."""

import numpy as np

import fastbandit as fb
from tests.own_linucb import OwnLinUCB

from . import plain_numba
from .workloads import Workload, against, ours, plain


def linear(policy, arms, features, horizon, runs, share=8, name=None):
    is_thompson = isinstance(policy, fb.LinearThompson)
    return against(
        f"{name or type(policy).__name__}, {arms} arms × {features} features, {horizon:,} steps",
        horizon,
        ours(fb.Linear.random(arms, features), policy, horizon, runs),
        plain(plain_numba.linear, arms, features, is_thompson, horizon, runs=max(runs // share, 1)),
    )


def one_hot(columns=22, values=5, arms=2, horizon=5000):
    """By default, shaped like the mushroom data."""
    cells = np.random.default_rng(0).integers(values, size=(8000, columns))
    table = fb.Classification(cells.astype(str), cells[:, 0] % arms)
    yardstick = plain(plain_numba.linear, arms, table.features, False, horizon, runs=1)
    name = f"LinUCB, {arms} arms × {table.features} one-hot features, {horizon:,} steps"
    return against(name, horizon, ours(table, fb.LinUCB(), horizon, 8), yardstick)


def beside_linucb(name, environment, policy, runs=512):
    linucb = ours(fb.Linear.random(10, 10), fb.LinUCB(), 5000, 512)
    return Workload(
        f"{name}, against LinUCB",
        5000,
        {"fastbandit": ours(environment, policy, 5000, runs), "LinUCB": linucb},
    )


# Arms, features, steps and runs.
TUNED = [
    (3, 4, 2000, 8192),
    (10, 10, 10_000, 256),
    (20, 32, 20_000, 32),
    (100, 20, 20_000, 32),
    (5, 100, 10_000, 32),
]
UNTUNED = [
    (2, 2, 500, 32_768),
    (5, 6, 3000, 1024),
    (2, 15, 3000, 512),
    (40, 7, 5000, 256),
    (7, 50, 5000, 64),
    (1000, 5, 3000, 32),
    (2, 400, 1000, 32),
]
TEN_BY_TEN = fb.Linear.random(10, 10)

CONTEXTS = [
    *(linear(policy, *shape) for shape in TUNED for policy in (fb.LinUCB(), fb.LinearThompson())),
    *(linear(fb.LinUCB(), *shape) for shape in UNTUNED),
    one_hot(),
    one_hot(columns=8, values=40, arms=20, horizon=2000),
    linear(OwnLinUCB(), 10, 10, 2000, 512, name="A user's LinUCB"),
    beside_linucb("LinearGreedy", TEN_BY_TEN, fb.LinearGreedy()),
    beside_linucb("SquareCB", TEN_BY_TEN, fb.SquareCB()),
    beside_linucb("LinUCB in batches of 100", TEN_BY_TEN, fb.Batched(fb.LinUCB(), 100)),
    beside_linucb("LinUCB with shared weights", fb.SharedLinear.random(10, 10), fb.LinUCB()),
    beside_linucb("LogisticThompson", fb.Logistic.random(10, 10), fb.LogisticThompson()),
]
