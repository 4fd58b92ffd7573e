"""Lai and Robbins's asymptotic bound."""

from typing import TypeGuard

import numpy as np

from .. import checks
from .environment import Environment
from .families import Bernoulli, Exponential, Family, Gaussian
from .means import Fixed


def has_fixed_means(environment: Environment) -> TypeGuard[Family]:
    """Whether it is of a known family, with means that never move."""
    is_fixed = isinstance(environment, Family) and isinstance(environment.source, Fixed)
    return is_fixed and not getattr(environment, "drift", None)


def lai_robbins(environment: Environment) -> float:
    """The asymptotic slope of regret against ln T: the sum over worse arms of gap / KL(arm, best arm).

    No policy that does well on every instance has a smaller one (Lai and Robbins 1985). It is not a floor
    at a finite horizon.

    Args:
        environment: A `Bernoulli`, `Gaussian`, `Poisson` or `Exponential` with fixed means.

    >>> round(lai_robbins(Bernoulli([0.17, 0.13, 0.07, 0.12, 0.27, 0.01, 0.11, 0.21, 0.10, 0.05])), 4)
    22.2743
    """
    if not isinstance(environment, Environment):
        raise TypeError(f"lai_robbins needs an environment, not {checks.brief(environment)}")
    if not has_fixed_means(environment):
        raise ValueError(f"lai_robbins needs a family with fixed means, not {checks.brief(environment)}")
    means = environment.means
    best = means.max()
    worse = means < best
    mean = means[worse]
    gap = best - means[worse]
    with np.errstate(divide="ignore", invalid="ignore"):  # an infinite divergence makes an arm free
        if isinstance(environment, Gaussian):
            divergence = gap**2 / (2 * np.broadcast_to(environment.sd, means.shape)[worse] ** 2)
        elif isinstance(environment, Exponential):
            divergence = _excess(-gap / best)
        else:
            divergence = _poisson_divergence(mean, gap)
            if isinstance(environment, Bernoulli):
                divergence += _poisson_divergence(1 - mean, -gap)
    return float((gap / divergence).sum())


def _poisson_divergence(mean: np.ndarray, gap: np.ndarray) -> np.ndarray:
    return np.where(mean > 0, mean * _excess(gap / mean), gap)


def _excess(x: np.ndarray) -> np.ndarray:
    """x − ln(1 + x), which cancels between close arms unless it is expanded."""
    return np.where(abs(x) < 1e-4, x**2 * (1 / 2 - x / 3 + x**2 / 4), x - np.log1p(x))
