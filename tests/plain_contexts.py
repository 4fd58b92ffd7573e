"""Contextual policies as obvious float64 loops. Each takes what it sees, and every arm's reward,.

`seen[t]` is one context in a row of its own, or a row for each arm where the weights are shared.
"""

import math

import numpy as np
from numba import njit

from .plain_policies import argmax, sample


def regrets(rng, world, policy, runs):
    """`world(rng)` draws the contexts, means and rewards. `policy(rng, seen, rewards)` gives its pulls."""
    regret = np.empty(runs)
    for run in range(runs):
        seen, means, rewards = world(rng)
        pulled = policy(rng, seen, rewards)
        regret[run] = means.max(axis=1).sum() - means[np.arange(len(pulled)), pulled].sum()
    return regret


def linear_world(rng, arms, features, horizon, shared=False, logistic=False):
    weights = rng.standard_normal((1 if shared else arms, features)) / math.sqrt(features)
    seen = rng.standard_normal((horizon, arms if shared else 1, features))
    means = (seen * weights).sum(axis=2)
    if logistic:
        means = 1 / (1 + np.exp(-means))
        return seen, means, 1.0 * (rng.random((horizon, 1)) < means)
    return seen, means, means + rng.standard_normal((horizon, 1))


@njit
def times(matrix, vector):
    return (matrix * vector).sum(axis=1)


@njit
def ridge(rng, seen, rewards, rule, knob, size, delay):
    """With a ridge of 1, by Sherman and Morrison's update. `knob` is the rule's first parameter."""
    (horizon, arms), (_, rows, features) = rewards.shape, seen.shape
    shared = rows > 1
    theta = np.zeros((1 if shared else arms, features))
    inverse = np.zeros((len(theta), features, features))
    inverse[:] = np.eye(features)
    pulled, scores = np.empty(horizon, np.int64), np.empty(arms)
    for step in range(1, horizon + 1):
        weights = theta.copy()
        for model in range(len(theta) if rule == "thompson" else 0):
            weights[model] += knob * times(np.linalg.cholesky(inverse[model]), rng.standard_normal(features))
        for arm in range(arms):
            model, x = (0, seen[step - 1, arm]) if shared else (arm, seen[step - 1, 0])
            scores[arm] = (weights[model] * x).sum()
            if rule == "ucb":
                scores[arm] += knob * math.sqrt((times(inverse[model], x) * x).sum())
        arm = argmax(rng, scores)
        if rule == "greedy" and rng.random() < knob:
            arm = int(rng.random() * arms)
        if rule == "square":
            chances = 1 / (arms + knob * math.sqrt(step) * (scores[arm] - scores))
            chances[arm] += 1 - chances.sum()
            arm = sample(rng, chances)
        pulled[step - 1] = arm
        for past in range(max(step - size - delay, 0), step - delay if step % size == 0 else 0):
            model, x = (0, seen[past, pulled[past]]) if shared else (pulled[past], seen[past, 0])
            u = times(inverse[model], x)
            gain = u / (1 + (u * x).sum())
            theta[model] += gain * (rewards[past, pulled[past]] - (theta[model] * x).sum())
            inverse[model] -= np.outer(gain, u)
    return pulled


@njit
def logistic_thompson(rng, seen, rewards):
    """It draws every weight, and finds the minimum by bisection."""
    (horizon, arms), (_, rows, features) = rewards.shape, seen.shape
    m = np.zeros((1 if rows > 1 else arms, features))
    q = np.ones_like(m)
    pulled = np.empty(horizon, np.int64)
    for step in range(horizon):
        drawn = m + rng.standard_normal(m.shape) / np.sqrt(q)
        arm = pulled[step] = argmax(rng, (drawn * seen[step]).sum(axis=1))
        model, x = (0, seen[step, arm]) if rows > 1 else (arm, seen[step, 0])
        y = 2 * rewards[step, arm] - 1
        margin, spread = y * (m[model] * x).sum(), (x * x / q[model]).sum()
        low, high = 0.0, 1.0
        while high - low > 1e-9:
            s = (low + high) / 2
            low, high = (s, high) if s < 1 / (1 + math.exp(margin + s * spread)) else (low, s)
        m[model] += s * y * x / q[model]
        q[model] += x * x * s * (1 - s)
    return pulled
