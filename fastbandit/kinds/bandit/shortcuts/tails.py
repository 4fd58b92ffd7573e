"""Tails of a Beta variable's log-odds beyond a line, bounded by the tangent to the log-density there."""

from math import inf

from ....lanes import outline
from ....lanes.plain import exp, expm1, log1p, logistic, softplus
from ....random.density import fall, log_peak, slope


@outline
def envelope_mass(a: float, b: float, x: float, rest: float, side: float) -> float:
    """A bound on the mass above (`side` 1) or below (−1) the probability x. Infinite if the mode is there."""
    decay = -side * slope(a, b, x, rest)
    return exp(log_peak(a, b) - fall(a, b, x, rest)) / decay if decay > 0.0 else inf


@outline
def shortfall(n: float, line: float, distance: float) -> float:
    """How far the log-density lies under its tangent at `line`, at `line + distance`. `n` is a + b."""
    if line > 0.0:  # it is symmetric, and more precise on this side
        line = -line
        distance = -distance
    x = logistic(line)[0]
    rise = log1p(x * expm1(distance)) if abs(distance) < 1.0 else softplus(line + distance) - softplus(line)
    return n * (rise - x * distance)
