"""Top-two Thompson sampling, with a challenger by its transportation cost."""

from math import inf

from .. import checks
from ..parts import PerArm, Supplied
from .thompson import Thompson
from .weighing import WeighingPolicy


class T3C(WeighingPolicy):
    """Pull unpulled arms first. Then pull `Thompson()`'s choice, the leader, that share of the time.

    Otherwise pull the other arm with the least W(leader, arm), the evidence that the leader is better (Shang,
    de Heide, Ménard, Kaufmann and Valko 2020).

    Args:
        leader_share: The share of steps that go to the leader.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Bernoulli([0.2, 0.5, 0.8]), fb.T3C(), horizon=1000, seed=1)
    >>> round(result.summary().optimal.item(), 1)
    0.5
    """

    leader_share: float = 0.5

    reward_range = (0.0, 1.0)

    thompson = Thompson()
    scores = PerArm(float)

    def _validate(self) -> Supplied:
        return {"leader_share": checks.number("leader_share", self.leader_share, 0, 1)}

    def choose(self, step: int) -> int:
        leader = self.thompson.choose(step)
        self.evidence.weigh(leader)
        for arm in range(self.arms):
            if self.evidence.unpulled:
                self.scores[arm] = -self.evidence.counts[arm]
            else:
                self.scores[arm] = -inf if arm == leader else -self.evidence.against[arm]
        if self.random.uniform() >= self.leader_share or self.evidence.unpulled:
            return self.random.argmax(self.scores)
        return leader

    def learn(self, arm: int, reward: float) -> None:
        self.evidence.learn(arm, reward)
        self.thompson.learn(arm, reward)
