"""Files, tables and figures, each beside the obvious pandas, NumPy or Matplotlib."""

import functools
import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from matplotlib import pyplot as plt

import fastbandit as fb

from .plain_numba import ADS
from .workloads import TEN_ADS, Contender, Workload

SCRATCH = tempfile.TemporaryDirectory()
ROWS = 10**6


def scratch(name):
    return Path(SCRATCH.name, name)


@functools.cache
def file(kind):
    rng = np.random.default_rng(0)
    if kind == "table":
        frame = pd.DataFrame(1 * (rng.random((ROWS, 10)) < ADS)).add_prefix("Ad ")
    elif kind == "decimals":
        frame = pd.DataFrame(rng.normal(5, 1, (ROWS, 3)).round(4)).add_prefix("Ad ")
    elif kind == "counts":
        views = rng.integers(100, 10_000, ROWS)
        frame = pd.DataFrame(
            {"ad": rng.integers(0, 500, ROWS), "views": views, "clicks": rng.binomial(views, 0.01)}
        )
    else:
        arm = rng.choice(["control", "red", "blue"], ROWS)
        frame = pd.DataFrame({"user": range(ROWS), "arm": arm, "spend": rng.random(ROWS).round(2)})
    frame.to_csv(scratch(kind), index=False)
    return scratch(kind)


@functools.cache
def result():
    study = fb.simulate(TEN_ADS, fb.Uniform(), horizon=1000, runs=ROWS, seed=1)
    study.save(scratch("saved.npz"))
    return study


def plain_table():
    return pd.DataFrame({"policy": "Uniform()", "run": np.arange(ROWS), **result().statistics[0].per_run})


def plain_figure():
    curves, ax = result().curves(), plt.subplots(figsize=(7, 4.5), layout="constrained")[1]
    ax.plot(curves.step, curves.regret, label="Uniform()")
    ax.fill_between(curves.step, curves.regret - curves.regret_se, curves.regret + curves.regret_se)
    ax.legend()
    return ax


def drawn(ax):
    ax.figure.savefig(io.BytesIO())
    plt.close(ax.figure)


def on_one_core(read):
    """pandas would otherwise parse a path on every core."""
    process = psutil.Process()
    cores = process.cpu_affinity()
    process.cpu_affinity(cores[:1])
    try:
        return read()
    finally:
        process.cpu_affinity(cores)


def reading(name, kind, reader, **columns):
    ours, theirs = lambda: reader(file(kind), **columns), lambda: pd.read_csv(file(kind))
    return pair(f"Reading {name} of a million rows", lambda: on_one_core(ours), lambda: on_one_core(theirs))


def pair(name, ours, theirs):
    return Workload(
        name, ROWS, {"fastbandit": Contender(lambda _: ours(), 1), "plain": Contender(lambda _: theirs(), 1)}
    )


PLUMBING = [
    reading("a table", "table", fb.read_table),
    reading("a table of decimals", "decimals", fb.read_table),
    reading("a log", "log", fb.read_log, arm="arm", reward="spend"),
    reading("counts", "counts", fb.read_counts, arm="ad", successes="clicks", trials="views"),
    pair("The table of a million runs", lambda: result().runs(), plain_table),
    pair("Drawing their regret", lambda: drawn(result().plot.regret()), lambda: drawn(plain_figure())),
    pair(
        "Saving them",
        lambda: result().save(scratch("saved.npz")),
        lambda: np.savez(scratch("plain.npz"), result().statistics[0].values),
    ),
    pair(
        "Loading them",
        lambda: result() and fb.load(scratch("saved.npz")),
        lambda: dict(np.load(scratch("saved.npz"))),
    ),
]
