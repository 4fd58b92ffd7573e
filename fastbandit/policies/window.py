"""Forgetting all but the latest outcomes."""

from .. import checks
from ..lanes import Lanes
from ..parts import Array, Part, PerRun, Setting
from .policy import Policy


class Memory(Part, lanes=True):
    """It never forgets."""

    def span(self, step: Lanes) -> Lanes:
        """What stands for t in an index."""
        return step

    def remember(self, policy: Policy, arm: Lanes, reward: Lanes) -> None:
        """Note an outcome that the policy has learned."""


class Window(Memory):
    """The last `size` outcomes, in a ring. The policy is told to `_forget` each as it leaves."""

    size: int

    arms_pulled = Array(int, "size")
    rewards = Array(float, "size")
    learned = PerRun(int)

    def span(self, step: int) -> int:
        return min(step, self.size)

    def remember(self, policy: Policy, arm: int, reward: float) -> None:
        place = self.learned % self.size
        leaving = 1.0 if self.learned >= self.size else 0.0  # how many outcomes
        policy._forget(self.arms_pulled[place], self.rewards[place], leaving)  # type: ignore[attr-defined]
        self.arms_pulled[place] = arm
        self.rewards[place] = reward
        self.learned += 1


def checked_window(window: int | None, instead_of: str = "") -> int | None:
    """`instead_of` names a parameter that was given, and is another way to forget."""
    if window is None:
        return None
    if instead_of:
        raise ValueError(f"give window or {instead_of}, not both: each is a way to forget")
    return checks.whole("window", window, 1, checks.MOST_STEPS)


def memory_for(window: int | None, setting: Setting, needs_every_arm: bool = False) -> Memory:
    if window is not None and needs_every_arm and window < setting.arms:
        raise ValueError(
            f"window must be at least the number of arms, {setting.arms:,}, not {window:,}: an arm that is"
            " absent from it is pulled first"
        )
    return Memory() if window is None or window >= setting.horizon else Window(window)
