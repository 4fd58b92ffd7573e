"""Top-two Thompson sampling, for finding the best arm."""

from .. import checks
from ..lanes import Lanes, any_lane, where
from ..parts import Supplied
from ..posteriors import Challenger
from .thompson import BetaPolicy


class TopTwoThompson(BetaPolicy, lanes=True):
    """Draw a leader as Thompson sampling does, and pull it with probability `leader_share`.

    Otherwise pull the challenger: the arm that wins the first new draw that the leader loses (Russo 2016).

    Args:
        prior: A pair (a, b), or one for each arm.
        leader_share: The share of steps that go to the leader.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Bernoulli([0.2, 0.5, 0.8]), fb.TopTwoThompson(), horizon=1000, seed=1)
    >>> round(result.summary().optimal.item(), 1)
    0.5
    """

    leader_share: float = 0.5

    challenger = Challenger()

    def _validate(self) -> Supplied:
        return super()._validate() | {"leader_share": checks.number("leader_share", self.leader_share, 0, 1)}

    def start(self) -> None:
        for arm in range(self.arms):
            self.challenger.notice(self.posterior, arm)

    def choose(self, step: int) -> Lanes:
        leader = self.random.argmax(self.posterior.draw())
        challenged = self.random.uniform() >= self.leader_share
        if self.arms > 1 and any_lane(challenged):
            return where(challenged, self.challenger.draw(self.posterior, leader, challenged), leader)
        return leader

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        self.posterior.add(arm, self.success(reward))
        self.challenger.notice(self.posterior, arm)
