"""Refusing default priors that are plainly off an environment's scale."""

import numpy as np

from .engine.scheduling import Machine
from .engine.study import Case, Study
from .environments import Environment
from .environments.scales import Scale, scale_of
from .policies import Policy
from .processes.bandit import Bandit

PILOT_RUNS = 512


def check_default_prior(environment: Environment, policy: Policy) -> None:
    if policy.has_default_prior and environment.arms > 1:
        policy.check(environment)
        policy.check_prior(environment, scale_of(environment) or _pilot(environment, policy))


def _pilot(environment: Environment, policy: Policy) -> Scale:
    """Play the first step, at which a default prior pulls any arm. The study then uses the same kernel."""
    study = Study.of([Case({}, Bandit(environment, policy), {})], 1, PILOT_RUNS, seed=0)
    [outcome] = study.run(study.jobs("cpu"), Machine(threads=1, progress=False))
    gaps = outcome.per_run["regret"]
    as_if_best = outcome.per_run["total_reward"] + gaps
    return Scale.of(as_if_best.mean() - np.unique(gaps), as_if_best.var(keepdims=True))
