"""What policies play against."""

from .bounds import lai_robbins
from .classification import Classification
from .contextual import ContextualEnvironment
from .counts import Counts
from .environment import Environment, check_environment, setting_in
from .families import Bernoulli, Exponential, Family, Gaussian, Poisson
from .linear import Linear, Logistic, SharedLinear
from .log import Log
from .scales import Scale, scale_of
from .table import Table
