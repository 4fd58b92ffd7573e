"""The Bernoulli divergence and its confidence bounds, in plain Python that a policy may call."""

from math import exp, inf, log, sqrt

MOST_ROUNDS = 100  # about five are usual
CONVERGED = 1e-8  # of a step, against the distance to the mean and to 1. The next would be its square


def kl(p: float, q: float) -> float:
    """The Kullback–Leibler divergence of Bernoulli(q) from Bernoulli(p).

    Args:
        p, q: From 0 to 1.

    >>> round(kl(0.5, 0.25), 6), kl(0, 0), kl(0.5, 1)
    (0.143841, 0.0, inf)
    """
    if not (0 <= p <= 1 and 0 <= q <= 1):
        raise ValueError("kl() needs two probabilities, from 0 to 1")
    return max(_term(float(p), float(q)) + _term(1.0 - p, 1.0 - q), 0.0)


def _term(p: float, q: float) -> float:
    if p == 0:
        return 0.0
    return p * log(p / q) if q > 0 else inf


def kl_upper(mean: float, level: float) -> float:
    """The largest q with `kl(mean, q) <= level`: KL-UCB's index, at a level of ln t / n.

    Args:
        mean: From 0 to 1.
        level: At least 0.

    >>> round(kl_upper(0.5, kl(0.5, 0.75)), 12)
    0.75
    """
    if not (0 <= mean <= 1 and level >= 0):
        raise ValueError("a KL bound needs a mean from 0 to 1, and a level of at least 0")
    if mean == 1:
        return 1.0
    # Pinsker's bound, or one that is tighter near 1. The divergence is convex, so Newton's steps stay above.
    q = min(mean + sqrt(level / 2), 1 - (1 - mean) * exp(-1 - level / (1 - mean)))
    for _ in range(MOST_ROUNDS):
        if not mean < q < 1:
            break
        step = (kl(mean, q) - level) * q * (1 - q) / (q - mean)
        q = max(q - max(step, 0.0), mean)
        if step <= CONVERGED * min(q - mean, 1 - q):
            break
    return q


def kl_lower(mean: float, level: float) -> float:
    """The smallest q with `kl(mean, q) <= level`.

    Args:
        mean, level: As for `kl_upper`.

    >>> round(kl_lower(0.5, kl(0.5, 0.25)), 12)
    0.25
    """
    return 1 - kl_upper(1 - mean, level)
