"""The protocol of policies, which is all that a user's own needs."""

from math import inf
from typing import TYPE_CHECKING, ClassVar

from numba import boolean, float64, int32, int64

from ..lanes import Lanes, answer, any_lane, begin_again, blame, cast, inline, refuse
from ..parts import Part, PerRun
from ..random import Stream
from ..random.checked import CheckedStream


class Policy(Part, lanes=True):
    """Subclass this for a policy of your own: give it `choose` and `learn`.

    Annotated names are its parameters, and `PerRun`, `PerArm` and `Array` declare its state. `self.arms` is
    the number of arms, and it draws from `self.random`, the run's own stream. `reset` makes it forget.

    For `identify`, it may also have `stops(self, step)` and `winner(self)`: see docs/best-arm.md.

    Attributes:
        reward_range: The least and the most that it can learn from. Other environments are refused.

    >>> import fastbandit as fb
    >>> class WinStay(fb.Policy):
    ...     arm = fb.PerRun(int)
    ...     def choose(self, step):
    ...         return self.arm
    ...     def learn(self, arm, reward):
    ...         if reward == 0:
    ...             self.arm = (arm + 1) % self.arms
    >>> fb.simulate(fb.Bernoulli([0, 1]), WinStay(), horizon=100).summary().regret.item()
    1.0
    """

    reward_range: ClassVar[tuple[float, float]] = (-inf, inf)

    _needs: ClassVar[dict[str, str]] = {
        "_refuses_learn": "learn() needs an arm from 0 to self.arms - 1, and a reward within the reward_range"
    }

    if TYPE_CHECKING:
        random: ClassVar[CheckedStream]  # which takes the stream's place in plain code
    else:
        random = Stream()

    def start(self) -> None:
        """Called before each run's first step. By default it does nothing."""

    def choose(self, step: int) -> Lanes:
        """The arm to pull, from 0 to `self.arms - 1`. Steps count from 1."""
        raise NotImplementedError

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        """Take in what an arm paid."""
        raise NotImplementedError

    def reset(self) -> None:
        """Forget everything: state takes its first values, and `start` is called again."""
        begin_again(self)

    def _stops(self, step: int) -> Lanes:
        """Its own `stops`, as a mask."""
        return answer(self, "stops", self.stops(step), float64) != 0.0  # type: ignore[attr-defined]

    def _winner(self) -> Lanes:
        """Its own `winner`. Any draws are taken back, so that asking changes no run."""
        position = self.random.position()
        arm = answer(self, "winner", self.winner(), int64)  # type: ignore[attr-defined]
        self.random.rewind(self.random.everywhere(), position)
        if any_lane((arm < 0) | (arm >= self.arms)):
            blame(self, "winner", "winner() returned no arm: they count from 0 to self.arms - 1")
        return cast(arm, int32)

    def _refuses_learn(self, arm: Lanes, reward: Lanes) -> Lanes:
        """Is asked where a user's code calls the library's `learn`, which checks nothing."""
        return self._refuses_outcome(arm, reward)

    def _refuses_outcome(self, arm: Lanes, reward: Lanes) -> Lanes:
        is_an_arm = cast((arm >= 0) & (arm < self.arms), boolean)
        in_range = (reward >= self.reward_range[0]) & (reward <= self.reward_range[1])
        return ~(is_an_arm & in_range)


class RandomisedPolicy(Policy, lanes=True):
    """Its `learn` depends on the chances with which `choose` drew the arm, so it can learn of no other."""

    _choice = PerRun(int32, -1)

    def _check_was_chosen(self, arm: Lanes) -> None:
        if any_lane(arm != self._choice):
            refuse(
                "Exp3, Gradient and TsallisINF can learn only of the arm that their own choose() has just"
                " returned, since they use its chance"
            )


@inline
def checked_arm(policy: Policy, choice: Lanes, check: bool) -> Lanes:
    """What the policy's `choose` returned, as an arm. Only a user's policy needs `check`."""
    arm = answer(policy, "choose", choice, int64)
    if check and any_lane((arm < 0) | (arm >= policy.arms)):
        blame(policy, "choose", "choose() returned no arm: they count from 0 to self.arms - 1")
    return cast(arm, int32)
