"""The stream of code that is a user's, or is lifted."""

from math import floor, inf, nan
from typing import ClassVar

from numba import float64, int32

from ..lanes import Lanes, Rows, any_lane, cast, fma, refuse, where
from ..parts import PerRun
from .stream import Stream

MOST_COUNT = 2**31 - 1  # `integer` gives 32 bits
TOTAL_TOLERANCE = 1e-6  # by which a user's total may miss the sum of the weights

Saved = tuple[tuple[Lanes, ...], Lanes, Lanes]


class CheckedStream(Stream, lanes=True):
    """It makes the same draws as any stream, but checks its arguments, and lets some lanes sit a draw out."""

    # A refusal reaches the user in these words, with the line that called it.
    _needs: ClassVar[dict[str, str]] = {
        "argmax": "argmax() needs values that are not NaN",
        "bernoulli": "bernoulli() needs a probability that is not NaN",
        "beta": "beta() needs positive shapes",
        "gamma": "gamma() needs a positive shape",
        "integer": f"integer() needs a whole count from 1 to {MOST_COUNT:,}",
        "poisson": "poisson() needs a mean from 0 to 1e9",
        "weighted": "weighted() needs finite weights, none negative or NaN and not all 0, that sum to"
        " `total` if it is given",
    }

    _offers: ClassVar[tuple[str, ...]] = (  # what a user who asks for another draw is told
        *("uniform", "integer", "bernoulli", "normal", "exponential", "poisson", "gamma", "beta"),
        *("argmax", "weighted"),
    )

    has_spare_normal = PerRun(int32)
    idle = PerRun(int32)  # whether the lane is sitting this draw out, so that its arguments mean nothing

    unchecked_bernoulli = Stream.bernoulli
    unchecked_integer = Stream.integer
    unchecked_weighted = Stream.weighted

    def _leave_out(self, idle: Lanes) -> Saved:
        """Lifted code calls this before a draw that only some runs make, and `_take_back` after it."""
        self.idle = idle
        return self.position(), self.has_spare_normal, self.spare_normal

    def _take_back(self, idle: Lanes, saved: Saved) -> None:
        position, has_spare_normal, spare_normal = saved
        self.rewind(idle, position)
        self.has_spare_normal = where(idle, has_spare_normal, self.has_spare_normal)
        self.spare_normal = where(idle, spare_normal, self.spare_normal)
        self.idle = 0

    def normal(self, mean: Lanes = 0.0, sd: Lanes = 1.0) -> Lanes:
        z = self.spare_normal
        lacking = self.has_spare_normal == 0
        if any_lane(lacking):
            position = self.position()
            first, self.spare_normal = self.normal_pair32()
            self.rewind(~lacking, position)
            z = where(lacking, first, z)
        self.has_spare_normal = lacking
        return fma(cast(z, float64), sd, mean)

    def argmax(self, values: Rows) -> Lanes:
        top = values[0]
        total = top
        for arm in range(1, len(values)):
            top = max(values[arm], top)
            total += values[arm]
        if any_lane(total != total):  # from a NaN, or from infinities of both signs
            for arm in range(len(values)):
                if any_lane((values[arm] != values[arm]) & (self.idle == 0)):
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
        own_total = cast(weights[0], float64)
        least = own_total
        for arm in range(1, len(weights)):
            own_total += weights[arm]
            least = min(weights[arm], least)
        valid = (least >= 0.0) & (own_total > 0.0) & (own_total < inf)
        misses_total = abs(own_total - total) > TOTAL_TOLERANCE * own_total
        if any_lane((~valid | misses_total) & (self.idle == 0)):
            refuse("weighted() of no distribution")
        return self.unchecked_weighted(weights, own_total, even_share)
