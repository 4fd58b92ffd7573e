"""What the policies that weigh one arm against another share."""

from ..parts import Prepared, Setting, Supplied
from .evidence import Evidence, evidence_for
from .policy import Policy


class WeighingPolicy(Policy):
    """It needs `Gaussian` arms with every sd above 0, or rewards in [0, 1]."""

    evidence = Prepared(Evidence)

    def _prepare(self, setting: Setting) -> Supplied:
        return {"evidence": evidence_for(setting)}

    def learn(self, arm: int, reward: float) -> None:
        self.evidence.learn(arm, reward)
