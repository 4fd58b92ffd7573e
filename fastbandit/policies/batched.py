"""Late feedback."""

from typing import Any

from numba import int32

from .. import checks
from ..environments import Environment
from ..environments.scales import Scale
from ..lanes import Lanes, Prepared, add_at, cast
from ..lanes.binding import Setting
from ..lanes.parts import Buffer, PerArm, PerBlock
from ..lanes.users import is_users
from ..random.quadrature import LARGEST_SHAPE, SMALLEST_SHAPE, Quadrature
from .base import Policy
from .thompson import BetaPolicy, Thompson

LARGE_BATCH = 1000  # from here, one quadrature is cheaper than a draw for every arm at every step


class Batched(Policy, lanes=True):
    """After steps size, 2·size, ... the policy learns the outcomes of all steps up to (now − delay).

    A pending outcome is unknown, never a failure. The policy counts only the outcomes that it has learned,
    while t stays the current step (Chapelle and Li 2011; Joulani, György and Szepesvári 2013).

    >>> import fastbandit as fb
    >>> late = fb.Batched(fb.Thompson(), delay=100)
    >>> round(fb.simulate(fb.Bernoulli([0, 1]), late, horizon=100, seed=1).summary().regret.item())
    50
    """

    policy: Policy
    size: int = 1
    delay: int = 0

    wraps = "policy"
    learns_late = False

    room = keeps_chance = users_policy = Prepared()
    arms_pulled = rewards = chances = Buffer()  # a ring of the pending outcomes
    oldest = newest = pending = waited = PerBlock(int)

    def validate(self) -> dict[str, Any]:
        if not isinstance(self.policy, Policy):
            raise TypeError(f"Batched wraps a policy, such as Thompson(), not {checks.brief(self.policy)}")
        if not self.policy.learns_late:
            raise ValueError(f"{type(self.policy).__name__} cannot learn late, so Batched cannot wrap it")
        return {
            "size": checks.whole("size", self.size, 1, 1e12),
            "delay": checks.whole("delay", self.delay, 0, 1e12),
        }

    def __repr__(self) -> str:
        return f"Batched({', '.join([repr(self.policy), *self.shown_parameters()[1:]])})"

    @property
    def first_lesson(self) -> int:
        """The step after which the first outcomes are learned."""
        return (self.delay // self.size + 1) * self.size

    def check(self, environment: Environment) -> None:
        self.policy.check(environment)

    @property
    def has_default_prior(self) -> bool:
        return self.policy.has_default_prior

    def check_prior(self, environment: Environment, scale: Scale) -> None:
        self.policy.check_prior(environment, scale)

    def prepare(self, setting: Setting) -> dict[str, Any]:
        policy, keeps_chance = self.policy, self.policy.weighs_by_chance
        # Pending outcomes are kept only if some are ever learned.
        room = min(self.size + self.delay, setting.horizon) if self.first_lesson <= setting.horizon else 1
        if type(policy) is Thompson and policy.discount == 1 and self.size >= LARGE_BATCH:
            shapes = checks.for_each_arm("prior", policy.prior, setting.names, dimensions=1)
            if shapes.min() >= SMALLEST_SHAPE and shapes.max() + setting.horizon <= LARGEST_SHAPE:
                policy = FrozenThompson(policy.prior)
        rings = {"room": room, "arms_pulled": room, "rewards": room, "chances": room * keeps_chance}
        flags = {"keeps_chance": keeps_chance, "users_policy": is_users(type(policy))}
        return rings | flags | {"policy": policy, "random": None}

    def setting_within(self, setting: Setting) -> Setting:
        return setting._replace(lag=self.first_lesson - 1)

    def choose(self, step: int) -> Lanes:
        return self.policy.checked_choice(step, self.users_policy)

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        self.arms_pulled[self.newest], self.rewards[self.newest] = arm, reward
        if self.keeps_chance:
            self.chances[self.newest] = self.policy.last_chance()
        self.newest = self.newest + 1 if self.newest + 1 < self.room else 0
        self.pending += 1
        self.waited += 1
        if self.waited == self.size:
            self.waited = 0
            while self.pending > self.delay:
                if self.keeps_chance:
                    self.policy.recall(self.chances[self.oldest])
                self.policy.learn(cast(self.arms_pulled[self.oldest], int32), self.rewards[self.oldest])
                self.oldest = self.oldest + 1 if self.oldest + 1 < self.room else 0
                self.pending -= 1


class FrozenThompson(BetaPolicy, lanes=True):
    """While the posterior stands still, each step pulls an arm with its chance of being the best."""

    a = b = chances = PerArm(float)
    current = PerBlock(int)
    quadrature = Quadrature()

    def prepare(self, setting: Setting) -> dict[str, Any]:
        prepared = super().prepare(setting)
        a, b = prepared["posterior"].prior.T
        return prepared | {"posterior": None, "a": a, "b": b}

    def choose(self, step: int) -> Lanes:
        if not self.current:
            self.quadrature.chances_of_largest(self.a, self.b, self.chances)
            self.current = 1
        return self.random.weighted(self.chances, 1.0)

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        success, self.current = self.success(reward), 0
        add_at(self.a, arm, success)
        add_at(self.b, arm, 1.0 - success)
