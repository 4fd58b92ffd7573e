"""What the policies that weigh one arm against another share: the usual rules for stopping and winning."""

from ..lanes import Lanes
from ..parts import Prepared, Setting, Supplied
from .evidence import Evidence, evidence_for, threshold
from .policy import Policy


class WeighingPolicy(Policy, lanes=True):
    """It needs `Gaussian` arms with every sd above 0, or rewards in [0, 1]."""

    risk = Prepared(float)  # or 0
    evidence = Prepared(Evidence)

    def _prepare(self, setting: Setting) -> Supplied:
        return {"risk": setting.risk or 0.0, "evidence": evidence_for(setting)}

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        self.evidence.learn(arm, reward)

    def stops(self, step: int) -> Lanes:
        """Once W(best, arm) is over the threshold for every other arm."""
        if self.risk:
            return self.evidence.is_sure(threshold(step, self.risk))
        return ~self.random.everywhere()

    def winner(self) -> Lanes:
        """The pulled arm with the largest mean."""
        return self.random.argmax(self.evidence.means)
