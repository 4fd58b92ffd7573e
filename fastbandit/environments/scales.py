"""Roughly how large an environment's rewards are, to judge whether a default prior suits them."""

import math
from typing import NamedTuple

import numpy as np

from .environment import Environment
from .families import Bernoulli, Exponential, Family, Gaussian
from .log import Log
from .means import DrawnFromBeta, DrawnFromNormal, Fixed, Means, Scheduled
from .table import Table

# Arms that stand for a random instance, in standard deviations from its centre.
TYPICAL_ARMS = np.array([-1.5, -1.0, 0.0, 1.0, 1.5])
RARE = 1e-3


class Scale(NamedTuple):
    arms: int
    worst: float  # the smallest mean
    runner_up: float
    best: float
    sd: float  # of a reward about its arm's mean

    @classmethod
    def of(cls, means: np.ndarray, variances: np.ndarray) -> "Scale":
        best = means.max()
        worse = means[means < best]
        runner_up = worse.max() if worse.size else best
        return cls(len(means), float(means.min()), float(runner_up), float(best), math.sqrt(variances.mean()))

    def is_out_of_reach(self, chance: float) -> bool:
        """Whether a prior is too low, given the `chance` that a draw from it beats the runner-up.

        Thompson sampling would settle for that arm, and never try the best. Among very many arms, though,
        the runner-up is rare even under the right prior.
        """
        return chance < min(RARE, 0.1 / self.arms)

    @property
    def centre(self) -> float:
        return (self.worst + self.best) / 2

    @property
    def width(self) -> float:
        """How far rewards spread, within an arm or between arms."""
        return max(self.best - self.worst, self.sd)

    def __str__(self) -> str:
        return f"means from about {self.worst:.4g} to {self.best:.4g}, and an sd of about {self.sd:.2g}"


def scale_of(environment: Environment) -> Scale | None:
    """None for a user's own environment, whose rewards are known only by playing it."""
    if isinstance(environment, Table):
        return Scale.of(environment.means, environment.rewards.var(axis=0))
    if isinstance(environment, Log):
        deviations = environment.cells - environment.means.repeat(environment.sizes)
        return Scale.of(environment.means, environment._averages_of(deviations**2))
    if isinstance(environment, Family):
        means = _first_means(environment.source)
        return Scale.of(means, _variances(environment, means))
    return None


def _first_means(source: Means) -> np.ndarray:
    if isinstance(source, Fixed):
        return source.values
    if isinstance(source, Scheduled):
        return source.table[0]
    if isinstance(source, DrawnFromNormal):
        return source.center + source.spread * TYPICAL_ARMS
    assert isinstance(source, DrawnFromBeta)
    a, b = source.prior
    mean = a / (a + b)
    spread = np.sqrt(mean * (1 - mean) / (a + b + 1))
    return np.clip(mean + spread * TYPICAL_ARMS, 0, 1)


def _variances(family: Family, means: np.ndarray) -> np.ndarray:
    if isinstance(family, Gaussian):
        return np.square(family.sd)
    if isinstance(family, Bernoulli):
        return means * (1 - means)
    return means**2 if isinstance(family, Exponential) else means
