"""ε-greedy."""

from numba import int32

from .. import checks
from ..checks import OneOrEach
from ..lanes import Lanes, cast, where
from ..parts import Prepared, Setting, Supplied
from .leader import Leader
from .policy import Policy
from .steps import Estimates, SampleAverage, StepRule, check_rule


class EpsilonGreedy(Policy, lanes=True):
    """With probability ε pull any of the arms, else the one with the largest Q (Sutton and Barto 2018, §2.2).

    Args:
        epsilon: The share of steps that explore.
        step: The rule by which Q follows the rewards.
        initial: Q before any reward: one number, or one for each arm.

    >>> import fastbandit as fb
    >>> policy = fb.EpsilonGreedy(0.1, step=fb.ConstantStep(0.1))
    >>> result = fb.simulate(fb.Gaussian.random(10), policy, horizon=1000, runs=4000, seed=1)
    >>> round(result.summary().regret.item(), -2)
    300.0
    """

    epsilon: float = 0.1
    step: StepRule = SampleAverage()
    initial: OneOrEach = 0.0

    _always_shown = ("epsilon",)

    estimates = Prepared(Estimates)
    arms_over_epsilon = Prepared(float)
    leader = Leader()

    def _validate(self) -> Supplied:
        check_rule("step", self.step)
        epsilon = checks.number("epsilon", self.epsilon, 0, 1)
        return {"epsilon": epsilon, "initial": checks.one_or_each("initial", self.initial)}

    def _prepare(self, setting: Setting) -> Supplied:
        return {
            "estimates": Estimates(self.initial, counting=self.step._depends_on_count),
            "arms_over_epsilon": setting.arms / max(self.epsilon, checks.SMALLEST),
        }

    def choose(self, step: int) -> Lanes:
        # Given that it is under ε, the draw is uniform there, so it can pick the arm too.
        draw = self.random.unit()
        any_arm = cast(min(draw * self.arms_over_epsilon, self.arms - 1.0), int32)
        greedy_arm = self.leader.among(self.estimates.values, self.random)
        return where(draw < self.epsilon, any_arm, greedy_arm)

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        value, _ = self.estimates.learn(self.step, arm, reward)
        self.leader.notice(arm, value)
