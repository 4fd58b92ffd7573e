"""Track-and-Stop, for finding the best arm."""

from math import sqrt

from ..parts import PerArm
from .optimal_shares import OptimalShares
from .weighing import WeighingPolicy


class TrackAndStop(WeighingPolicy):
    """Pull unpulled arms first. Then follow the shares that would be optimal, were the sample means true.

    If the best means tie, it pulls one of them. Else it pulls the least pulled arm if its n ≤ √(t − 1) − K/2,
    and otherwise the arm that is furthest behind its share (Garivier and Kaufmann 2016, D-tracking).

    >>> import fastbandit as fb
    >>> result = fb.identify(fb.Bernoulli([0.8, 0.55, 0.05, 0.05]), fb.TrackAndStop(), risk=0.05, seed=1)
    >>> round(result.summary().sample_size.item(), -2)
    100.0
    """

    optimum = OptimalShares()
    scores = PerArm(float)

    def choose(self, step: int) -> int:
        has_leader = self.optimum.update(self.evidence)
        counts = self.evidence.counts
        is_starved = has_leader and min(counts) <= sqrt(step - 1) - self.arms / 2
        pulls_per_ratio = (step - 1) / sum(self.optimum.ratios)
        for arm in range(self.arms):
            if is_starved or self.evidence.unpulled:
                self.scores[arm] = -counts[arm]
            elif has_leader:
                self.scores[arm] = self.optimum.ratios[arm] * pulls_per_ratio - counts[arm]
            else:
                self.scores[arm] = self.evidence.means[arm]
        return self.random.argmax(self.scores)
