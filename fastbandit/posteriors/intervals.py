"""The 95% intervals that results show, and whether one holds the truth."""

from math import sqrt

from ..lanes import outline
from ..random.density import below

INTERVAL = (0.025, 0.975)
INTERVAL_SDS = 1.959963984540054  # for a normal belief
# With both shapes over this, a Beta's quantiles there lie within 0.01 sd of the normal's.
NEARLY_NORMAL = 1e4
CLEAR = 0.05  # standard deviations from an end, within which the distribution function must decide


@outline
def beta_covers(a: float, b: float, truth: float) -> bool:
    """The distribution function costs as the square root of the shapes, so large ones seldom use it."""
    mean = a / (a + b)
    distance = abs(truth - mean) / sqrt(mean * (b / (a + b)) / (a + b + 1.0))
    if min(a, b) > NEARLY_NORMAL and abs(distance - INTERVAL_SDS) > CLEAR:
        return distance < INTERVAL_SDS
    return INTERVAL[0] <= below(a, b, truth, 1.0 - truth) <= INTERVAL[1]
