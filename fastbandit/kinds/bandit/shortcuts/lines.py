"""Where to draw the line. Only speed depends on it."""

from math import inf, sqrt

from ....lanes import Rows
from ....lanes.plain import exp, log, logistic
from ....parts import Apart, Scratch
from ....random.density import fall, log_peak, slope

HALVINGS = 7
NEGLIGIBLE = 1e-15  # a rate of candidates that no horizon would notice
RIVAL_DRAWS = 8.0  # what a rival's crossing costs, in draws
MOST_FALL = 0.3  # the share of the way to the next arm by which the line may be lowered
LEEWAY = 0.25  # lowering the line for the leader's budget multiplies rivals' rates by about e to this power


class LineFinder(Apart):
    peaks = Scratch(float)

    def line_for(self, a: Rows, b: Rows) -> tuple[int, float, float]:
        """The leader; the line, in log-odds; and how far the leader may fall, or −1 without a clear lead."""
        leader = 0
        top = 0.0
        second = 0.0
        for arm in range(self.arms):
            odds = a[arm] / b[arm]
            leader = arm if odds > top else leader
            second = max(min(odds, top), second)
            top = max(odds, top)
        mode = log(top)
        gap = log(top / second)
        near = 0.5 / sqrt(min(a[leader], b[leader]) + 1.0)
        far = gap
        if not near < far:
            return leader, mode, -1.0
        for arm in range(self.arms):
            self.peaks[arm] = log_peak(a[arm], b[arm])
        # The tails' total mass is least where the leader's density meets the sum of its rivals'.
        density = 0.0
        mass = inf
        for _ in range(HALVINGS):
            distance = sqrt(near * far)
            x, rest = logistic(mode - distance)
            own = 0.0
            rivals = 0.0
            rivals_mass = 0.0
            for arm in range(self.arms):
                value = exp(self.peaks[arm] - fall(a[arm], b[arm], x, rest))
                if arm == leader:
                    own = value
                else:
                    rivals += value
                    rivals_mass -= value / slope(a[arm], b[arm], x, rest)
            # Under a tiny prior the leader's density is low everywhere, but so flat that its tail is heavy.
            negligible = NEGLIGIBLE * min(slope(a[leader], b[leader], x, rest), 1.0)
            if own * self.arms > RIVAL_DRAWS * (
                rivals + negligible
            ):  # its crossing costs a draw for every arm
                near = distance
            else:
                far = distance
                density = rivals
                mass = rivals_mass
        if mass == inf:
            return leader, mode, -1.0
        room = MOST_FALL * (gap - far)
        return leader, mode - far, min(room, LEEWAY * mass / density) if mass > NEGLIGIBLE else room
