"""Means and variances over runs, summed in an order that no width, thread or device changes.

Within a chunk, run r is added to partial sum r % 4, as its distance from the chunk's first run, which keeps
the variance exact when the mean is huge. Chunks are then merged in order.
"""

from numba import float64

from ..lanes import Lanes, LanesType, Pointer, fma, inline, lane_numbers, rows_at, sum_of_lanes, where

GROUP_BITS = 2
GROUP = 2**GROUP_BITS  # runs that are added at once, each to its own partial sum
PARTIAL_SUMS = LanesType(float64, GROUP)


@inline
def add_runs(
    total: Lanes, squares: Lanes, values: Pointer, first: int, last: int, shift: float
) -> tuple[Lanes, Lanes]:
    """Add the numbers `values[first:last]`, where `first` is under 4."""
    groups = rows_at(values, GROUP, PARTIAL_SUMS)
    for group in range((last + GROUP - 1) >> GROUP_BITS):
        deviation = groups[group] - shift
        if first > 0 or last < GROUP * (group + 1):
            place = lane_numbers(deviation) + GROUP * group
            deviation = where((place >= first) & (place < last), deviation, 0.0)
        total = total + deviation
        squares = fma(deviation, deviation, squares)
    return total, squares


@inline
def chunk_moments(total: Lanes, squares: Lanes, shift: float, runs: int) -> tuple[float, float]:
    """The mean, and the sum of squared deviations from it."""
    deviation = sum_of_lanes(total)
    return shift + deviation / runs, sum_of_lanes(squares) - deviation * deviation / runs


def merged(
    runs: int, mean: Lanes, squares: Lanes, more: int, their_mean: Lanes, their_squares: Lanes
) -> tuple[Lanes, Lanes]:
    """Chan, Golub and LeVeque's (1979) update, for numbers or arrays. With 0 runs, pass moments of 0."""
    change = their_mean - mean
    share = more / (runs + more)
    return mean + change * share, squares + their_squares + change * (change * (runs * share))
