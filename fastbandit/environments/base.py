"""The protocol of environments, which is all that a user's own needs."""

import inspect
from collections.abc import Hashable
from itertools import islice
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar

from numba import float64

from .. import checks
from ..lanes import Lanes, Part, any_lane
from ..lanes.fingerprints import fingerprint
from ..lanes.methods import answer, blame
from ..lanes.users import describe, place_of
from ..random import Stream


class Environment(Part, lanes=True):
    """Subclass this for an environment of your own: give it `arms`, `mean` and `pull`.

    `mean(arm, step)` is the expected reward, from which regret is counted. `pull(arm, step)` draws the
    reward, and may change the state. `start()`, if there is one, runs before the first step.

    >>> import fastbandit as fb
    >>> class Rotting(fb.Environment):
    ...     arms = 3
    ...     reward_range = (0, 1)
    ...     pulls = fb.PerArm(int)
    ...     def mean(self, arm, step):
    ...         return 0.9 / (1 + arm + 0.01 * self.pulls[arm])
    ...     def pull(self, arm, step):
    ...         reward = self.random.bernoulli(self.mean(arm, step))
    ...         self.pulls[arm] += 1
    ...         return reward
    >>> len(fb.simulate(Rotting(), fb.Thompson(), horizon=100, seed=1).arms())
    3
    """

    reward_range: ClassVar[tuple[float, float]] = (-inf, inf)
    binary: ClassVar[bool] = False  # every reward is 0 or 1

    random: ClassVar[Any] = Stream()

    if TYPE_CHECKING:

        def mean(self, arm: Lanes, step: int) -> Lanes: ...
        def pull(self, arm: Lanes, step: int) -> Lanes: ...

    @property
    def names(self) -> tuple[Hashable, ...]:
        return tuple(range(self.arms))

    def check(self) -> None:
        """Refuse a subclass that lacks something."""
        name = type(self).__name__
        if not hasattr(self, "arms"):
            raise TypeError(f"{name} must say how many arms it has, such as `arms = 10`")
        checks.whole(f"{name}.arms", self.arms, 1, checks.MOST_ARMS)
        if len(self.names) != self.arms:
            raise ValueError(f"{name} has {self.arms} arms but {len(self.names)} names")
        built_in = type(self).outcome is not Environment.outcome
        for method in "mean", "pull":
            if not built_in and not hasattr(self, method):
                raise TypeError(f"{name} needs a method {method}(self, arm, step)")
            if built_in and inspect.isfunction(function := getattr(self.__class__, method, None)):
                problem = (
                    f"{name}.{method}() would never be called, since it extends a built-in environment:"
                    " subclass Environment, and give it arms, mean() and pull()"
                )
                raise TypeError(describe(problem, *place_of(function)))
        if not built_in and "random" in fingerprint(type(self).mean).names:
            problem = "mean() must not draw, since regret is counted from it: draw in start() or pull()"
            raise TypeError(describe(problem, *place_of(type(self).mean)))

    def horizon_for(self, horizon: Any) -> Any:
        """The horizon of a study that asked for this one."""
        if horizon is None:
            raise ValueError("give a horizon: the number of steps in each run")
        return horizon

    def reward_outside(self, low: float, high: float) -> str | None:
        """Says how a reward could fall outside this range, if one could."""
        least, most = self.reward_range
        if low <= least and most <= high:
            return None
        return f"the reward_range of {type(self).__name__} is {least:g} to {most:g}"

    def outcome(self, arm: Lanes, step: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
        """Pull an arm: the reward, the mean behind it, the regret, and whether the arm was a best one."""
        mean = best = answer(self, "mean", self.mean(arm, step), float64)
        total = mean
        for other in range(self.arms):
            rival = answer(self, "mean", self.mean(other, step), float64)
            best, total = max(rival, best), total + rival
        if any_lane(~(abs(total) < inf)):
            blame(self, "mean", "mean() returned NaN or infinity")
        reward = answer(self, "pull", self.pull(arm, step), float64)
        if any_lane(
            ~((reward >= self.reward_range[0]) & (reward <= self.reward_range[1]) & (abs(reward) < inf))
        ):
            blame(self, "pull", "pull() returned NaN, infinity or a reward outside reward_range")
        return reward, mean, best - mean, mean == best


def arm_names(labels: Any) -> tuple[Hashable, ...]:
    names, seen = tuple(islice(labels, checks.MOST_ARMS + 1)), set()
    if not 1 <= len(names) <= checks.MOST_ARMS:
        raise ValueError(f"the number of arms must be at least 1 and at most {checks.MOST_ARMS:,}")
    for name in names:
        if name in seen:
            raise ValueError(f"two arms are named {checks.brief(name)}")
        seen.add(name)
    return names
