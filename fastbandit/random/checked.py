"""The stream that users' code draws from. It makes the same draws, but checks its arguments first."""

from math import floor, inf, nan
from typing import ClassVar

from numba import float64

from ..lanes import Lanes, Rows, any_lane, cast
from ..lanes.methods import refuse
from .stream import Stream

MOST_COUNT = 2**31 - 1  # `integer` gives 32 bits
TOTAL_TOLERANCE = 1e-6


class CheckedStream(Stream, lanes=True):
    # A refusal reaches the user as "method() needs ...", with the line that called it.
    NEEDS: ClassVar[dict[str, str]] = {
        "argmax": "values that are not NaN",
        "bernoulli": "a probability that is not NaN",
        "beta": "positive shapes",
        "gamma": "a positive shape",
        "integer": f"a whole count from 1 to {MOST_COUNT:,}",
        "poisson": "a mean from 0 to 1e9",
        "weighted": "finite weights, none negative or NaN and not all 0, that sum to `total` if it is given",
    }

    unchecked_bernoulli = Stream.bernoulli
    unchecked_integer = Stream.integer
    unchecked_weighted = Stream.weighted

    def argmax(self, values: Rows) -> Lanes:
        top = total = values[0]
        for arm in range(1, len(values)):
            top = max(values[arm], top)
            total += values[arm]
        if any_lane(total != total):  # from a NaN, or from infinities of both signs
            for arm in range(len(values)):
                if any_lane(values[arm] != values[arm]):
                    refuse("argmax() of NaN")
        return self.one_equal_to(values, top)

    def bernoulli(self, probability: Lanes) -> Lanes:
        if any_lane(probability != probability):
            refuse("bernoulli() of NaN")
        return self.unchecked_bernoulli(probability)

    def integer(self, count: Lanes) -> Lanes:
        size = cast(count, float64)
        if any_lane(~((size >= 1.0) & (size <= MOST_COUNT) & (size == floor(size)))):
            refuse("integer() of no count")
        return self.unchecked_integer(count)

    def weighted(self, weights: Rows, total: Lanes = nan, even_share: float = 0.0) -> Lanes:
        own_total = least = cast(weights[0], float64)
        for arm in range(1, len(weights)):
            own_total += weights[arm]
            least = min(weights[arm], least)
        valid = (least >= 0.0) & (own_total > 0.0) & (own_total < inf)
        if any_lane(~valid | (abs(own_total - total) > TOTAL_TOLERANCE * own_total)):
            refuse("weighted() of no distribution")
        return self.unchecked_weighted(weights, own_total, even_share)
