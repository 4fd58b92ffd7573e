"""Marsaglia and Tsang's (2000) gamma sampler, for two draws at once.

With d = shape − ⅓ and z normal, the proposal is d·(1 + x)³ where x = z/√(9d). One uniform accepts or rejects
the pair. The deviations x are float32, and all that is built from them is float64.
"""

from math import sqrt

from numba import float32, float64

from ..lanes import Lanes, any_lane, cast, fma, inline, polynomial, where
from ..lanes.elementary import log32
from .generator import Generator

CERTAIN = 2.0**100  # a shape so large that its draw equals it, to float64

# (ln(1 + x) − x + x²/2 − x³/3) / x⁴, highest power first
LOG_REMAINDER = (1 / 9, -1 / 8, 1 / 7, -1 / 6, 1 / 5, -1 / 4)


@inline
def boosted(shape: Lanes) -> tuple[Lanes, Lanes]:
    """d, and the power of a uniform to multiply by: Gamma(a) = Gamma(a + 1)·U^(1/a), for a under 1."""
    small = shape < 1.0
    return shape + where(small, 2 / 3, -1 / 3), where(small, 1.0 / shape, 0.0)


@inline
def log_boost(stream: Generator, power_a: Lanes, power_b: Lanes) -> Lanes:
    return power_a * log32(stream.uniform32()) - power_b * log32(stream.uniform32())


@inline
def deviation_scale(d: Lanes) -> Lanes:
    return (1 / 3) / sqrt(cast(d, float32))


@inline
def odds(centre: Lanes, x_a: Lanes, x_b: Lanes) -> Lanes:
    """The ratio of the two draws, where `centre` is that of their d. Float32 would misorder close arms."""
    root = cast((x_a - x_b) / (x_b + 1.0), float64) + 1.0
    return (root * root) * (root * centre)


@inline
def doubtful(z_a: Lanes, z_b: Lanes, x_a: Lanes, x_b: Lanes, u: Lanes) -> Lanes:
    """Where a cheap bound cannot accept: −ln(acceptance) is at most z²x² / (12·min(1, 1 + x))."""
    a = z_a * x_a
    b = z_b * x_b
    return u * fma(min(min(x_a, x_b), 0.0), 12.0, 12.0) <= fma(a, a, b * b)


@inline
def log_acceptance(z: Lanes, x: Lanes) -> Lanes:
    """The full test, in a form that does not cancel when d is large."""
    square = x * x
    direct = (log32(max(x + 1.0, 1e-30)) - fma(fma(x, 1 / 3, -0.5), square, x)) / square
    return z * z * (1 / 3) * where(square < 0.01, square * polynomial(x, LOG_REMAINDER), direct)


@inline
def rejected(z_a: Lanes, z_b: Lanes, x_a: Lanes, x_b: Lanes, u: Lanes) -> Lanes:
    failed = log32(max(1.0 - u, 1e-30)) > log_acceptance(z_a, x_a) + log_acceptance(z_b, x_b)
    return failed | (min(x_a, x_b) <= -1.0)


@inline
def gamma_deviations(stream: Generator, scale_a: Lanes, scale_b: Lanes, wanted: Lanes) -> tuple[Lanes, Lanes]:
    """An accepted pair of x in each lane that wants one."""
    kept_a = cast(0.0, float32)
    kept_b = cast(0.0, float32)
    while any_lane(wanted):
        position = stream.position()
        z_a, z_b = stream.normal_pair32()
        u = stream.uniform32()
        stream.rewind(~wanted, position)
        x_a = z_a * scale_a
        x_b = z_b * scale_b
        kept_a = where(wanted, x_a, kept_a)
        kept_b = where(wanted, x_b, kept_b)
        wanted &= doubtful(z_a, z_b, x_a, x_b, u)
        if any_lane(wanted):
            wanted &= rejected(z_a, z_b, x_a, x_b, u)
    return kept_a, kept_b
