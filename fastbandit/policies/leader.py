"""The largest of values that change one at a time."""

from math import inf

from numba import int32

from ..lanes import Lanes, Rows, any_lane, where
from ..parts import Part, PerRun
from ..random import Stream


class Leader(Part, lanes=True):
    """Looks at all the arms only when the lead may have changed hands, which is seldom."""

    arm = PerRun(int32)
    top = PerRun(float)  # the leader's value
    others = PerRun(float)  # a bound on the rest

    def notice(self, arm: Lanes, value: Lanes) -> None:
        """Call this whenever an arm's value changes."""
        leads = arm == self.arm
        self.top = where(leads, value, self.top)
        self.others = where(leads, self.others, max(value, self.others))

    def among(self, values: Rows, random: Stream) -> Lanes:
        """The arm with the largest value. Ties break uniformly."""
        if any_lane(self.top <= self.others):
            top = values[0]
            second = -inf
            for arm in range(1, self.arms):
                second = max(min(values[arm], top), second)
                top = max(values[arm], top)
            self.arm = random.one_equal_to(values, top)
            self.top = top
            self.others = second
        return self.arm
