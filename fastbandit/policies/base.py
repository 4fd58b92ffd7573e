"""The protocol of policies, which is all that a user's own needs."""

from math import inf
from typing import TYPE_CHECKING, ClassVar

from numba import int32, int64

from ..environments import Environment
from ..environments.scales import Scale, scale_of
from ..lanes import Lanes, Part, PerRun, any_lane, cast
from ..lanes.methods import answer, blame
from ..random import Stream
from .advice import ucb_for


class Policy(Part, lanes=True):
    """Subclass this for a policy of your own: give it `choose` and `learn`.

    `choose(step)` returns an arm. `learn(arm, reward)` is then told what it paid. `start()`, if there is one,
    runs before the first step.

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

    learns_late: ClassVar[bool] = True  # whether `Batched` may wrap it
    weighs_by_chance: ClassVar[bool] = False  # whether `Batched` keeps `chance` from `choose` to `learn`

    random = Stream()
    chance = PerRun(float)

    if TYPE_CHECKING:

        def choose(self, step: int) -> Lanes: ...
        def learn(self, arm: Lanes, reward: Lanes) -> None: ...

    def checked_choice(self, step: int, check: bool) -> Lanes:
        arm = answer(self, "choose", self.choose(step), int64)
        if check and any_lane((arm < 0) | (arm >= self.arms)):
            blame(self, "choose", "choose() returned no arm: they count from 0 to self.arms - 1")
        return cast(arm, int32)

    def last_chance(self) -> Lanes:
        return self.chance

    def recall(self, chance: Lanes) -> None:
        self.chance = chance

    def check(self, environment: Environment) -> None:
        """Refuse an environment that this policy cannot play."""
        name, (low, high) = type(self).__name__, self.reward_range
        for method, arguments in ("choose", "step"), ("learn", "arm, reward"):
            if not hasattr(self, method):
                raise TypeError(f"{name} needs a method {method}(self, {arguments})")
        if problem := environment.reward_outside(low, high):
            raise ValueError(
                f"{name} needs rewards from {low:g} to {high:g}, but {problem};"
                f" {self.alternative_for(scale_of(environment))} can take them"
            )

    def alternative_for(self, scale: Scale | None) -> str:
        """The call to suggest for rewards outside `reward_range`."""
        return ucb_for(scale)

    @property
    def has_default_prior(self) -> bool:
        """Whether it has a prior that suits only some scales, and that the user did not state."""
        return False

    def check_prior(self, environment: Environment, scale: Scale) -> None:
        """Refuse that prior if it is plainly off this scale."""
