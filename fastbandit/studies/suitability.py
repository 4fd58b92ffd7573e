"""Refusing a policy that cannot play an environment. Only these checks see both."""

import inspect

import numpy as np

from .. import checks
from ..environments import Environment, Gaussian, scale_of
from ..policies import BetaPolicy, ContextualPolicy, GammaThompson, Policy, WeighingPolicy, unwrapped
from .advice import gaussian_thompson_for, ucb_for


def check_can_play(policy: Policy, environment: Environment) -> None:
    policy = unwrapped(policy)
    owner = type(policy)
    protocol = ContextualPolicy if isinstance(policy, ContextualPolicy) else Policy
    for method in "choose", "learn":
        own = getattr(owner, method)
        wanted = list(inspect.signature(getattr(protocol, method)).parameters)
        if own is getattr(protocol, method):
            raise TypeError(f"{owner.__name__} needs a method {method}({', '.join(wanted)})")
        given = list(inspect.signature(own).parameters) if inspect.isfunction(own) else wanted
        if protocol is Policy and "context" in given:
            raise TypeError(f"{owner.__name__}.{method}() takes a context, so subclass ContextualPolicy")
        is_shuffled = sorted(given) == sorted(wanted) and given != wanted
        if is_shuffled or (protocol is ContextualPolicy and len(given) < len(wanted)):
            raise TypeError(f"{owner.__name__}.{method}() must take ({', '.join(wanted)}), in that order")
    low, high = policy.reward_range
    problem = environment._reward_outside(low, high)
    if problem:
        raise ValueError(
            f"{owner.__name__} needs rewards from {low:g} to {high:g}, but {problem};"
            f" {_alternative(policy, environment)} can take them"
        )
    if isinstance(policy, WeighingPolicy):
        check_can_weigh(owner.__name__, environment)


def check_can_weigh(who: str, environment: Environment) -> None:
    if problem := obstacle_to_weighing(environment):
        raise ValueError(
            f"{who} needs Gaussian arms with every sd above 0, or rewards from 0 to 1, but {problem}"
        )


def obstacle_to_weighing(environment: Environment) -> str | None:
    """Says why the evidence between two arms is not defined for these rewards, if it is not."""
    if isinstance(environment, Gaussian):
        return None if np.min(environment.sd) >= checks.SMALLEST else "an sd is 0"
    return environment._reward_outside(0, 1)


def _alternative(policy: Policy, environment: Environment) -> str:
    if isinstance(policy, ContextualPolicy):
        return "LinearThompson()"
    suggest = gaussian_thompson_for if isinstance(policy, BetaPolicy | GammaThompson) else ucb_for
    return suggest(scale_of(environment))
