"""What plain code gets for `math.log`, `math.exp` and `** 0.5`, whether it runs on lanes or not.

These cover all of float64. They carry their rounding errors along, so they nearly always give Python's bits.
"""

import math

import numpy as np
from numba import float64, int64

from .compiler.arithmetic import fma, polynomial, where
from .compiler.helpers import inline
from .compiler.vector import Lanes, bits_as, cast
from .elementary import ARTANH, EXPONENTIAL, LN2, LN2_REMAINDER, ROUNDER, power_of_two, split_mantissa

# ln 2 in two pieces. The first is short enough that its product with any exponent is exact.
LN2_HIGH = round(LN2 * 2**32) / 2**32
LN2_LOW = (LN2 - LN2_HIGH) + LN2_REMAINDER
SMALLEST_NORMAL = 2.0**-1022
SUBNORMAL_SHIFT = 54
SUBNORMAL_SCALE = 2.0**SUBNORMAL_SHIFT
EXPONENTIAL_TAIL = EXPONENTIAL[:-2]  # (e^r − 1 − r)/r²
ROUNDER_BITS = int(np.float64(ROUNDER).view(np.int64))
# Beyond these, e^x is 0 and infinity.
LOWEST_POWER = -746.0
HIGHEST_POWER = 710.0


@inline
def log(value: Lanes) -> Lanes:
    x = cast(value, float64)
    subnormal = x < SMALLEST_NORMAL
    exponent, f = split_mantissa(where(subnormal, x * SUBNORMAL_SCALE, x))
    exponent = where(subnormal, exponent - SUBNORMAL_SHIFT, exponent)
    # ln(1 + f) = f − f²/2 + tail
    s = f / (f + 2.0)
    square = s * s
    half_square = 0.5 * f * f
    tail = s * fma(polynomial(square, ARTANH), square, half_square)
    head = f - half_square
    head_error = ((f - head) - half_square) - fma(0.5 * f, f, -half_square)
    doublings = exponent * LN2_HIGH
    total = doublings + head
    total_error = (doublings - total) + head
    result = total + (total_error + (head_error + fma(exponent, LN2_LOW, tail)))
    return where(x > 0.0, where(x < math.inf, result, x), where(x == 0.0, -math.inf, math.nan))


@inline
def exp(value: Lanes) -> Lanes:
    x = min(HIGHEST_POWER, max(LOWEST_POWER, cast(value, float64)))  # in this order, NaN stays NaN
    rounded = fma(x, 1 / LN2, ROUNDER)
    power = rounded - ROUNDER
    rest = fma(power, -LN2, x)
    head = 1.0 + rest
    tail = rest * rest * polynomial(rest, EXPONENTIAL_TAIL)
    error = fma(power * -LN2_REMAINDER, head + tail, (1.0 - head) + rest)
    # Two factors reach the subnormal numbers and infinity, which one cannot.
    whole = bits_as(rounded, int64) - ROUNDER_BITS
    half = whole >> 1
    return (head + (error + tail)) * power_of_two(half) * power_of_two(whole - half)


@inline
def root(value: Lanes) -> Lanes:
    """`value ** 0.5`."""
    x = cast(value, float64)
    return where(x == -math.inf, math.inf, abs(math.sqrt(x)))


STAND_INS = {math.log: log, np.log: log, math.exp: exp, np.exp: exp}
