"""More policies as obvious loops: those that heed variances, mirror descent, and those that forget."""

import math

import numpy as np
from numba import njit
from scipy.special import betaincinv

from .plain_policies import UNPULLED, add_square, argmax, bernoulli, inlined, kl, loop, sample


def by_variance(bonus):
    @inlined
    def choose(rng, step, horizon, pulls, total, scores, squares):
        reach = math.log(step)
        for k in range(len(pulls)):
            if pulls[k] == 0:
                scores[k] = UNPULLED
                continue
            mean = total[k] / pulls[k]
            scores[k] = mean + bonus(max(squares[k] / pulls[k] - mean * mean, 0.0), reach / pulls[k])
        return argmax(rng, scores)

    return loop(choose, learn=add_square)


@inlined
def tuned_bonus(variance, rate):
    return math.sqrt(rate * min(0.25, variance + math.sqrt(2 * rate)))


@inlined
def bernstein_bonus(variance, rate):
    return math.sqrt(2 * variance * rate) + 3 * rate


def bayes_ucb(rng, means, horizon, runs):
    """SciPy does not compile, so this takes all runs at once, and solves equal posteriors only once."""
    regret = np.zeros(runs)
    shapes = np.full((runs, len(means)), 1 + 1j)  # a + bi
    for step in range(1, horizon + 1):
        distinct, places = np.unique(shapes, return_inverse=True)
        scores = betaincinv(distinct.real, distinct.imag, 1 - 1 / step)[places].reshape(shapes.shape)
        tied = scores == scores.max(axis=1, keepdims=True)
        arms = np.argmax(tied * (1 + rng.random(shapes.shape)), axis=1)
        shapes[np.arange(runs), arms] += np.where(rng.random(runs) < means[arms], 1, 1j)
        regret += means.max() - means[arms]
    return regret


@inlined
def boltzmann(rng, step, horizon, pulls, total, scores, means):
    """A temperature of 0.1."""
    if step <= len(pulls):
        return argmax(rng, -pulls)
    for k in range(len(pulls)):
        means[k] = total[k] / pulls[k]
    top = means.max()
    for k in range(len(pulls)):
        scores[k] = math.exp((means[k] - top) / 0.1)
    scores /= scores.sum()
    return sample(rng, scores)


@njit(fastmath=True)
def tsallis_inf(rng, means, horizon, runs):
    """Newton's method starts from the last step's root."""
    regret = np.zeros(runs)
    chances = np.empty(len(means))
    gaps = means.max() - means
    for run in range(runs):
        losses = np.zeros(len(means))
        level = -math.sqrt(len(means))
        for step in range(1, horizon + 1):
            highest = losses.min() - math.sqrt(step)
            for _ in range(60):
                level = min(level, highest)
                total = slope = 0.0
                for k in range(len(means)):
                    inverse = 1 / (losses[k] - level)
                    chances[k] = step * inverse * inverse
                    total += chances[k]
                    slope += 2 * chances[k] * inverse
                if abs(total - 1) < 1e-8:
                    break
                level -= (total - 1) / slope
            arm = sample(rng, chances)
            losses[arm] += (1 - bernoulli(rng, means[arm])) / chances[arm]
            regret[run] += gaps[arm]
    return regret


@inlined
def beta_draw(rng, n, total, reach):
    return rng.beta(1 + total, 1 + n - total)


@inlined
def ucb_index(rng, n, total, reach):
    return total / n + math.sqrt(2 * reach / n) if n else UNPULLED


@njit(fastmath=True)
def klucb_index(rng, n, total, reach):
    """By Newton's method from above."""
    if n == 0:
        return UNPULLED
    mean, level = total / n, reach / n
    if mean >= 1 or level <= 0:
        return mean
    q = mean + math.sqrt(level / 2)
    if q > 0.99:  # a second bound, which is tighter near 1
        q = min(q, 1 - (1 - mean) * math.exp(-1 - level / (1 - mean)), 1 - 1e-12)
    for _ in range(60):
        excess = kl(mean, q) - level
        if excess < 1e-8 * level + 1e-15:
            break
        q -= excess * q * (1 - q) / (q - mean)
    return q


def windowed(index, window):
    @njit(fastmath=True)
    def play(rng, means, horizon, runs):
        regret = np.zeros(runs)
        gaps = means.max() - means
        pulled, paid = np.zeros(horizon + 1, np.int64), np.zeros(horizon + 1)
        for run in range(runs):
            pulls, total, scores = np.zeros((3, len(means)))
            for step in range(1, horizon + 1):
                reach = math.log(min(step, window))
                for k in range(len(means)):
                    scores[k] = index(rng, pulls[k], total[k], reach)
                arm = argmax(rng, scores)
                pulled[step], paid[step] = arm, bernoulli(rng, means[arm])
                pulls[arm] += 1
                total[arm] += paid[step]
                if step > window:
                    pulls[pulled[step - window]] -= 1
                    total[pulled[step - window]] -= paid[step - window]
                regret[run] += gaps[arm]
        return regret

    return play


@njit(fastmath=True)
def has_changed(sums, n, horizon):
    """Whether some fifth split of n rewards, given by their running sums, shows two means."""
    mean = sums[n] / n
    threshold = math.log(n**1.5 * math.sqrt(horizon))
    for split in range(5, n, 5):
        before, after = sums[split] / split, (sums[n] - sums[split]) / (n - split)
        if split * kl(before, mean) + (n - split) * kl(after, mean) > threshold:
            return True
    return False


@njit(fastmath=True)
def glr_klucb_on_schedule(rng, means, runs):
    """`means` has a row for each step."""
    horizon, arms = means.shape
    regret, scores, sums = np.zeros(runs), np.empty(arms), np.zeros((arms, horizon + 1))
    best = np.array([row.max() for row in means])
    for run in range(runs):
        pulls, episode, steps = np.zeros(arms, np.int64), 1, 0
        for step in range(horizon):
            if steps == 0:
                period = max(arms + 1, int(math.sqrt(arms * horizon / (episode * math.log(max(horizon, 2))))))
            arm = steps % period
            steps += 1
            if arm >= arms:
                reach = math.log(steps)
                for k in range(arms):
                    scores[k] = klucb_index(rng, pulls[k], sums[k, pulls[k]], reach)
                arm = argmax(rng, scores)
            pulls[arm] += 1
            sums[arm, pulls[arm]] = sums[arm, pulls[arm] - 1] + bernoulli(rng, means[step, arm])
            regret[run] += best[step] - means[step, arm]
            if pulls[arm] % 10 == 0 and has_changed(sums[arm], pulls[arm], horizon):
                pulls[:], episode, steps = 0, episode + 1, 0
    return regret


def glr_klucb(rng, means, horizon, runs):
    return glr_klucb_on_schedule(rng, np.tile(means, (horizon, 1)), runs)
