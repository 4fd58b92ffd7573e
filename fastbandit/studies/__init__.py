"""What every kind of study shares: its cases, its settings, and seeing its runs through."""

from .cases import Environments, environment_cases, labelled, policy_cases, shared_horizon
from .facts import ArmFacts, Facts
from .grids import grid
from .options import RunOptions
from .precision import Measure, t95
from .study import Case, Standing, Study
