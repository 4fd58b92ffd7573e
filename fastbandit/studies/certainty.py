"""Whether runs cannot differ. Only then do runs that are all alike show that a mean is precise."""

import numpy as np

from ..environments import Bernoulli, Environment, Exponential, Family, Gaussian, Log, Poisson, Table
from ..environments.contextual import BuiltInContexts
from ..environments.means import Fixed, Scheduled
from ..parts import is_users
from ..parts.declarations import users_code_mentions
from ..policies import (
    GLRKLUCB,
    IMED,
    KLUCB,
    MOSS,
    UCB,
    UCBV,
    EpsilonGreedy,
    ExploreThenCommit,
    Policy,
    UCBTuned,
    unwrapped,
)

DRAW_ONLY_FOR_TIES = (ExploreThenCommit, GLRKLUCB, IMED, KLUCB, MOSS, UCB, UCBTuned, UCBV)


def regret_is_certain(environment: Environment, policy: Policy) -> bool:
    return _arms_are_equal(environment) or (rewards_are_certain(environment) and _is_deterministic(policy))


def rewards_are_certain(environment: Environment) -> bool:
    if isinstance(environment, Table):
        return not environment.resample or _all_alike(environment.rewards.T)
    if isinstance(environment, Log):
        return all(rewards[0] == rewards[-1] for rewards in environment.rewards.values())
    if isinstance(environment, BuiltInContexts):
        return False
    if not isinstance(environment, Family):
        return not users_code_mentions(environment, "random")
    means = _given_means(environment)
    if means is None or isinstance(environment, Exponential):
        return False
    if isinstance(environment, Bernoulli):
        between = isinstance(environment.source, Scheduled) and environment.source.ramp
        return not between and bool(np.isin(means, (0, 1)).all())
    if isinstance(environment, Poisson):
        return not means.any()
    return isinstance(environment, Gaussian) and not np.any(environment.sd)


def _arms_are_equal(environment: Environment) -> bool:
    if environment.arms == 1:
        return True
    if isinstance(environment, Table) and not environment.resample:
        return _all_alike(environment.rewards)
    if isinstance(environment, Table | Log):
        return _all_alike(environment.means)
    means = _given_means(environment) if isinstance(environment, Family) else None
    return means is not None and _all_alike(means)


def _given_means(family: Family) -> np.ndarray | None:
    """With the arms along the last axis. None if the means are random."""
    if isinstance(family, Gaussian) and family.drift:
        return None
    if isinstance(family.source, Scheduled):
        return family.source.table
    return family.source.values if isinstance(family.source, Fixed) else None


def _all_alike(rows: np.ndarray) -> bool:
    return bool((rows == rows[..., :1]).all())


def _is_deterministic(policy: Policy) -> bool:
    if users_code_mentions(policy, "random"):
        return False
    policy = unwrapped(policy)
    built_in = next(base for base in type(policy).__mro__ if not is_users(base))
    greedy = isinstance(policy, EpsilonGreedy) and policy.epsilon == 0
    return greedy or built_in in (Policy, *DRAW_ONLY_FOR_TIES)
