"""Any process whose step is a user's function."""

from ...results import Kind
from .result import EvolveResult
from .verb import evolve

KIND = Kind(EvolveResult)
