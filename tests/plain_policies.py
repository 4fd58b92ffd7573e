"""Every policy as an obvious scalar float64 loop, written from its paper. It imports nothing of fastbandit.

The benchmarks time these, and the tests hold the library's policies against them.
"""

import math

import numpy as np
from numba import njit

inlined = njit(fastmath=True, inline="always")
UNPULLED = 1e300


@inlined
def bernoulli(rng, mean):
    return 1.0 if rng.random() < mean else 0.0


@inlined
def gaussian(rng, mean):
    return mean + rng.standard_normal()


@inlined
def poisson(rng, mean):
    return float(rng.poisson(mean))


@inlined
def exponential(rng, mean):
    return mean * rng.standard_exponential()


@inlined
def argmax(rng, values):
    arm, ties = 0, 1
    for k in range(1, len(values)):
        if values[k] > values[arm]:
            arm, ties = k, 1
        elif values[k] == values[arm]:
            ties += 1
            if rng.random() * ties < 1:
                arm = k
    return arm


@inlined
def sample(rng, probabilities):
    u, arm = rng.random(), 0
    while arm < len(probabilities) - 1 and u >= probabilities[arm]:
        u -= probabilities[arm]
        arm += 1
    return arm


@inlined
def kl(p, q):
    p, q = min(max(p, 1e-15), 1 - 1e-15), min(max(q, 1e-15), 1 - 1e-15)
    return p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q))


@inlined
def no_update(arm, reward, step, total, scores, own):
    pass


def loop(choose, pull=bernoulli, learn=no_update):
    """A function of (rng, means, horizon, runs) that returns each run's regret."""

    @njit(fastmath=True)
    def play(rng, means, horizon, runs):
        regret = np.empty(runs)
        for run in range(runs):
            pulls, total, scores, own = np.zeros((4, len(means)))
            for step in range(1, horizon + 1):
                arm = choose(rng, step, horizon, pulls, total, scores, own)
                reward = pull(rng, means[arm])
                learn(arm, reward, step, total, scores, own)
                pulls[arm] += 1
                total[arm] += reward
            regret[run] = (pulls * (means.max() - means)).sum()
        return regret

    return play


def by_index(index, pull=bernoulli, learn=no_update):
    """For policies that pull the arm with the largest index(rng, n, total, own, step, horizon per arm)."""

    @inlined
    def choose(rng, step, horizon, pulls, total, scores, own):
        for k in range(len(pulls)):
            scores[k] = index(rng, pulls[k], total[k], own[k], step, horizon / len(pulls))
        return argmax(rng, scores)

    return loop(choose, pull, learn)


@inlined
def beta_draw(rng, n, total, own, step, share):
    return rng.beta(1 + total, 1 + n - total)


@inlined
def normal_draw(rng, n, total, own, step, share):
    return total / (n + 1) + rng.standard_normal() / math.sqrt(n + 1)


@inlined
def normal_inverse_gamma_draw(rng, n, total, squares, step, share):
    variance = (1 + (squares - total * total / (n + 1)) / 2) / rng.standard_gamma(1 + n / 2)
    return total / (n + 1) + rng.standard_normal() * math.sqrt(variance / (n + 1))


@inlined
def add_square(arm, reward, step, total, scores, own):
    own[arm] += reward * reward


@inlined
def poisson_rate_draw(rng, n, total, own, step, share):
    return rng.standard_gamma(1 + total) / (1 + n)


@inlined
def exponential_mean_draw(rng, n, total, own, step, share):
    return (1 + total) / rng.standard_gamma(1 + n)


@inlined
def klucb_index(rng, n, total, own, step, share):
    if n == 0:
        return UNPULLED
    low, high, limit = total / n, 1.0, math.log(step) / n
    while high - low > 1e-6:
        middle = (low + high) / 2
        low, high = (low, middle) if kl(total / n, middle) > limit else (middle, high)
    return high


@inlined
def moss_index(rng, n, total, own, step, share):
    return total / n + math.sqrt(max(0.0, math.log(share / n)) / n) if n else UNPULLED


@inlined
def ucb(rng, step, horizon, pulls, total, scores, own):
    reach = 2 * math.log(step)
    for k in range(len(pulls)):
        scores[k] = total[k] / pulls[k] + math.sqrt(reach / pulls[k]) if pulls[k] else UNPULLED
    return argmax(rng, scores)


@inlined
def imed(rng, step, horizon, pulls, total, scores, own):
    best = 0.0
    for k in range(len(pulls)):
        best = max(best, total[k] / max(pulls[k], 1))
    for k in range(len(pulls)):
        n = pulls[k]
        scores[k] = -(n * kl(total[k] / n, best) + math.log(n)) if n else UNPULLED
    return argmax(rng, scores)


@inlined
def epsilon_greedy(rng, step, horizon, pulls, total, scores, own):
    if rng.random() < 0.1:
        return int(rng.random() * len(pulls))
    for k in range(len(pulls)):
        scores[k] = total[k] / max(pulls[k], 1)
    return argmax(rng, scores)


@inlined
def uniform(rng, step, horizon, pulls, total, scores, own):
    return int(rng.random() * len(pulls))


@inlined
def explore_then_commit(rng, step, horizon, pulls, total, scores, own):
    """Twenty pulls of each arm."""
    if step <= 20 * len(pulls):
        return (step - 1) % len(pulls)
    if step == 20 * len(pulls) + 1:
        own[0] = argmax(rng, total)
    return int(own[0])


@inlined
def top_two(rng, step, horizon, pulls, total, scores, own):
    leader, challenged = -1, rng.random() < 0.5
    while True:
        for k in range(len(pulls)):
            scores[k] = rng.beta(1 + total[k], 1 + pulls[k] - total[k])
        arm = argmax(rng, scores)
        if not challenged or (leader >= 0 and arm != leader):
            return arm
        leader = arm


@inlined
def discounted(rng, step, horizon, pulls, total, scores, failures):
    """A discount of 0.99. `total` holds the discounted successes."""
    for k in range(len(pulls)):
        scores[k] = rng.beta(1 + total[k], 1 + failures[k])
        total[k] *= 0.99
        failures[k] *= 0.99
    return argmax(rng, scores)


@inlined
def add_failure(arm, reward, step, total, scores, failures):
    failures[arm] += 1 - reward


@inlined
def softmax(scores, preferences, even_share):
    top, weight = preferences.max(), 0.0
    for k in range(len(scores)):
        scores[k] = math.exp(preferences[k] - top)
        weight += scores[k]
    for k in range(len(scores)):
        scores[k] = (1 - even_share) * scores[k] / weight + even_share / len(scores)


@inlined
def gradient(rng, step, horizon, pulls, total, scores, preferences):
    softmax(scores, preferences, 0.0)
    return sample(rng, scores)


@inlined
def gradient_update(arm, reward, step, total, scores, preferences):
    push = 0.1 * (reward - total.sum() / (step - 1)) if step > 1 else 0.0
    for k in range(len(scores)):
        preferences[k] += push * ((k == arm) - scores[k])


@inlined
def exp3(rng, step, horizon, pulls, total, scores, logarithms):
    softmax(scores, logarithms, 0.1)
    return sample(rng, scores)


@inlined
def exp3_update(arm, reward, step, total, scores, logarithms):
    logarithms[arm] += 0.1 * reward / (len(scores) * scores[arm])
