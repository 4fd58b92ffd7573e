"""Fast, exact Monte Carlo studies of multi-armed bandits."""

from . import kinds, lanes
from .data import read_counts, read_log, read_table
from .environments import (
    Bernoulli,
    Environment,
    Exponential,
    Gaussian,
    Log,
    Poisson,
    Table,
    lai_robbins,
)
from .kinds import *  # noqa: F403
from .kinds.loading import load
from .parts import Array, PerArm, PerRun
from .policies import (
    IMED,
    KLUCB,
    MOSS,
    UCB,
    Batched,
    ConstantStep,
    EpsilonGreedy,
    Exp3,
    ExploreThenCommit,
    GammaThompson,
    GaussianThompson,
    Gradient,
    Policy,
    PolynomialStep,
    SampleAverage,
    Thompson,
    TopTwoThompson,
    UnbiasedStep,
    Uniform,
)
from .studies import grid
from .version import __version__

__all__ = [
    "IMED",
    "KLUCB",
    "MOSS",
    "UCB",
    "Array",
    "Batched",
    "Bernoulli",
    "ConstantStep",
    "Environment",
    "EpsilonGreedy",
    "Exp3",
    "ExploreThenCommit",
    "Exponential",
    "GammaThompson",
    "Gaussian",
    "GaussianThompson",
    "Gradient",
    "Log",
    "PerArm",
    "PerRun",
    "Poisson",
    "Policy",
    "PolynomialStep",
    "SampleAverage",
    "Table",
    "Thompson",
    "TopTwoThompson",
    "UnbiasedStep",
    "Uniform",
    "grid",
    "lai_robbins",
    "lanes",
    "load",
    "read_counts",
    "read_log",
    "read_table",
]
__all__ += kinds.__all__
