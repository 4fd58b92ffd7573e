"""Refusing a policy that cannot play an environment. Only these checks see both."""

from ..environments import Environment, scale_of
from ..policies import BetaPolicy, GammaThompson, Policy, unwrapped
from .advice import gaussian_thompson_for, ucb_for


def check_can_play(policy: Policy, environment: Environment) -> None:
    policy = unwrapped(policy)
    owner = type(policy)
    for method, arguments in ("choose", "step"), ("learn", "arm, reward"):
        if getattr(owner, method) is getattr(Policy, method):
            raise TypeError(f"{owner.__name__} needs a method {method}(self, {arguments})")
    low, high = policy.reward_range
    problem = environment._reward_outside(low, high)
    if problem:
        suggest = gaussian_thompson_for if isinstance(policy, BetaPolicy | GammaThompson) else ucb_for
        raise ValueError(
            f"{owner.__name__} needs rewards from {low:g} to {high:g}, but {problem};"
            f" {suggest(scale_of(environment))} can take them"
        )
