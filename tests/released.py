"""The studies behind the files in saved/, which version 0.1.0 wrote. Never write those files again."""

import fastbandit as fb

NAMED = fb.Bernoulli({"red": 0.2, "green": 0.5, "blue": 0.4})


class Loyal(fb.Policy):
    share: float = 0.8

    favourite = fb.PerRun(int, 1)

    def choose(self, step):
        if self.random.uniform() < self.share:
            return self.favourite
        return self.random.integer(self.arms)

    def learn(self, arm, reward):
        if reward > 0:
            self.favourite = arm


def walk(state, random):
    state.place += random.normal(state.drift, 1)
    state.furthest = max(state.furthest, state.place)


def bandit(**options):
    policies = {"late": fb.Batched(fb.Exp3(), 3, 2), "normal": fb.GaussianThompson()}
    policies |= fb.grid(fb.EpsilonGreedy, epsilon=[0.1, 0.2])
    environments = {"named": NAMED, "log": fb.Log({"a": [0, 1, 1], "b": [0, 0.5]})}
    return fb.simulate(environments, policies, horizon=30, record=[5, 20], **options)


def own(**options):
    return fb.simulate(NAMED, Loyal(), horizon=8, **options)


def track(**options):
    return fb.track(fb.Gaussian(5, 2), fb.UnbiasedStep(0.1), initial=3, horizon=6, **options)


def evolve(**options):
    return fb.evolve(walk, {"place": 0, "furthest": 0}, {"drift": 0.5}, horizon=5, **options)


def trial(**options):
    return fb.trial(NAMED, fb.Design([40, 80, 120], lag=10, equivalence=(0.2, 0.8)), **options)


def controlled(**options):
    return fb.trial(NAMED, fb.Design([40, 80], control="red", control_share=0.4), **options)


STUDIES = {study.__name__: study for study in (bandit, own, track, evolve, trial)}
OPTIONS = {"runs": 12, "seed": 1}
