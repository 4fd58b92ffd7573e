"""The largest and the smallest of each run's values."""

from .compiler.helpers import inline
from .compiler.vector import Lanes, Rows


@inline
def largest(values: Rows) -> Lanes:
    top = values[0]
    for arm in range(1, len(values)):
        top = max(values[arm], top)
    return top


@inline
def smallest(values: Rows) -> Lanes:
    least = values[0]
    for arm in range(1, len(values)):
        least = min(values[arm], least)
    return least
