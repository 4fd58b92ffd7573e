"""The density of a Beta variable's log-odds, x^a·(1 − x)^b / B(a, b), on plain numbers.

It is in Loader's (2000) saddle-point form, since differences of ln Γ are 0.7% out at counts of 1e12.
"""

from numba import float64

from ..lanes import cast, lane, log_gamma, outline, polynomial
from ..lanes.elementary import ARTANH, HALF_LOG_TWO_PI, stirling_remainder
from ..lanes.plain import exp, log

SERIES_REACH = 0.17  # of the series for artanh
NEGLIGIBLE_TAIL = 1e-20
CONVERGED = 1e-13


@outline
def _remainder(x: float) -> float:
    if x >= 8.0:
        return lane(stirling_remainder(cast(x, float64)), 0)
    return lane(log_gamma(x), 0) - ((x - 0.5) * log(x) - x + HALF_LOG_TWO_PI)


@outline
def log_peak(a: float, b: float) -> float:
    """The log-density at the mode, where the odds are a/b."""
    return 0.5 * log(a / (a + b) * b) - HALF_LOG_TWO_PI + _remainder(a + b) - _remainder(a) - _remainder(b)


@outline
def _half_deviance(count: float, expected: float) -> float:
    """count·ln(count/expected) + expected − count."""
    v = (count - expected) / (count + expected)
    if abs(v) < SERIES_REACH:
        return v * (count - expected + count * v * v * lane(polynomial(cast(v * v, float64), ARTANH), 0))
    return count * log(count / expected) + expected - count


@outline
def fall(a: float, b: float, x: float, rest: float) -> float:
    """How far the log-density at x lies under its peak. `rest` is 1 − x."""
    return _half_deviance(a, (a + b) * x) + _half_deviance(b, (a + b) * rest)


@outline
def slope(a: float, b: float, x: float, rest: float) -> float:
    """The derivative of the log-density by the log-odds. It only ever falls."""
    return a * rest - b * x


@outline
def below(a: float, b: float, x: float, rest: float) -> float:
    """The Beta distribution function, from the continued fraction for the smaller tail (DLMF 8.17.22)."""
    mirrored = x * (b + 1.0) > rest * (a + 1.0)
    if mirrored:
        a, b, x, rest = b, a, rest, x
    tail = exp(log_peak(a, b) - fall(a, b, x, rest)) / a
    if tail > NEGLIGIBLE_TAIL:  # Lentz's method
        c = 1.0
        d = 1.0 / (1.0 - (a + b) * x / (a + 1.0))
        m = 0.0
        change = 0.0
        tail *= d
        while abs(change - 1.0) > CONVERGED:
            m += 1.0
            even = m * (b - m) * x / ((a + 2.0 * m - 1.0) * (a + 2.0 * m))
            odd = -(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0))
            c = 1.0 + even / c
            d = 1.0 / (1.0 + even * d)
            tail *= c * d
            c = 1.0 + odd / c
            d = 1.0 / (1.0 + odd * d)
            change = c * d
            tail *= change
    return 1.0 - tail if mirrored else tail
