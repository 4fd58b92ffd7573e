"""Late feedback."""

from typing import Any

from numba import int32

from .. import checks
from ..lanes import Lanes, Rows, cast, read_only
from ..parts import Array, Part, PerBlock, Prepared, Setting, Supplied, is_users, shown_parameters
from .contextual import Caller, ContextualPolicy, caller_for
from .exp3 import Exp3
from .gradient import Gradient
from .policy import Policy, checked_arm
from .tsallis import TsallisINF


class Memo(Part, lanes=True):
    """Keeps what a pending outcome has besides its arm and reward, and hands it all to the policy.

    For most policies there is nothing more.
    """

    room: int

    def keep(self, policy: Policy, place: int, arm: Lanes, context: Rows) -> None:
        pass

    def teach(self, policy: Any, place: int, arm: Lanes, reward: Lanes) -> None:
        policy.learn(arm, reward)

    def refuses(self, context: Rows) -> bool:
        return False


class ChanceMemo(Memo, lanes=True):
    """Some policies weigh an outcome by the chance that its arm had when it was pulled."""

    chances = Array(float, "room")

    def keep(self, policy: Any, place: int, arm: Lanes, context: Rows) -> None:
        policy._check_was_chosen(arm)
        self.chances[place] = policy.chance

    def teach(self, policy: Any, place: int, arm: Lanes, reward: Lanes) -> None:
        policy.chance = self.chances[place]
        policy._choice = arm
        policy.learn(arm, reward)


class ContextMemo(Memo, lanes=True):
    contexts = Array(float, ("room", "features"), initial=None)

    def keep(self, policy: Policy, place: int, arm: Lanes, context: Rows) -> None:
        for feature in range(len(context)):
            self.contexts[place, feature] = context[feature]

    def teach(self, policy: Any, place: int, arm: Lanes, reward: Lanes) -> None:
        policy.learn(arm, reward, read_only(self.contexts[place]))

    def refuses(self, context: Rows) -> bool:
        return len(context) != self.contexts.shape[1]


def _memo_for(policy: Policy, setting: Setting) -> type[Memo]:
    if isinstance(policy, ContextualPolicy):
        policy._check_has_contexts(setting)
        return ContextMemo
    return ChanceMemo if isinstance(policy, Exp3 | TsallisINF) else Memo


class Batched(Policy, lanes=True):
    """After steps size, 2·size, ... the policy learns the outcomes of all steps up to (now − delay).

    A pending outcome is unknown, never a failure. The policy counts only the outcomes that it has learned,
    while t stays the current step (Chapelle and Li 2011; Joulani, György and Szepesvári 2013).

    Args:
        policy: Any policy but `Gradient`.
        size: The steps from one update to the next.
        delay: The steps until an outcome is known.

    >>> import fastbandit as fb
    >>> late = fb.Batched(fb.Thompson(), delay=100)
    >>> round(fb.simulate(fb.Bernoulli([0, 1]), late, horizon=100, seed=1).summary().regret.item())
    50
    """

    policy: Policy
    size: int = 1
    delay: int = 0

    _wraps = "policy"

    room = Prepared(int)
    memo = Prepared(Memo)
    caller = Prepared(Caller)
    wraps_users_policy = Prepared(bool)
    # The pending outcomes lie in a ring, from `oldest` up to `newest`.
    arms_pulled = Array(float, "room")
    rewards = Array(float, "room")
    oldest = PerBlock(int)
    newest = PerBlock(int)
    pending = PerBlock(int)
    waited = PerBlock(int)  # the steps since the last update

    def _validate(self) -> Supplied:
        if not isinstance(self.policy, Policy):
            raise TypeError(f"Batched wraps a policy, such as Thompson(), not {checks.brief(self.policy)}")
        # A gradient's update needs every arm's probability at the time.
        if isinstance(self.policy, Gradient | Batched):
            raise ValueError(f"{type(self.policy).__name__} cannot learn late, so Batched cannot wrap it")
        return {
            "size": checks.whole("size", self.size, 1, checks.MOST_STEPS),
            "delay": checks.whole("delay", self.delay, 0, checks.MOST_STEPS),
        }

    def __repr__(self) -> str:
        shown = shown_parameters(self) | {"policy": repr(self.policy)}
        return f"Batched({', '.join(shown.values())})"

    @property
    def first_update(self) -> int:
        """The step after which the first outcomes are learned."""
        return (self.delay // self.size + 1) * self.size

    def _prepare(self, setting: Setting) -> Supplied:
        ever_learns = self.first_update <= setting.horizon
        room = min(self.size + self.delay, setting.horizon) if ever_learns else 1
        return {
            "room": room,
            "memo": _memo_for(self.policy, setting)(room),
            "caller": caller_for(self.policy),
            "wraps_users_policy": is_users(type(self.policy)),
        }

    def choose(self, step: int, context: Rows = None) -> Lanes:
        choice = self.caller.choose(self.policy, step, context)
        return checked_arm(self.policy, choice, self.wraps_users_policy)

    def learn(self, arm: Lanes, reward: Lanes, context: Rows = None) -> None:
        self.arms_pulled[self.newest] = arm
        self.rewards[self.newest] = reward
        self.memo.keep(self.policy, self.newest, arm, context)
        self.newest = self._after(self.newest)
        self.pending += 1
        self.waited += 1
        if self.waited == self.size:
            self.waited = 0
            while self.pending > self.delay:
                pulled = cast(self.arms_pulled[self.oldest], int32)
                self.memo.teach(self.policy, self.oldest, pulled, self.rewards[self.oldest])
                self.oldest = self._after(self.oldest)
                self.pending -= 1

    def _stops(self, step: int) -> Lanes:
        return self.policy._stops(step)

    def _winner(self) -> Lanes:
        return self.policy._winner()

    def _refuses_learn(self, arm: Lanes, reward: Lanes, context: Rows = None) -> Lanes:
        return self._refuses_outcome(arm, reward) | self.memo.refuses(context)

    def _after(self, place: int) -> int:
        return place + 1 if place + 1 < self.room else 0


def unwrapped(policy: Policy) -> Policy:
    """The policy that makes the choices."""
    return policy.policy if isinstance(policy, Batched) else policy
