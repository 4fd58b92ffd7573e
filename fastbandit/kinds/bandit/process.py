"""A policy playing an environment."""

from numba import int32

from ...engine import Process
from ...environments import ContextualEnvironment, Environment, setting_in
from ...lanes import Lanes, add_at, where
from ...parts import Curve, PerArm, PerRun, Prepared, Setting, Supplied, Tally, Total, is_users
from ...policies import Caller, ContextualPolicy, Policy, caller_for, checked_arm, unwrapped
from .pulls import PullCounter
from .shortcuts.choice import with_shortcuts

CELLS_IN_A_LOOK = 4  # going through this many numbers costs as much as a look at one arm


class Bandit(Process, lanes=True):
    environment: Environment
    policy: Policy

    # A flag, though it is known when compiling: without its branch, LLVM interleaves the choice with the
    # pull, which makes ε-greedy a tenth slower.
    has_users_policy = Prepared(bool)
    caller = Prepared(Caller)

    regret = PerRun(float)
    total_reward = PerRun(float)
    total_optimal = PerRun(float)  # the pulls of a best arm
    recent_reward = PerRun(float)
    recent_optimal = PerRun(float)
    pulls = PerArm(int)  # but for those that the counter still holds
    counter = PullCounter()
    rewards = PerArm(float)
    arm = PerRun(int32)
    reward = PerRun(float)

    _outputs = (
        Curve("regret", quantiles=True),
        Curve("recent_reward", restarts=True),
        Curve("recent_optimal", restarts=True),
        Curve("arm", detail=True),
        Curve("reward", detail=True),
        Total("regret"),
        Total("total_reward"),
        Total("total_optimal"),
        Tally("pulls"),
        Tally("rewards", detail=True),
    )

    def setting(self, horizon: int, seed: int) -> Setting:
        return setting_in(self.environment, horizon, seed)

    def _prepare(self, setting: Setting) -> Supplied:
        return super()._prepare(setting) | {
            "policy": with_shortcuts(self.policy, self.environment, setting),
            "has_users_policy": is_users(type(self.policy)),
            "caller": caller_for(unwrapped(self.policy)),
        }

    def busy_cells(self) -> int:
        if not isinstance(self.environment, ContextualEnvironment):
            return 0
        setting = self.setting(horizon=1, seed=0)
        policy = unwrapped(self.policy)
        models = policy._busy_cells(setting) if isinstance(policy, ContextualPolicy) else 0
        return setting.arms * setting.features + models

    def work(self, arms: int, horizon: int) -> int:
        return super().work(arms, horizon) + self.busy_cells() // CELLS_IN_A_LOOK * horizon

    def step(self, step: int) -> None:
        choice = self.caller.choose(self.policy, step, self.environment._show(step))
        arm = checked_arm(self.policy, choice, self.has_users_policy)
        reward, _, regret, optimal = self.environment._outcome(arm, step)
        self.caller.learn(self.policy, arm, reward, self.environment._context_of(arm))
        self.count(regret, reward, where(optimal, 1.0, 0.0))
        self.counter.count(self.pulls, arm)
        self.notice(arm, step)
        if self.detailed:
            self.arm = arm
            self.reward = reward
            add_at(self.rewards, arm, reward)

    def count(self, regret: Lanes, reward: Lanes, optimal: Lanes) -> None:
        self.regret += regret
        self.total_reward += reward
        self.recent_reward += reward
        self.recent_optimal += optimal

    def notice(self, arm: Lanes, step: int) -> None:
        """For a subclass that records more."""

    def settle(self) -> None:
        """Likewise, just before it is recorded."""

    def observe(self) -> None:
        self.settle()
        self.total_optimal += self.recent_optimal

    def finish(self) -> None:
        self.counter.empty_into(self.pulls)
