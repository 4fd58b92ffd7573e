"""What can be drawn from a run's stream."""

from math import pi, sqrt

from numba import float32, float64, int32, int64, uint32, uint64

from ..lanes import Lanes, PerRun, Rows, any_lane, cast, exp, fma, inline, log, where
from ..lanes.elementary import log32, sine_and_cosine32
from ..lanes.methods import refuse
from ..lanes.parts import PerBlock
from ..lanes.vector import bits_as
from .gamma import CERTAIN, boosted, gamma_deviations, log_boost, odds, scale_of
from .generator import Generator
from .poisson import poisson


@inline
def largest(values: Rows) -> Lanes:
    top = values[0]
    for arm in range(1, len(values)):
        top = max(values[arm], top)
    return top


class Stream(Generator, lanes=True):
    """A run's own random numbers."""

    has_spare_normal = PerBlock(int64)
    spare_normal = PerRun(float32)

    def for_users(self) -> "Stream":
        from .checked import CheckedStream

        return CheckedStream(self.purpose)

    def uniform(self, low: Lanes = 0.0, high: Lanes = 1.0) -> Lanes:
        """On [low, high), in 2⁵³ steps."""
        return fma(self.unit(), high - low, low)

    def integer(self, count: Lanes) -> Lanes:
        """One of 0, 1, ..., count − 1."""
        return cast(self.unit() * count, int32)

    def bernoulli(self, probability: Lanes) -> Lanes:
        """1.0 with this probability, else 0.0."""
        return where(self.unit() < probability, 1.0, 0.0)

    def normal(self, mean: Lanes = 0.0, sd: Lanes = 1.0) -> Lanes:
        self.has_spare_normal ^= 1
        z = self.spare_normal
        if self.has_spare_normal:
            z, self.spare_normal = self.normal_pair32()
        return fma(cast(z, float64), sd, mean)

    def exponential(self, mean: Lanes = 1.0) -> Lanes:
        return (0.0 - log(1.0 - self.unit())) * mean

    def poisson(self, mean: Lanes) -> Lanes:
        return poisson(cast(mean, float64), self, self)

    def gamma(self, shape: Lanes, scale: Lanes = 1.0) -> Lanes:
        ratio, exponent = self.gamma_ratio(shape, CERTAIN)
        if any_lane(exponent != 0.0):
            ratio *= exp(exponent)
        return ratio * CERTAIN * scale

    def beta(self, a: Lanes, b: Lanes) -> Lanes:
        ratio, exponent = self.gamma_ratio(a, b)
        if any_lane(exponent != 0.0):
            ratio = min(ratio * exp(exponent), 1e300)
        return ratio / (ratio + 1.0)

    def argmax(self, values: Rows) -> Lanes:
        """The arm with the largest value. Ties break uniformly. A NaN either loses or gives −1."""
        return self.one_equal_to(values, largest(values))

    def one_equal_to(self, values: Rows, top: Lanes) -> Lanes:
        tally = cast(0, uint64)  # the count of ties in the high bits, and the sum of their arms in the low 40
        for arm in range(len(values)):
            tally += where(values[arm] == top, cast(arm + (1 << 40), uint64), 0)
        choice, ties = cast(tally, int32), cast(tally >> 40, int32)
        if any_lane(ties != 1):
            position = self.position()
            skip, passed = cast(self.integer(ties), float64), 0.0
            self.rewind(ties == 1, position)
            for arm in range(len(values)):
                skip -= where(values[arm] == top, 1.0, 0.0)
                passed += where(skip >= 0.0, 1.0, 0.0)
            choice = where(ties == 0, -1, cast(passed, int32))
        return choice

    def weighted(self, weights: Rows, total: Lanes, even_share: float = 0.0) -> Lanes:
        """An arm in proportion to `weights`, which sum to `total`; or, that share of the time, any arm."""
        u = self.unit()
        left, passed = (u - even_share) * total * (1.0 / (1.0 - even_share)), cast(0, int64)
        for arm in range(len(weights) - 1):
            left -= weights[arm]
            passed += left >= 0.0
        if even_share == 0.0:
            return cast(passed, int32)
        any_arm = cast(min(u * (len(weights) / even_share), len(weights) - 1.0), int32)
        return where(u < even_share, any_arm, cast(passed, int32))

    # The draws behind the others.

    def unit(self) -> Lanes:
        """One word gives the high 32 bits. The half of the state that it does not read gives 21 more."""
        fine = bits_as((self.b + self.c) >> 11, int32)
        coarse = bits_as(self.word(), int32)
        return fma(cast(coarse, float64), 2.0**-32, fma(cast(fine, float64), 2.0**-53, 0.5))

    def uniform32(self) -> Lanes:
        """On (0, 1], down to 2⁻³²."""
        return fma(cast(bits_as(self.word() >> 1, int32), float32), 2.0**-31, 2.0**-32)

    def normal_pair32(self) -> tuple[Lanes, Lanes]:
        """Box and Muller's transform on one quadrant, with two random signs."""
        radius, bits = sqrt(-log32(self.uniform32())), self.word()
        sine, cosine = sine_and_cosine32(cast(bits_as(bits, int32), float32) * (pi / 4 / 2.0**31))
        first = bits_as(radius * (cosine + sine), uint32) ^ (bits << 31)
        second = bits_as(radius * (cosine - sine), uint32) ^ ((bits >> 1) << 31)
        return bits_as(first, float32), bits_as(second, float32)

    def gamma_ratio(self, a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
        """Gamma(a) / Gamma(b) as ratio·e^exponent, since shapes under 1 can take it out of range."""
        shape_a, shape_b = cast(a, float64), cast(b, float64)
        if any_lane(~((shape_a > 0.0) & (shape_b > 0.0))):
            refuse("the shapes of a Gamma or Beta draw must be positive")
        (d_a, power_a), (d_b, power_b) = boosted(shape_a), boosted(shape_b)
        x_a, x_b = gamma_deviations(self, scale_of(d_a), scale_of(d_b), self.everywhere())
        ratio = odds(d_a / d_b, x_a, x_b)
        exponent, small = ratio * 0.0, power_a + power_b > 0.0
        if any_lane(small):
            position = self.position()
            exponent = log_boost(self, power_a, power_b)
            self.rewind(~small, position)
        return ratio, exponent
