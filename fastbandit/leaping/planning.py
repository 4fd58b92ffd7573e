"""Where to draw the line. Only speed depends on it."""

from math import inf, sqrt

from ..lanes import Part, Rows, Scratch
from ..lanes.plain import exp, log, logistic
from ..random.density import fall, log_peak, slope

HALVINGS = 7
LEEWAY = 0.25  # lowering the line for the leader's budget multiplies rivals' rates by about e to this power


class Planner(Part):
    peaks = Scratch(float)

    def line_for(self, a: Rows, b: Rows) -> tuple[int, float, float]:
        """The leader; the line, in log-odds; and how far the leader may fall, or −1 without a clear lead."""
        leader, top, second = 0, 0.0, 0.0
        for arm in range(self.arms):
            odds = a[arm] / b[arm]
            leader, top, second = arm if odds > top else leader, max(odds, top), max(min(odds, top), second)
        mode, gap = log(top), log(top / second)
        near, far = 0.5 / sqrt(min(a[leader], b[leader]) + 1.0), gap
        if not near < far:
            return leader, mode, -1.0
        for arm in range(self.arms):
            self.peaks[arm] = log_peak(a[arm], b[arm])
        # The tails' total mass is least where the leader's density meets the sum of its rivals'.
        density, mass = 0.0, inf
        for _ in range(HALVINGS):
            distance = sqrt(near * far)
            x, rest = logistic(mode - distance)
            own, rivals, rivals_mass = 0.0, 0.0, 0.0
            for arm in range(self.arms):
                value = exp(self.peaks[arm] - fall(a[arm], b[arm], x, rest))
                if arm == leader:
                    own = value
                else:
                    rivals, rivals_mass = rivals + value, rivals_mass - value / slope(a[arm], b[arm], x, rest)
            # Under a tiny prior the leader's density is low everywhere, but so flat that its tail is heavy.
            negligible = 1e-15 * min(slope(a[leader], b[leader], x, rest), 1.0)
            if own * self.arms > 8.0 * (rivals + negligible):  # its crossing costs a draw for every arm
                near = distance
            else:
                far, density, mass = distance, rivals, rivals_mass
        if mass == inf:
            return leader, mode, -1.0
        room = 0.3 * (gap - far)
        return leader, mode - far, min(room, LEEWAY * mass / density) if mass > 1e-15 else room
