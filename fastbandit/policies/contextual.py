"""The protocol of policies that see a context, and calling a policy that may or may not."""

from typing import ClassVar

from ..lanes import Lanes, Rows
from ..parts import Part, Prepared, Setting, Supplied
from .policy import Policy


class ContextualPolicy(Policy, lanes=True):
    """Subclass this for a policy of your own that sees contexts: its `choose` and `learn` each get one.

    `self.features` is the length of a context, and "features" may be a size of an `Array`.

    >>> import fastbandit as fb
    >>> class BySign(fb.ContextualPolicy):
    ...     def choose(self, step, context):
    ...         return 0 if context[0] > 0 else 1
    ...     def learn(self, arm, reward, context):
    ...         pass
    >>> fb.simulate(fb.Linear([[1], [-1]]), BySign(), horizon=100).summary().regret.item()
    0.0
    """

    _needs: ClassVar[dict[str, str]] = {
        "_refuses_learn": Policy._needs["_refuses_learn"] + ", and a context with self.features entries"
    }

    features = Prepared(int)

    def _prepare(self, setting: Setting) -> Supplied:
        self._check_has_contexts(setting)
        return {"features": setting.features}

    def _check_has_contexts(self, setting: Setting) -> None:
        if not setting.features:
            raise ValueError(
                f"{type(self).__name__} needs a context, and this environment shows none: give it one such as"
                " Linear, Classification or a subclass of ContextualEnvironment"
            )

    def _busy_cells(self, setting: Setting) -> int:
        """As for a process."""
        return setting.arms * setting.features

    def choose(self, step: int, context: Rows) -> Lanes:  # type: ignore[override]
        """The arm to pull. The context is a vector or, with shared weights, has a row for each arm."""
        raise NotImplementedError

    def learn(self, arm: Lanes, reward: Lanes, context: Rows) -> None:  # type: ignore[override]
        """Take in what an arm paid. The context is the vector that this arm had when it was pulled."""
        raise NotImplementedError

    def _refuses_learn(self, arm: Lanes, reward: Lanes, context: Rows) -> Lanes:  # type: ignore[override]
        return self._refuses_outcome(arm, reward) | (len(context) != self.features)


class Caller(Part, lanes=True):
    """For a policy that takes no context."""

    def choose(self, policy: Policy, step: int, context: Rows) -> Lanes:
        return policy.choose(step)

    def learn(self, policy: Policy, arm: Lanes, reward: Lanes, context: Rows) -> None:
        policy.learn(arm, reward)


class ContextualCaller(Caller, lanes=True):
    def choose(self, policy: ContextualPolicy, step: int, context: Rows) -> Lanes:  # type: ignore[override]
        return policy.choose(step, context)

    def learn(self, policy: ContextualPolicy, arm: Lanes, reward: Lanes, context: Rows) -> None:  # type: ignore[override]
        policy.learn(arm, reward, context)


def caller_for(policy: Policy) -> Caller:
    """`policy` is the one that makes the choices."""
    return ContextualCaller() if isinstance(policy, ContextualPolicy) else Caller()
