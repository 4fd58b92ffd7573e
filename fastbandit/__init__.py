"""Fast, exact Monte Carlo studies of multi-armed bandits."""

from . import lanes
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
from .grids import grid
from .lanes import PerArm, PerRun
from .planning import calibrate, trial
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
from .results import load
from .studies import evolve, simulate, track
from .trials import Design
from .version import __version__

__all__ = [
    "IMED",
    "KLUCB",
    "MOSS",
    "UCB",
    "Batched",
    "Bernoulli",
    "ConstantStep",
    "Design",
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
    "calibrate",
    "evolve",
    "grid",
    "lai_robbins",
    "lanes",
    "load",
    "read_counts",
    "read_log",
    "read_table",
    "simulate",
    "track",
    "trial",
]
