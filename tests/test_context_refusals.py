"""Contextual studies that cannot run are refused by name."""

import numpy as np
import pandas as pd
import pytest

import fastbandit as fb

from .own_linucb import OwnLinUCB
from .test_contexts import SharedClicks, Sometimes


class Scribbling(Sometimes):
    def choose(self, step, context):
        context[0] = 1
        return 0


class Misfit(OwnLinUCB):
    gain = fb.Array(float, 7)


class Unaware(fb.Uniform):
    def choose(self, step, context):
        return 0


class Broken(SharedClicks):
    def show(self, step):
        self.context[1, 2] = np.nan


class Halves(SharedClicks):
    def pull(self, arm, step):
        return 0.5


class Returning(SharedClicks):
    def show(self, step):
        return 1.0, 2.0


class Shuffled(Sometimes):
    def learn(self, reward, arm, context):
        pass


class Multiplying(OwnLinUCB):
    def choose(self, step, context):
        return int(np.dot(self.weights[0], context))


LINEAR = fb.Linear.random(2, 2)


@pytest.mark.parametrize(
    ("environment", "policy", "message"),
    [
        (fb.Bernoulli([0, 1]), fb.LinUCB(), "LinUCB needs a context"),
        (fb.Bernoulli([0, 1]), fb.Batched(OwnLinUCB(), 2), "needs a context"),
        (LINEAR, fb.LogisticThompson(), "LinearThompson"),
        (Halves(), fb.LogisticThompson(), "0 or 1"),
        (LINEAR, Scribbling(fb.LinUCB()), "read-only"),
        (LINEAR, Misfit(), "multiply"),
        (LINEAR, Unaware(), "subclass ContextualPolicy"),
        (Returning(), fb.Uniform(), "must return nothing"),
        (LINEAR, Shuffled(fb.LinUCB()), "in that order"),
        (LINEAR, Multiplying(), "fb.dot"),
        (SharedClicks(), OwnLinUCB(), r"context\[arm\]"),
        (Broken(), fb.Uniform(), "NaN"),
        (fb.Linear.random(500, 50_000), fb.LinUCB(), "memory"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_study_that_cannot_run_is_refused(environment, policy, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fb.simulate(environment, policy, horizon=5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fb.simulate(LINEAR, fb.Uniform(), horizon=5, device="cuda"), "contexts do not run"),
        (lambda: fb.simulate(LINEAR, fb.Uniform(), horizon=5).instances(), "context"),
        (lambda: fb.track(fb.Linear([[1]]), fb.SampleAverage(), horizon=5), "no contexts"),
        (lambda: fb.trial(fb.Logistic.random(2, 2), fb.Design([10])), "Logistic"),
        (lambda: fb.Linear([1, 2]), "a row for each arm"),
        (lambda: fb.Linear([[1, 2]], contexts=[[1, 2, 3]]), "2 feature.*contexts has 3"),
        (lambda: fb.Linear([[1, np.nan]]), r"weights\[0\]\[1\]"),
        (lambda: fb.SharedLinear([[1, 2]], [[1, 2]]), "one vector"),
        (lambda: fb.SharedLinear([1], [[1, 2]]), "actions has 2"),
        (lambda: fb.Linear.random(2, 10**6), "features must be at most"),
        (lambda: fb.Linear(pd.DataFrame({"a": [1]}), contexts=pd.DataFrame({"b": [1]})), "but contexts has"),
        (lambda: fb.LinUCB(ridge=0), "ridge"),
    ],
)
def test_other_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
