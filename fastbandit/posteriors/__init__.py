"""Beliefs about the arms: draws from them, and each arm's chance of being the best."""

from .betas import Betas
from .challenger import Challenger
from .quadrature import LARGEST_SHAPE, SMALLEST_SHAPE, Quadrature
from .ratios import GammaRatios
from .screening import ScreenedBetas
