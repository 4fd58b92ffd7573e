"""What is timed. Each workload pairs the public interface, tables included, with its yardsticks."""

import math
import random
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import fastbandit as fb
from fastbandit import reference
from fastbandit.lanes import Scratch, log
from tests import plain_policies
from tests.pairs import PAIRS, name_of

from . import plain_numba
from .plain_numba import ADS

RNG = np.random.default_rng(0)


class Contender(NamedTuple):
    play: Callable[[int], object]  # given a number of runs
    runs: int


class Workload(NamedTuple):
    name: str
    horizon: int
    contenders: dict[str, Contender]  # ours first, then the yardstick that its ratio is against


def tables(result):
    return result.summary(), result.curves()


def ours(environment, policy, horizon, runs, verb=fb.simulate, threads=1, **options):
    options |= {"horizon": horizon, "seed": 1, "threads": threads, "progress": False}
    return Contender(lambda runs: tables(verb(environment, policy, runs=runs, **options)), runs)


def plain(function, *arguments, runs):
    return Contender(lambda runs: function(RNG, *arguments, runs), runs)


def against(name, horizon, fastbandit, yardstick, **others):
    return Workload(name, horizon, {"fastbandit": fastbandit, "plain": yardstick, **others})


def python_thompson(runs):
    generator, means = random.Random(0), ADS.tolist()
    for _ in range(runs):
        reference.thompson(reference.bernoulli_rows(means, 10_000, generator), 10, generator)


def python_trajectories(runs):
    generator = random.Random(0)
    for _ in range(runs):
        list(reference.unbiased_steps((generator.gauss(5, 1) for _ in range(1000)), 1e-4, 10))


class OwnUCB(fb.Policy):
    totals = pulls = scores = fb.PerArm(float)

    def choose(self, step):
        reach = 2 * math.log(step)
        for arm in range(self.arms):
            n = self.pulls[arm]
            self.scores[arm] = self.totals[arm] / n + math.sqrt(reach / n) if n else math.inf
        return self.random.argmax(self.scores)

    def learn(self, arm, reward):
        self.totals[arm] += reward
        self.pulls[arm] += 1


class OwnThompson(fb.Policy):
    a = b = fb.PerArm(float, 1)

    def choose(self, step):
        choice, top = 0, -1.0
        for arm in range(self.arms):
            draw = self.random.beta(self.a[arm], self.b[arm])
            if draw > top:
                choice, top = arm, draw
        return choice

    def learn(self, arm, reward):
        self.a[arm] += reward
        self.b[arm] += 1 - reward


class OwnEpsilonGreedy(fb.Policy):
    q = fb.PerArm(float)

    def choose(self, step):
        if self.random.uniform() < 0.1:
            return self.random.integer(self.arms)
        choice, top = 0, self.q[0]
        for arm in range(1, self.arms):
            if self.q[arm] > top:
                choice, top = arm, self.q[arm]
        return choice

    def learn(self, arm, reward):
        self.q[arm] += 0.1 * (reward - self.q[arm])


class OwnLaneUCB(fb.Policy, lanes=True):
    totals = pulls = widths = fb.PerArm(float)
    means = fb.PerArm(float, math.inf)
    scores = Scratch(float)

    def choose(self, step):
        reach = math.sqrt(2 * log(step))
        for arm in range(self.arms):
            self.scores[arm] = self.means[arm] + reach * self.widths[arm]
        return self.random.argmax(self.scores)

    def learn(self, arm, reward):
        total, n = self.totals[arm] + reward, self.pulls[arm] + 1
        self.totals[arm], self.pulls[arm] = total, n
        self.means[arm], self.widths[arm] = total / n, 1 / math.sqrt(n)


TEN_ADS, TESTBED = fb.Bernoulli(ADS), fb.Gaussian.random(10)
GREEDY = fb.EpsilonGreedy(0.1, fb.ConstantStep(0.1))

HEADLINES = [
    against(
        "Thompson, ten ads, 10,000 steps",
        10_000,
        ours(TEN_ADS, fb.Thompson(), 10_000, 1024),
        plain(plain_numba.thompson, ADS, 10_000, runs=64),
        python=Contender(python_thompson, 2),
    ),
    against(
        "Trajectories, 1,000 steps",
        1000,
        ours(fb.Gaussian(5.0), fb.UnbiasedStep(1e-4), 1000, 2**17, fb.track, initial=10.0),
        plain(plain_numba.trajectories, 5.0, 1e-4, 10.0, 1000, runs=2**14),
        python=Contender(python_trajectories, 200),
    ),
    against(
        "ε-greedy on the testbed, 1,000 steps",
        1000,
        ours(TESTBED, GREEDY, 1000, 2**16),
        plain(plain_numba.testbed, 10, 0.1, 0.1, 1000, runs=2**14),
    ),
    against(
        "Thompson, 100 runs of 100 steps",
        100,
        ours(TEN_ADS, fb.Thompson(), 100, 100),
        plain(plain_numba.thompson, ADS, 100, runs=100),
    ),
    Workload(
        "Thompson on two threads, against one",
        10_000,
        {
            "fastbandit": ours(TEN_ADS, fb.Thompson(), 10_000, 2048, threads=2),
            "one thread": ours(TEN_ADS, fb.Thompson(), 10_000, 1024),
        },
    ),
]

SLOW_LOOPS = {"TopTwoThompson": 64, "KLUCB": 16}
RUNS = {"TopTwoThompson": 2**10, "Uniform": 2**18}
POLICIES = [
    against(
        name_of(pair),
        1000,
        ours(pair.environment, pair.policy, 1000, RUNS.get(type(pair.policy).__name__, 2**14)),
        plain(
            pair.loop,
            pair.environment.means.copy(),
            1000,
            runs=SLOW_LOOPS.get(type(pair.policy).__name__, 512),
        ),
    )
    for pair in PAIRS
]

OWN_CODE = [
    against(
        "A user's UCB",
        1000,
        ours(TEN_ADS, OwnUCB(), 1000, 4096),
        plain(plain_policies.loop(plain_policies.ucb), ADS, 1000, runs=2048),
    ),
    against(
        "A user's Thompson",
        1000,
        ours(TEN_ADS, OwnThompson(), 1000, 1024),
        plain(plain_numba.thompson, ADS, 1000, runs=256),
    ),
    against(
        "A user's ε-greedy on the testbed",
        1000,
        ours(TESTBED, OwnEpsilonGreedy(), 1000, 2**14),
        plain(plain_numba.testbed, 10, 0.1, 0.1, 1000, runs=2**13),
    ),
    Workload(
        "A user's UCB on lanes, against the built-in",
        1000,
        {
            "fastbandit": ours(TEN_ADS, OwnLaneUCB(), 1000, 2**14),
            "built-in": ours(TEN_ADS, fb.UCB(), 1000, 2**14),
        },
    ),
]
