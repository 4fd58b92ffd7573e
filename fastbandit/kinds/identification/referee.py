"""The usual rules for stopping and for naming a winner, and choosing between those and a policy's own."""

import inspect

from ...lanes import Lanes
from ...parts import Part, Setting, Supplied
from ...policies import Batched, Policy, WeighingPolicy, unwrapped
from ...policies.evidence import evidence_for

RULES = {"stops": ["self", "step"], "winner": ["self"]}  # that a policy may have, and their arguments


class Referee(WeighingPolicy, lanes=True):
    """It never pulls. It is a policy so that `Batched` can make it learn as late as the one that does."""

    def _prepare(self, setting: Setting) -> Supplied:
        return super()._prepare(setting) | {"evidence": evidence_for(setting, only_stops=True)}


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
