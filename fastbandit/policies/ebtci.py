"""The empirical best arm, against a challenger by its penalised transportation cost."""

from math import inf, log

from .. import checks
from ..parts import PerArm, Supplied
from .weighing import WeighingPolicy


class EBTCI(WeighingPolicy):
    """Pull unpulled arms first. Then pull the leader, the arm with the best mean, that share of the time.

    Otherwise pull the other arm with the least W(leader, arm) + ln n, where W is the evidence that the leader
    is better (Jourdan, Degenne, Baudry, de Heide and Kaufmann 2022).

    Args:
        leader_share: The share of steps that go to the leader.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Bernoulli([0.2, 0.5, 0.8]), fb.EBTCI(), horizon=1000, seed=1)
    >>> round(result.summary().optimal.item(), 1)
    0.5
    """

    leader_share: float = 0.5

    log_counts = PerArm(float, -inf)  # so an unpulled arm is always the challenger
    scores = PerArm(float)

    def _validate(self) -> Supplied:
        return {"leader_share": checks.number("leader_share", self.leader_share, 0, 1)}

    def choose(self, step: int) -> int:
        leader = self.random.argmax(self.evidence.means)
        self.evidence.weigh(leader)
        for arm in range(self.arms):
            self.scores[arm] = -inf if arm == leader else -self.evidence.against[arm] - self.log_counts[arm]
        if self.random.uniform() >= self.leader_share or self.evidence.unpulled:
            return self.random.argmax(self.scores)
        return leader

    def learn(self, arm: int, reward: float) -> None:
        self.evidence.learn(arm, reward)
        self.log_counts[arm] = log(self.evidence.counts[arm])
