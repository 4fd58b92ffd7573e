"""The baseline for the headline ratios: the obvious scalar Numba loop for each workload."""

import numpy as np
from numba import njit

ADS = np.array([0.17, 0.13, 0.07, 0.12, 0.27, 0.01, 0.11, 0.21, 0.10, 0.05])


@njit(fastmath=True)
def thompson(rng, means, horizon, runs):
    regret = np.empty(runs)
    for run in range(runs):
        a, b = np.ones(len(means)), np.ones(len(means))
        for _ in range(horizon):
            arm, top = 0, -1.0
            for k in range(len(means)):
                draw = rng.beta(a[k], b[k])
                if draw > top:
                    arm, top = k, draw
            won = rng.random() < means[arm]
            a[arm] += won
            b[arm] += 1 - won
        regret[run] = ((a + b - 2) * (means.max() - means)).sum()
    return regret


@njit(fastmath=True)
def testbed(rng, arms, epsilon, alpha, horizon, runs):
    regret = np.empty(runs)
    for run in range(runs):
        means, q, earned = rng.standard_normal(arms), np.zeros(arms), 0.0
        for _ in range(horizon):
            u = rng.random()
            arm, top = 0, q[0]
            for k in range(1, arms):
                if q[k] > top:
                    arm, top = k, q[k]
            if u < epsilon:
                arm = min(int(u * arms / epsilon), arms - 1)
            q[arm] += alpha * (means[arm] + rng.standard_normal() - q[arm])
            earned += means[arm]
        regret[run] = horizon * means.max() - earned
    return regret


@njit(fastmath=True)
def trajectories(rng, mean, alpha, initial, horizon, runs):
    beta, total, omega = np.empty(horizon), np.zeros(horizon), 0.0
    for step in range(horizon):
        omega += alpha * (1 - omega)
        beta[step] = alpha / omega
    for _ in range(runs):
        q = initial
        for step in range(horizon):
            q += beta[step] * (mean + rng.standard_normal() - q)
            total[step] += q
    return total / runs


@njit(fastmath=True)
def drifting(rng, arms, drift, horizon, runs):
    """ε-greedy with ε and α of 0.1, as each mean takes a random walk."""
    regret = np.zeros(runs)
    for run in range(runs):
        means, q = np.zeros(arms), np.zeros(arms)
        for _ in range(horizon):
            arm = int(rng.random() * arms) if rng.random() < 0.1 else q.argmax()
            q[arm] += 0.1 * (means[arm] + rng.standard_normal() - q[arm])
            regret[run] += means.max() - means[arm]
            for k in range(arms):
                means[k] += drift * rng.standard_normal()
    return regret


@njit(fastmath=True)
def trials(rng, means, looks, runs):
    """Looks after every 100 subjects, with the chances of being best from 5,000 posterior draws."""
    sizes = np.zeros(runs)
    for run in range(runs):
        a, b, chances = np.ones(len(means)), np.ones(len(means)), np.full(len(means), 1 / len(means))
        while sizes[run] < 100 * looks and chances.max() <= 0.99:
            for _ in range(100):
                arm = min(np.searchsorted(chances.cumsum(), rng.random()), len(means) - 1)
                won = rng.random() < means[arm]
                a[arm], b[arm] = a[arm] + won, b[arm] + 1 - won
            sizes[run], chances[:] = sizes[run] + 100, 0
            for _ in range(5000):
                best, top = 0, -1.0
                for k in range(len(means)):
                    draw = rng.beta(a[k], b[k])
                    if draw > top:
                        best, top = k, draw
                chances[best] += 1 / 5000
    return sizes


@njit(fastmath=True)
def linear(rng, arms, features, thompson, horizon, runs):
    """Each run's regret on Linear.random(arms, features): LinearThompson() if `thompson`, else LinUCB()."""
    regret = np.zeros(runs)
    x, u, chosen = np.empty(features), np.empty(features), np.empty(features)
    for run in range(runs):
        truth = rng.standard_normal((arms, features)) / np.sqrt(features)
        weights, inverse = np.zeros((arms, features)), np.zeros((arms, features, features))
        for k in range(arms):
            for i in range(features):
                inverse[k, i, i] = 1.0
        for _ in range(horizon):
            for i in range(features):
                x[i] = rng.standard_normal()
            top = best = -1e300
            arm, paid, guessed, spread = 0, 0.0, 0.0, 0.0
            for k in range(arms):
                mean = guess = form = 0.0
                for i in range(features):
                    total = 0.0
                    for j in range(features):
                        total += inverse[k, i, j] * x[j]
                    u[i] = total
                    form += total * x[i]
                    mean += truth[k, i] * x[i]
                    guess += weights[k, i] * x[i]
                index = guess + np.sqrt(form) * (rng.standard_normal() if thompson else 1.0)
                best = max(best, mean)
                if index > top:  # only unpulled arms tie, and they are exchangeable, so the first will do
                    top, arm, paid, guessed, spread = index, k, mean, guess, form
                    for i in range(features):
                        chosen[i] = u[i]
            regret[run] += best - paid
            error = paid + rng.standard_normal() - guessed
            for i in range(features):
                gain = chosen[i] / (1.0 + spread)
                weights[arm, i] += gain * error
                for j in range(features):
                    inverse[arm, i, j] -= gain * chosen[j]
    return regret
