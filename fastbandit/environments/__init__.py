"""What policies play against."""

from .base import Environment
from .bounds import lai_robbins
from .families import Bernoulli, Exponential, Gaussian, Poisson
from .log import Log
from .table import Table

__all__ = [
    "Bernoulli",
    "Environment",
    "Exponential",
    "Gaussian",
    "Log",
    "Poisson",
    "Table",
    "lai_robbins",
]
