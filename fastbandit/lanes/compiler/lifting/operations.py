"""Python's operations on numbers, on lanes. Each has the same bits as Numba's for one run.

Only the usual case is written here. The runs in which a rule has a *doubt* do the statement again, alone.
"""

import math
import operator
from typing import Any, NamedTuple

import numpy as np
from numba import float64, int64

from ... import precise
from ..arithmetic import where
from ..helpers import inline
from ..vector import Lanes, cast

EXACT_QUOTIENTS = 2.0**52  # under it, dividing as floats has the right floor
WHOLE_RANGE = 2.0**63
SAFE_PRODUCT = 9.2e18  # a little under that, for the rounding of floats
LARGEST_SQUARED_POWER = 2**16  # past it, Numba calls `pow`


class Rule(NamedTuple):
    usual: Any
    doubt: Any = None  # takes the same operands
    only_errors: bool = True  # whether `usual` is right in all the doubtful runs that raise nothing


@inline
def _same(x: Lanes) -> Lanes:
    return x


@inline
def _is_zero(x: Lanes) -> Lanes:
    return x == 0


@inline
def _is_negative(x: Lanes) -> Lanes:
    return ~(x >= 0)


@inline
def _is_not_positive(x: Lanes) -> Lanes:
    return ~(x > 0)


@inline
def _is_nan(x: Lanes) -> Lanes:
    return x != x


@inline
def _is_infinite(x: Lanes) -> Lanes:
    return abs(x) == math.inf


@inline
def _is_finite(x: Lanes) -> Lanes:
    return abs(x) < math.inf


@inline
def _divides_by_zero(x: Lanes, y: Lanes) -> Lanes:
    return y == 0


@inline
def _sum_overflows(x: Lanes, y: Lanes) -> Lanes:
    total = x + y
    return (x ^ total) & (y ^ total) < 0


@inline
def _difference_overflows(x: Lanes, y: Lanes) -> Lanes:
    return (x ^ y) & (x ^ (x - y)) < 0


@inline
def _product_is_large(x: Lanes, y: Lanes) -> Lanes:
    return abs(cast(x, float64) * cast(y, float64)) > SAFE_PRODUCT


@inline
def _is_no_whole(x: Lanes) -> Lanes:
    return ~(abs(x) < WHOLE_RANGE)


@inline
def _truncated(x: Lanes) -> Lanes:
    return cast(where(_is_no_whole(x), 0.0, x), int64)  # LLVM leaves the conversion of those undefined


@inline
def _floor(x: Lanes) -> Lanes:
    return _truncated(math.floor(x))


@inline
def _ceiling(x: Lanes) -> Lanes:
    return -_floor(-x)


@inline
def _rounded(x: Lanes) -> Lanes:
    return _truncated(np.rint(x))


@inline
def _quotient(x: Lanes, y: Lanes) -> Lanes:
    return _floor(x / y)


@inline
def _remainder(x: Lanes, y: Lanes) -> Lanes:
    return x - _quotient(x, y) * y


@inline
def _quotient_is_inexact(x: Lanes, y: Lanes) -> Lanes:
    return (max(abs(cast(x, float64)), abs(cast(y, float64))) >= EXACT_QUOTIENTS) | (y == 0)


@inline
def _shifted_right(x: Lanes, count: Lanes) -> Lanes:
    return x >> (count & 63)


@inline
def _count_is_outside(x: Lanes, count: Lanes) -> Lanes:
    return count != count & 63


@inline
def _power(base: Lanes, exponent: int) -> Lanes:
    """By repeated squaring, of an exponent that is not negative."""
    product = where(exponent & 1, base, 1)
    for bit in range(1, 17):
        if exponent >> bit == 0:
            break
        base *= base
        product = where(exponent >> bit & 1, product * base, product)
    return product


@inline
def _power_is_unusual(base: Lanes, exponent: int) -> bool:
    return not 0 <= exponent <= LARGEST_SQUARED_POWER


@inline
def _whole_power_is_unusual(base: Lanes, exponent: int) -> Lanes:
    return (abs(_power(cast(base, float64), exponent)) > SAFE_PRODUCT) | _power_is_unusual(base, exponent)


COMPARISONS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)
BITWISE = (operator.and_, operator.or_, operator.xor, operator.invert)

# The result is then converted to the type that it has in one run.
ON_BOOLEANS: dict[Any, Rule] = {
    **{function: Rule(function) for function in (*COMPARISONS, *BITWISE)},
    **dict.fromkeys((bool, int, float, operator.truth), Rule(_same)),
    operator.not_: Rule(_is_zero),
}
ON_NUMBERS: dict[Any, Rule] = {
    **ON_BOOLEANS,
    **{function: Rule(function) for function in (operator.neg, abs)},
    operator.truediv: Rule(operator.truediv, _divides_by_zero),
    math.sqrt: Rule(math.sqrt, _is_negative),
    math.log: Rule(precise.log, _is_not_positive),
    math.exp: Rule(precise.exp),
    np.sqrt: Rule(math.sqrt),
    np.log: Rule(precise.log),
    np.exp: Rule(precise.exp),
}
ON_WHOLE_NUMBERS: dict[Any, Rule] = {
    **ON_NUMBERS,
    operator.add: Rule(operator.add, _sum_overflows),
    operator.sub: Rule(operator.sub, _difference_overflows),
    operator.mul: Rule(operator.mul, _product_is_large),
    operator.floordiv: Rule(_quotient, _quotient_is_inexact, only_errors=False),
    operator.mod: Rule(_remainder, _quotient_is_inexact, only_errors=False),
    operator.rshift: Rule(_shifted_right, _count_is_outside, only_errors=False),
    operator.pow: Rule(_power, _whole_power_is_unusual, only_errors=False),
}
ON_FLOATS: dict[Any, Rule] = {
    **ON_NUMBERS,
    **{function: Rule(function) for function in (operator.add, operator.sub, operator.mul)},
    **dict.fromkeys((math.fabs, np.abs), Rule(abs)),
    **dict.fromkeys((int, math.trunc), Rule(_truncated, _is_no_whole, only_errors=False)),
    math.floor: Rule(_floor, _is_no_whole, only_errors=False),
    math.ceil: Rule(_ceiling, _is_no_whole, only_errors=False),
    round: Rule(_rounded, _is_no_whole, only_errors=False),
    math.isnan: Rule(_is_nan),
    math.isinf: Rule(_is_infinite),
    math.isfinite: Rule(_is_finite),
    operator.pow: Rule(_power, _power_is_unusual, only_errors=False),
}
SQUARE_ROOT = Rule(precise.root, _is_negative)
