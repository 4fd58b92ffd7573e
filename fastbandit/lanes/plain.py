"""Float64 functions of plain numbers, with the same bits on every machine, which libm does not promise."""

from numba import float64

from . import elementary
from .compiler.arithmetic import polynomial
from .compiler.helpers import outline
from .compiler.vector import cast, lane

EXPM1 = elementary.EXPONENTIAL[:-1]
EXPM1_REACH = 0.35  # just over ln(2)/2, within which that series is exact to float64


@outline
def log(x: float) -> float:
    return lane(elementary.log(x), 0)


@outline
def exp(x: float) -> float:
    return lane(elementary.exp(x), 0)


@outline
def log1p(x: float) -> float:
    rounded = 1.0 + x
    if rounded == 1.0:
        return x
    return log(rounded) * (x / (rounded - 1.0))  # the second factor undoes the rounding


@outline
def expm1(x: float) -> float:
    return x * lane(polynomial(cast(x, float64), EXPM1), 0) if abs(x) < EXPM1_REACH else exp(x) - 1.0


@outline
def softplus(y: float) -> float:
    """ln(1 + e^y)."""
    return max(y, 0.0) + log1p(exp(-abs(y)))


@outline
def logistic(y: float) -> tuple[float, float]:
    """The probability with log-odds y, and its complement, each to full relative precision."""
    odds = exp(-abs(y))
    large = 1.0 / (1.0 + odds)
    return (large, odds * large) if y >= 0.0 else (odds * large, large)
