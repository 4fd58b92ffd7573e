"""The protocol of environments, which is all that a user's own needs."""

import inspect
from collections.abc import Hashable, Iterable
from itertools import islice
from math import inf
from typing import Any, ClassVar

from numba import float64

from .. import checks
from ..checks import Names
from ..lanes import Lanes, Rows, answer, any_lane, blame
from ..parts import Part, Setting
from ..parts.fingerprints import fingerprint
from ..parts.users import describe, place_of
from ..random import Stream
from .counts import Counts


class Environment(Part, lanes=True):
    """Subclass this for an environment of your own: give it `arms`, `mean` and `pull`.

    Annotated names are its parameters, and `PerRun`, `PerArm` and `Array` declare its state. It draws from
    `self.random`, the run's own stream.

    Attributes:
        arms: How many there are.
        names: What they are called. By default they are numbered from 0.
        reward_range: The least and the most that a pull can pay. It is checked, and policies such as
            `Thompson` accept only (0, 1).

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
    random: ClassVar[Any] = Stream()  # a family puts a constructor in its place

    _family: ClassVar[str | None] = None

    def start(self) -> None:
        """Called before each run's first step. By default it does nothing."""

    def mean(self, arm: Lanes, step: int) -> Lanes:
        """The arm's expected reward at this step, from which regret is counted. It must not draw."""
        raise NotImplementedError

    def pull(self, arm: Lanes, step: int) -> Lanes:
        """Draw the arm's reward. It may change the state."""
        raise NotImplementedError

    @property
    def names(self) -> Names:
        return tuple(range(self.arms))

    def _is_binary(self) -> bool:
        """Whether every reward is known to be 0 or 1."""
        return False

    def _counts(self) -> Counts | None:
        """The successes and trials that its rates come from, if it has them."""
        return None

    def _horizon_for(self, horizon: int | None) -> int:
        """The horizon of a study that asked for this one."""
        if horizon is None:
            raise ValueError("give a horizon: the number of steps in each run")
        return horizon

    def _reward_outside(self, low: float, high: float) -> str | None:
        """Says how a reward could fall outside this range, if one could."""
        least, most = self.reward_range
        if low <= least and most <= high:
            return None
        return f"the reward_range of {type(self).__name__} is {least:g} to {most:g}"

    def _describe(self, setting: Setting) -> Setting:
        """Add what parts may know of its contexts, or of its noise."""
        return setting

    def _show(self, step: int) -> Rows:
        """Start a step: the context, if it has one."""

    def _context_of(self, arm: Lanes) -> Rows:
        """The vector that this arm had in that context."""

    def _first_means(self, means: Rows) -> None:
        """Write each arm's mean at step 1. It is called in place of that step."""
        for arm in range(self.arms):
            means[arm] = answer(self, "mean", self.mean(arm, 1), float64)

    def _outcome(self, arm: Lanes, step: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
        """Pull an arm: the reward, the mean behind it, the regret, and whether the arm was a best one.

        Built-in environments override this, in place of `mean` and `pull`.
        """
        mean = answer(self, "mean", self.mean(arm, step), float64)
        best = mean
        total = mean
        for other in range(self.arms):
            rival = answer(self, "mean", self.mean(other, step), float64)
            best = max(rival, best)
            total += rival
        if any_lane(~(abs(total) < inf)):
            blame(self, "mean", "mean() returned NaN or infinity")
        reward = answer(self, "pull", self.pull(arm, step), float64)
        in_range = (reward >= self.reward_range[0]) & (reward <= self.reward_range[1])
        if any_lane(~(in_range & (abs(reward) < inf))):
            blame(self, "pull", "pull() returned NaN, infinity or a reward outside reward_range")
        return reward, mean, best - mean, mean == best


def setting_in(environment: Environment, horizon: int, seed: int) -> Setting:
    """What the parts of a study in this environment are told."""
    environment._horizon_for(horizon)
    setting = Setting(tuple(environment.names), horizon, seed, environment._is_binary(), environment._family)
    return environment._describe(setting)


def check_environment(environment: Environment) -> None:
    """Refuse a subclass that lacks something, or has a method that would never be called."""
    owner = type(environment)
    name = owner.__name__
    if not hasattr(environment, "arms"):
        raise TypeError(f"{name} must say how many arms it has, such as `arms = 10`")
    checks.whole(f"{name}.arms", environment.arms, 1, checks.MOST_ARMS)
    if len(environment.names) != environment.arms:
        raise ValueError(f"{name} has {environment.arms} arms but {len(environment.names)} names")
    extends_a_built_in = owner._outcome is not Environment._outcome
    for method in "mean", "pull":
        function = getattr(owner, method)
        is_own = inspect.isfunction(function) and function is not getattr(Environment, method)
        if not is_own and not extends_a_built_in:
            raise TypeError(f"{name} needs a method {method}(self, arm, step)")
        if is_own and extends_a_built_in:
            problem = (
                f"{name}.{method}() would never be called, since it extends a built-in environment:"
                " subclass Environment, and give it arms, mean() and pull()"
            )
            raise TypeError(describe(problem, *place_of(function)))
    if not extends_a_built_in and "random" in fingerprint(owner.mean).names:
        problem = "mean() must not draw, since regret is counted from it: draw in start() or pull()"
        raise TypeError(describe(problem, *place_of(owner.mean)))


def arm_names(labels: Iterable[Hashable]) -> Names:
    names = tuple(islice(labels, checks.MOST_ARMS + 1))
    seen = set()
    if not 1 <= len(names) <= checks.MOST_ARMS:
        raise ValueError(f"the number of arms must be at least 1 and at most {checks.MOST_ARMS:,}")
    for name in names:
        if name in seen:
            raise ValueError(f"two arms are named {checks.brief(name)}")
        seen.add(name)
    return names
