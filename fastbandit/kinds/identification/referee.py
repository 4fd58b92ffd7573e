"""The usual rules for stopping and for naming a winner, and choosing between those and a policy's own."""

import inspect

from ...lanes import Lanes
from ...parts import Part, Prepared, Setting, Supplied
from ...policies import Batched, Policy, unwrapped
from ...policies.evidence import Evidence, evidence_for, threshold

RULES = {"stops": ["self", "step"], "winner": ["self"]}  # that a policy may have, and their arguments


class Referee(Policy, lanes=True):
    """It never pulls. It is a policy so that `Batched` can make it learn as late as the one that does."""

    risk = Prepared(float)
    evidence = Prepared(Evidence)

    def _prepare(self, setting: Setting) -> Supplied:
        return {"risk": setting.risk, "evidence": evidence_for(setting)}

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        self.evidence.add(arm, reward)

    def stops(self, step: int) -> Lanes:
        if self.risk:
            return self.evidence.is_sure(threshold(step, self.risk))
        return ~self.random.everywhere()

    def winner(self) -> Lanes:
        return self.random.argmax(self.evidence.means)


class ByReferee(Part, lanes=True):
    def stops(self, policy: Policy, referee: Policy, step: int) -> Lanes:
        return referee._stops(step)

    def winner(self, policy: Policy, referee: Policy) -> Lanes:
        return referee._winner()


class ByPolicy(ByReferee, lanes=True):
    def stops(self, policy: Policy, referee: Policy, step: int) -> Lanes:
        return policy._stops(step)

    def winner(self, policy: Policy, referee: Policy) -> Lanes:
        return policy._winner()


def referee_for(policy: Policy) -> Policy:
    return Batched(Referee(), policy.size, policy.delay) if isinstance(policy, Batched) else Referee()


def has_rule(policy: Policy, name: str) -> bool:
    """Whether it has its own method of that name."""
    owner = type(unwrapped(policy))
    method = inspect.getattr_static(owner, name, None)
    if not inspect.isfunction(method):
        return False
    if len(inspect.signature(method).parameters) != len(RULES[name]):
        raise TypeError(
            f"identify calls {owner.__name__}.{name}(), so it must take ({', '.join(RULES[name])})"
        )
    return True
