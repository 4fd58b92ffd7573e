"""Logarithms, exponentials and sines of lanes, as polynomials that give the same bits on every machine."""

from math import factorial, inf, nan

from numba import float32, float64, int32, int64, uint64

from .compiler.arithmetic import any_lane, fma, polynomial, where
from .compiler.helpers import inline
from .compiler.vector import Lanes, bits_as, cast

LN2 = 0.6931471805599453
LN2_REMAINDER = 2.3190468138462996e-17
HALF_LOG_TWO_PI = 0.9189385332046728
ROOT_HALF_BITS = 0x3FE6A09E667F3BCD  # √½, as a float64
ROOT_HALF_BITS32 = 0x3F3504F3
ONE_BITS = 0x3FF0000000000000
TWO_TO_52_BITS = 0x4330000000000000
EXPONENT_BIAS = 1023
ROUNDER = 1.5 * 2.0**52  # adding it rounds to a whole number, which then stands in the low bits

# Series, highest power first.
ARTANH = tuple(2 / (2 * k + 1) for k in range(10, 0, -1))
EXPONENTIAL = tuple(1 / factorial(k) for k in range(13, -1, -1))
STIRLING = (1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)

# Chebyshev interpolants, good to float32: (ln(1 + f) − f)/f² for 1 + f in [√½, √2], and sin(x)/x and cos(x)
# in x² for |x| ≤ π/4.
LOG32 = (
    *(-0.07673641, 0.12722673, -0.13127555, 0.14204855, -0.16626646),
    *(0.20001234, -0.2500078, 0.3333333, -0.49999997),
)
SINE32 = (-0.00019503904, 0.0083320355, -0.16666651, 1.0)
COSINE32 = (2.4379831e-05, -0.0013886618, 0.041666616, -0.5, 1.0)


@inline
def log32(x: Lanes) -> Lanes:
    """The logarithm of positive, normal float32 lanes."""
    bits = bits_as(x, int32)
    exponent = (bits - ROOT_HALF_BITS32) >> 23
    f = bits_as(bits - (exponent << 23), float32) - 1.0
    return fma(cast(exponent, float32), LN2, fma(polynomial(f, LOG32), f * f, f))


@inline
def sine_and_cosine32(x: Lanes) -> tuple[Lanes, Lanes]:
    """For float32 lanes within π/4 of zero."""
    square = x * x
    return x * polynomial(square, SINE32), polynomial(square, COSINE32)


@inline
def split_mantissa(x: Lanes) -> tuple[Lanes, Lanes]:
    """The whole k and the f for which a positive, normal x is 2^k·(1 + f), with 1 + f in [√½, √2)."""
    bits = bits_as(x, uint64)
    biased = (bits + (ONE_BITS - ROOT_HALF_BITS)) >> 52
    exponent = bits_as(biased | TWO_TO_52_BITS, float64) - (2.0**52 + EXPONENT_BIAS)
    return exponent, bits_as(bits - ((biased - EXPONENT_BIAS) << 52), float64) - 1.0


@inline
def power_of_two(whole: Lanes) -> Lanes:
    """Of int64 lanes, of which only the low 12 bits count."""
    return bits_as((whole + EXPONENT_BIAS) << 52, float64)


@inline
def log(value: Lanes) -> Lanes:
    """The natural logarithm in float64. Numbers under 2.2e-308 count as 0."""
    x = cast(value, float64)
    exponent, f = split_mantissa(x)
    s = f / (f + 2.0)
    square = s * s
    result = fma(exponent, LN2, fma(s, fma(polynomial(square, ARTANH), square, -f), f))
    return where(x >= 2.0**-1022, where(x < inf, result, x), where(x >= 0.0, -inf, nan))


@inline
def exp(value: Lanes) -> Lanes:
    """The exponential in float64: 0 under −708, and infinite over 709."""
    x = cast(value, float64)
    rounded = fma(x, 1 / LN2, ROUNDER)
    power = rounded - ROUNDER
    rest = fma(power, -LN2_REMAINDER, fma(power, -LN2, x))
    scale = power_of_two(bits_as(rounded, int64))
    return where(x < -708.0, 0.0, where(x > 709.0, inf, polynomial(rest, EXPONENTIAL) * scale))


@inline
def stirling_remainder(x: Lanes) -> Lanes:
    """ln Γ(x) − ((x − ½) ln x − x + ½ ln 2π), to 1e-12 for x ≥ 7."""
    inverse = 1.0 / x
    return inverse * polynomial(inverse * inverse, STIRLING)


@inline
def log_gamma(value: Lanes) -> Lanes:
    """ln Γ(x) for x > 0."""
    x = cast(value, float64)
    small = x < 8.0
    shift = zeros_like(x)
    if any_lane(small):  # Γ(x) = Γ(x + 8)/(x(x + 1)...(x + 7))
        product = x
        for i in range(1, 8):
            product *= x + i
        x = where(small, x + 8.0, x)
        shift = log(where(small, product, 1.0))
    return fma(x - 0.5, log(x), HALF_LOG_TWO_PI - x) + stirling_remainder(x) - shift


@inline
def zeros_like(x: Lanes) -> Lanes:
    """Zero, with the type and width of a finite `x`."""
    return x * 0.0
