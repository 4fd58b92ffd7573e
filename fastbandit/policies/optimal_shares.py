"""The shares of pulls that would confirm the best arm soonest, were the sample means true.

With x pulls of an arm for one of the leader, A and B their divergences from the pooled mean, the evidence
against that arm grows at the rate g = A + x·B. The optimum has one g for all arms, and Σ A/B = 1 (Garivier
and Kaufmann 2016, theorem 5). For normal rewards, 1/g is linear in 1/x and A/B is a multiple of x². So
Newton's method in 1/x, on 1/g and on 1/√(Σ A/B), is nearly linear for any rewards, and starts from the last
step's answer.
"""

from math import sqrt

from ..lanes import Lanes, Scratch, any_lane, where
from ..lanes.elementary import zeros_like
from ..parts import Part, PerArm
from .evidence import Arm, Evidence

MOST_ROUNDS = 40  # two are usual
CONVERGED = 2e-3  # of a ratio, in a step. What is left is about its square
NEGLIGIBLE = 1e-2  # a ratio under this need converge only as closely as one of this size
LEAST_DIVERGENCE = 1e-140
LEAST_RATIO = 1e-30
MOST_RATIO = 1e30


class OptimalShares(Part, lanes=True):
    ratios = PerArm(float, 1.0)  # each arm's pulls for one of the leader
    # 1/g = pole + slope/x, near the present x.
    poles = Scratch(float)
    slopes = Scratch(float)

    def update(self, evidence: Evidence) -> Lanes:
        """Returns whether there is a sole leader, with every arm pulled. If not, nothing changes."""
        leader, has_leader = evidence.leader()
        first = evidence.picked(leader)
        searching = has_leader
        for _ in range(MOST_ROUNDS):
            if not any_lane(searching):
                break
            searching = self.move_to(self.common_level(evidence, leader, first), leader, searching)
        return has_leader

    def common_level(self, evidence: Evidence, leader: Lanes, first: Arm) -> Lanes:
        """Newton's next value for the 1/g that all arms share."""
        total = zeros_like(leader)  # of A/B
        weights = total  # how fast that falls as 1/g grows
        weighted_levels = total
        lowest = total  # at which no arm's A/B is much over 4
        for arm in range(self.arms):
            x = self.ratios[arm]
            ours, theirs, fall = evidence.divergences(first, evidence.of(arm), x)
            ours = max(ours, LEAST_DIVERGENCE)
            theirs = max(theirs, LEAST_DIVERGENCE)
            rate = ours + x * theirs
            level = 1.0 / rate
            inverse = 1.0 / theirs
            balance = ours * inverse
            pole = ours * level * level
            slope = theirs * (x * level) * (x * level)
            weight = fall * (rate * inverse) * (rate * inverse) * (rate * inverse)
            self.poles[arm] = pole
            self.slopes[arm] = slope
            is_rival = leader != arm
            total += where(is_rival, balance, 0.0)
            weights += where(is_rival, weight, 0.0)
            weighted_levels += where(is_rival, weight * level, 0.0)
            lowest = max(where(is_rival, pole + 0.5 * sqrt(balance) * (level - pole), 0.0), lowest)
        return max((weighted_levels + 2.0 * total * (sqrt(total) - 1.0)) / weights, lowest)

    def move_to(self, level: Lanes, leader: Lanes, searching: Lanes) -> Lanes:
        """Returns the runs that must go on searching."""
        has_moved = ~searching & searching
        for arm in range(self.arms):
            old = self.ratios[arm]
            new = min(max(self.slopes[arm] / (level - self.poles[arm]), LEAST_RATIO), MOST_RATIO)
            new = where(leader == arm, 1.0, new)
            has_moved |= (leader != arm) & (abs(new - old) > CONVERGED * (new + NEGLIGIBLE))
            self.ratios[arm] = where(searching, new, old)
        return searching & has_moved
