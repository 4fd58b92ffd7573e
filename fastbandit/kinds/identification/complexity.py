"""How hard it is to be sure of the best arm."""

import math

import numpy as np

from ... import checks
from ...environments import Environment, Gaussian
from ...studies.suitability import check_can_weigh

LOG_REACH = 60.0  # the ratios of pulls that are searched lie within e to this power, either way
HALVINGS = 50
CLOSE = 1e-4  # of p(1 − p): so near p, KL(p, q) is taken from its series


def characteristic_time(environment: Environment) -> float:
    """Garivier and Kaufmann's (2016) T*. As the risk shrinks, the best policies need T*·ln(1/risk) pulls.

    It is asymptotic: at usual risks they need more. If the best arms tie, it is infinite.

    Args:
        environment: One with fixed means: a `Gaussian`, or one with rewards in [0, 1], taken as Bernoulli.

    >>> import fastbandit as fb
    >>> round(characteristic_time(fb.Bernoulli([0.5, 0.45, 0.43, 0.4])), 2)
    989.79
    """
    means, sds = fixed_arms(environment) if isinstance(environment, Environment) else ((), ())
    if len(means) < 2:
        raise ValueError(
            f"characteristic_time needs two arms or more with fixed means, not {checks.brief(environment)}"
        )
    check_can_weigh("characteristic_time", environment)
    return time_for(np.array(means), np.array(sds))


def fixed_arms(environment: Environment) -> tuple[list[float], list[float]]:
    """Their means, and their sds if they are normal. Both are empty unless the means are fixed."""
    means = getattr(environment, "means", None)
    if not isinstance(means, np.ndarray) or means.ndim != 1 or getattr(environment, "drift", None):
        return [], []
    return means.tolist(), np.broadcast_to(environment.sd, len(means)).tolist() if isinstance(
        environment, Gaussian
    ) else []


def time_for(means: np.ndarray, sds: np.ndarray) -> float:
    """With x pulls of a rival for one of the best, the evidence grows at the rate A + x·B.

    A and B are their divergences from the pooled mean. At the optimum that rate is the same for every rival,
    and Σ A/B = 1. Both grow with x, so this bisects: for the rate, and within that for each rival's x.
    """
    best = int(means.argmax())
    gaps = means[best] - np.delete(means, best)
    if not gaps.all():
        return math.inf

    def divergences(ratios: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if sds.size:
            own = sds[best]
            others = np.delete(sds, best)
            pull = gaps / (others**2 + ratios * own**2)
            return (pull * ratios * own) ** 2 / 2, (pull * others) ** 2 / 2
        return _kl(means[best], -gaps * ratios / (1 + ratios)), _kl(means[best] - gaps, gaps / (1 + ratios))

    def ratios_at(rate: float) -> np.ndarray:
        low = np.full(len(gaps), -LOG_REACH)
        high = -low
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            ours, theirs = divergences(np.exp(middle))
            is_short = ours + np.exp(middle) * theirs < rate
            low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
        return np.exp(low)

    def imbalance(share: float) -> float:
        ours, theirs = divergences(ratios_at(share * fastest))
        return min((ours / np.maximum(theirs, checks.SMALLEST**3)).sum(), 2) - 1

    from scipy.optimize import brentq  # only here, since SciPy is slow to import

    fastest = divergences(np.full(len(gaps), math.exp(LOG_REACH)))[0].min()
    rate = fastest * brentq(imbalance, 0, 1, xtol=checks.SMALLEST, rtol=1e-12)
    return float((1 + ratios_at(rate).sum()) / rate)


def _kl(p: float | np.ndarray, distance: np.ndarray) -> np.ndarray:
    """KL(p, p + distance)."""
    from scipy.special import rel_entr

    between = p + distance * 2 / 3
    is_close = abs(distance) < CLOSE * p * (1 - p)
    series = distance**2 / np.where(is_close, 2 * between * (1 - between), 1)
    exact = rel_entr(p, np.maximum(p + distance, checks.SMALLEST)) + rel_entr(
        1 - p, np.maximum(1 - p - distance, checks.SMALLEST)
    )
    return np.where(is_close, series, exact)
