"""Policies as users write them, each beside the same loop in plain Numba."""

import math

import fastbandit as fb
from fastbandit.lanes import Scratch, log
from tests import plain_policies

from . import plain_numba
from .plain_numba import ADS
from .workloads import TEN_ADS, TESTBED, Workload, against, ours, plain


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


class OwnTuned(fb.Policy):
    pulls = totals = indices = fb.PerArm(float)

    def choose(self, step):
        if step <= self.arms:
            return step - 1
        level = math.log(step)
        for arm in range(self.arms):
            mean = self.totals[arm] / self.pulls[arm]
            room = level / self.pulls[arm]
            self.indices[arm] = mean + math.sqrt(room * min(0.25, mean * (1 - mean) + math.sqrt(2 * room)))
        return self.random.argmax(self.indices)

    def learn(self, arm, reward):
        self.pulls[arm] += 1
        self.totals[arm] += reward


@plain_policies.inlined
def tuned(rng, step, horizon, pulls, totals, indices, own):
    """`OwnTuned`, line for line."""
    if step <= len(pulls):
        return step - 1
    level = math.log(step)
    for arm in range(len(pulls)):
        mean = totals[arm] / pulls[arm]
        room = level / pulls[arm]
        indices[arm] = mean + math.sqrt(room * min(0.25, mean * (1 - mean) + math.sqrt(2 * room)))
    return plain_policies.argmax(rng, indices)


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


class OwnReplanning(fb.Policy):
    """A rare, long branch, which is the worst case for lanes."""

    totals = fb.PerArm(float)
    plan = fb.PerRun(int)

    def choose(self, step):
        if self.random.uniform() < 0.02:
            value = 0.0
            for place in range(300):
                value = 0.9 * value + math.sqrt(place + self.totals[place % self.arms])
            self.plan = int(value) % self.arms
        return self.plan

    def learn(self, arm, reward):
        self.totals[arm] += reward


@plain_policies.inlined
def replanning(rng, step, horizon, pulls, totals, scores, plan):
    if rng.random() < 0.02:
        value = 0.0
        for place in range(300):
            value = 0.9 * value + math.sqrt(place + totals[place % len(pulls)])
        plan[0] = int(value) % len(pulls)
    return int(plan[0])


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


OWN_CODE = [
    against(
        "A user's UCB",
        1000,
        ours(TEN_ADS, OwnUCB(), 1000, 4096),
        plain(plain_policies.loop(plain_policies.ucb), ADS, 1000, runs=2048),
    ),
    against(
        "A user's UCB-Tuned",
        2000,
        ours(TEN_ADS, OwnTuned(), 2000, 4096),
        plain(plain_policies.loop(tuned), ADS, 2000, runs=1024),
    ),
    against(
        "A user's Thompson",
        2000,
        ours(TEN_ADS, OwnThompson(), 2000, 2048),
        plain(plain_numba.thompson, ADS, 2000, runs=256),
    ),
    against(
        "A user's ε-greedy on the testbed",
        1000,
        ours(TESTBED, OwnEpsilonGreedy(), 1000, 2**14),
        plain(plain_numba.testbed, 10, 0.1, 0.1, 1000, runs=2**13),
    ),
    against(
        "A user's policy with a rare, long branch",
        2000,
        ours(TEN_ADS, OwnReplanning(), 2000, 4096),
        plain(plain_policies.loop(replanning), ADS, 2000, runs=2048),
    ),
    Workload(
        "UCB with every arm's pulls watched, against unwatched",
        1000,
        {
            "fastbandit": ours(TEN_ADS, fb.UCB(), 1000, 2**14, watch=["pulls"]),
            "unwatched": ours(TEN_ADS, fb.UCB(), 1000, 2**14),
        },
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
