"""Lower and upper confidence bounds from the Kullback–Leibler divergence, for finding the best arm."""

from math import inf

from ..parts import PerArm, PerRun, Setting, Supplied
from .evidence import threshold
from .weighing import WeighingPolicy


class KLLUCB(WeighingPolicy):
    """Pull each arm once. Then pull in pairs: the best mean, and the other arm with the largest upper bound.

    Between pairs, it stops if the first's lower bound reaches the second's upper one. The bounds are where
    n·KL(mean, q) = ln((ln t + 1)/risk), after t pulls (Kaufmann and Kalyanakrishnan 2013). It needs
    `identify`, with a `risk`.

    >>> import fastbandit as fb
    >>> result = fb.identify(fb.Bernoulli([0.2, 0.45, 0.7, 0.4]), fb.KLLUCB(), risk=0.05, seed=1)
    >>> round(result.summary().sample_size.item(), -2)
    400.0
    """

    first_turns = PerArm(float)  # −inf once an arm has had its first pull
    leader = PerRun(int, -1)
    challenger = PerRun(int)

    def _prepare(self, setting: Setting) -> Supplied:
        if not setting.risk:
            raise ValueError("KLLUCB needs a risk for its bounds: run it as identify(..., risk=0.05)")
        return super()._prepare(setting)

    def choose(self, step: int) -> int:
        if step <= self.arms:
            arm = self.random.argmax(self.first_turns)
            self.first_turns[arm] = -inf
            return arm
        if self.leader < 0:
            raise ValueError("KLLUCB plans its pulls in stops(), so a policy that holds it must call that")
        return self.leader if (step - self.arms) % 2 == 1 else self.challenger

    def stops(self, step: int) -> bool:
        """It also plans the next pair."""
        if step < self.arms or (step - self.arms) % 2 == 1:
            return False
        self.leader = self.random.argmax(self.evidence.means)
        is_sure = self.evidence.bounds_part(self.leader, threshold(step, self.risk))
        self.challenger = self.random.argmax(self.evidence.bounds)
        return is_sure
