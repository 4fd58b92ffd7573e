"""A policy that searches for the best arm."""

from numba import int32

from ...engine import StoppingProcess
from ...environments import Environment, setting_in
from ...lanes import Lanes, add_at, any_lane, blame, largest, where
from ...parts import Curve, PerArm, PerRun, Prepared, Setting, Supplied, Tally, Total, is_users
from ...policies import Policy, checked_arm
from .referee import ByPolicy, ByReferee, has_rule, referee_for

# The slowest of 384 runs leaves lanes idle for about a sixth of the time, and the slowest of 32 for over
# half.
POOL_BLOCKS = 12


class Identification(StoppingProcess, lanes=True):
    environment: Environment
    policy: Policy
    risk: float  # 0 under a fixed budget

    last_step = Prepared(int)
    has_users_policy = Prepared(bool)
    has_users_environment = Prepared(bool)
    needs_referee = Prepared(bool)
    referee = Prepared(Policy)
    stopping = Prepared(ByReferee)
    naming = Prepared(ByReferee)

    means = PerArm(float)
    best = PerRun(float)
    sample_size = PerRun(float)
    stopped = PerRun(float)
    unfinished = PerRun(float)
    regret = PerRun(float)
    total_reward = PerRun(float)
    winner = PerRun(int32)  # were the run to end now
    wrong_winner = PerRun(float)
    simple_regret = PerRun(float)
    pulls = PerArm(float)
    selected = PerArm(float)
    arm = PerRun(int32)
    reward = PerRun(float)

    _outputs = (
        *map(Curve, ("wrong_winner", "simple_regret", "stopped")),
        *(Curve(name, detail=True) for name in ("arm", "reward", "regret", "winner")),
        *map(
            Total,
            (
                "sample_size",
                "wrong_winner",
                "simple_regret",
                "regret",
                "total_reward",
                "unfinished",
                "winner",
            ),
        ),
        *map(Tally, ("pulls", "selected")),
    )

    def setting(self, horizon: int, seed: int) -> Setting:
        return setting_in(self.environment, horizon, seed)._replace(risk=self.risk)

    def _prepare(self, setting: Setting) -> Supplied:
        stops = has_rule(self.policy, "stops")
        names = has_rule(self.policy, "winner")
        return super()._prepare(setting) | {
            "last_step": setting.horizon,
            "has_users_policy": is_users(type(self.policy)),
            "has_users_environment": is_users(type(self.environment)),
            "needs_referee": not (stops and names),
            "referee": referee_for(self.policy),
            "stopping": ByPolicy() if stops else ByReferee(),
            "naming": ByPolicy() if names else ByReferee(),
        }

    def fewest_blocks(self) -> int:
        return POOL_BLOCKS if self.risk else 1

    def start(self) -> None:
        self.environment._first_means(self.means)
        self.best = largest(self.means)

    def step(self, step: int) -> None:
        arm = checked_arm(self.policy, self.policy.choose(step), self.has_users_policy)
        reward, mean, regret, _ = self.environment._outcome(arm, step)
        if self.has_users_environment and any_lane((mean != self.means[arm]) | (regret != self.best - mean)):
            blame(
                self.environment,
                "mean",
                "mean() changed during a run, but identify needs one best arm throughout",
            )
        self.policy.learn(arm, reward)
        if self.needs_referee:
            self.referee.learn(arm, reward)
        add_at(self.pulls, arm, 1.0)
        self.regret += regret
        self.total_reward += reward
        self.sample_size += 1.0
        self.stopped = where(self.stopping.stops(self.policy, self.referee, step), 1.0, 0.0)
        if step == self.last_step and not self.risk:
            self.stopped = 1.0
        if self.detailed:
            self.arm = arm
            self.reward = reward

    def has_stopped(self) -> Lanes:
        return self.stopped == 1.0

    def observe(self) -> None:
        self.winner = self.naming.winner(self.policy, self.referee)
        self.simple_regret = self.best - self.means[self.winner]
        self.wrong_winner = where(self.simple_regret > 0.0, 1.0, 0.0)

    def finish(self) -> None:
        self.unfinished = 1.0 - self.stopped
        for arm in range(self.arms):
            self.selected[arm] = where(self.winner == arm, 1.0, 0.0)
