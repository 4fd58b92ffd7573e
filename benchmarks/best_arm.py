"""Runs that stop. A run counts as 1,000 steps, so the first column is thousands of runs a second."""

import numpy as np

import fastbandit as fb

from . import plain_best_arm as loops
from .workloads import TEN_ADS, Contender, Workload, against, plain, tables

RISK = 0.1
POLICIES = [
    (fb.TrackAndStop(), loops.TRACK),
    (fb.KLLUCB(), None),
    (fb.EBTCI(), loops.EBTCI),
    (fb.T3C(), loops.T3C),
]
INSTANCES = {
    "four close arms": (fb.Bernoulli([0.5, 0.45, 0.43, 0.4]), 2000),
    "four distant arms": (fb.Bernoulli([0.2, 0.45, 0.7, 0.4]), 20_000),
    "ten ads": (TEN_ADS, 1500),
}


def identify(environment, policy, runs, **options):
    options |= {"risk": RISK, "seed": 1, "threads": 1, "progress": False}
    return Contender(lambda runs: tables(fb.identify(environment, policy, runs=runs, **options)), runs)


def capped():
    environment = fb.Bernoulli([0.5, 0.4, 0.3])
    contenders = {
        "fastbandit": identify(environment, fb.EBTCI(), 5000),
        "low cap": identify(environment, fb.EBTCI(), 5000, horizon=10_000),
    }
    return Workload("Identify, a cap of a million against one of 10,000", 1000, contenders)


BEST_ARM = [
    *(
        against(
            f"Identify, {policy!r}, {name}",
            1000,
            identify(environment, policy, runs),
            plain(loops.best_arm, np.array(environment.means), rule, RISK, runs=runs // 5),
        )
        for name, (environment, runs) in INSTANCES.items()
        for policy, rule in POLICIES
    ),
    capped(),
]
