"""Detecting that an arm's mean has changed, by the generalised likelihood ratio."""

from math import log

from ..parts import Array, Part, PerArm, Prepared, Setting, Supplied
from ..posteriors import kl

SPLIT_EVERY = 5  # rewards
TEST_EVERY = 10
# A hull has about ln n corners, unless rewards follow a smooth curve with no noise. All arms share this room.
ALL_CORNERS = 2**16
FEWEST_CORNERS = 256
SIDES = 2  # the upper hull is side 0


class ChangeDetector(Part):
    """Splits an arm's rewards in two at every fifth, and asks whether the two means differ.

    The evidence is convex in a split's count and running sum, so it is largest at a corner of the convex
    hull of those points. Only the corners are kept.
    """

    room = Prepared(int)
    counts = PerArm(int)
    sums = PerArm(float)
    corners = Array(int, ("arms", SIDES))  # how many each hull has, after its first at (0, 0)
    corner_counts = Array(float, ("room", "arms", SIDES), initial=None)
    corner_sums = Array(float, ("room", "arms", SIDES), initial=None)

    def _prepare(self, setting: Setting) -> Supplied:
        most = max(ALL_CORNERS // setting.arms, FEWEST_CORNERS)
        return {"room": min(setting.horizon // SPLIT_EVERY + 2, most)}

    def start(self) -> None:
        for arm in range(self.arms):
            self.counts[arm] = 0
            self.sums[arm] = 0.0
            for side in range(SIDES):
                self.corners[arm, side] = 0
                self.corner_counts[0, arm, side] = 0.0
                self.corner_sums[0, arm, side] = 0.0

    def detects(self, arm: int, reward: float) -> bool:
        """Take in a reward, and say whether that arm has changed."""
        n = self.counts[arm] + 1
        total = self.sums[arm] + reward
        self.counts[arm] = n
        self.sums[arm] = total
        if n % SPLIT_EVERY:
            return False
        for side in range(SIDES):
            self.add_corner(arm, side, float(n), total)
        return n % TEST_EVERY == 0 and self.differs(arm, float(n), total)

    def add_corner(self, arm: int, side: int, n: float, total: float) -> None:
        """It takes the place of those that it leaves inside the hull."""
        last = self.corners[arm, side]
        count = self.corner_counts[last, arm, side]
        corner_sum = self.corner_sums[last, arm, side]
        while last > 0:
            earlier_count = self.corner_counts[last - 1, arm, side]
            earlier_sum = self.corner_sums[last - 1, arm, side]
            bulge = (corner_sum - earlier_sum) * (n - count) - (total - corner_sum) * (count - earlier_count)
            if (bulge if side == 0 else -bulge) > 0:
                break
            last -= 1
            count = earlier_count
            corner_sum = earlier_sum
        if last + 1 == self.room:
            raise ValueError("GLRKLUCB cannot follow rewards that keep to a smooth curve for this long")
        self.corners[arm, side] = last + 1
        self.corner_counts[last + 1, arm, side] = n
        self.corner_sums[last + 1, arm, side] = total

    def differs(self, arm: int, n: float, total: float) -> bool:
        mean = total / n
        threshold = 1.5 * log(n) + 0.5 * log(self.horizon)
        for side in range(SIDES):
            for corner in range(1, self.corners[arm, side]):
                before = self.corner_counts[corner, arm, side]
                after = n - before
                corner_sum = self.corner_sums[corner, arm, side]
                # The evidence is at most Pearson's χ², which needs no logarithm and seldom passes.
                surplus = corner_sum - before * mean
                if surplus * surplus * n > threshold * before * after * mean * (1 - mean):
                    later_mean = min((total - corner_sum) / after, 1.0)
                    if before * kl(corner_sum / before, mean) + after * kl(later_mean, mean) > threshold:
                        return True
        return False
