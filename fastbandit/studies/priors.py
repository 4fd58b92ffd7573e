"""Refusing default priors that are plainly off an environment's scale."""

from math import erfc, exp, sqrt

import numpy as np

from .. import checks
from ..engine import Process
from ..environments import Environment, Scale, scale_of
from ..policies import GammaThompson, GaussianThompson, Policy, unwrapped
from .advice import gamma_thompson_for, gaussian_thompson_for
from .playing import play_alone

# The rewards that GaussianThompson's defaults suit.
LOWEST_BEST = -10.0  # further down, the prior's pull on the estimates outweighs the gaps between arms
NARROWEST = 1 / 8  # the posterior then takes 64 times the pulls that it should to narrow
WIDEST = 8.0  # the posterior is then far too sure, and plays greedily

SHORTEST_DURATION = 0.01  # below it, GammaThompson's default prior outweighs a hundred rewards
PILOT_RUNS = 512


def check_default_prior(
    policy: Policy, environment: Environment, pilot: Process, debug: bool = False
) -> None:
    """`pilot` plays the one on the other, and has the totals `regret` and `total_reward`."""
    policy = unwrapped(policy)
    if environment.arms == 1:
        return
    if isinstance(policy, GaussianThompson) and _are_defaults(policy.prior_mean, policy.prior_sd):
        _check_normal_prior(policy, scale_of(environment) or _measured_scale(pilot, debug))
    if isinstance(policy, GammaThompson) and _are_defaults(policy.prior):
        counts = policy.takes_counts(pilot.setting(horizon=1, seed=0))
        _check_gamma_prior(policy, scale_of(environment) or _measured_scale(pilot, debug), counts)


def _are_defaults(*values: object) -> bool:
    return all(isinstance(value, checks.Default) for value in values)


def _measured_scale(pilot: Process, debug: bool) -> Scale:
    """Play the first step, at which a default prior pulls any arm. The study then uses the same kernel."""
    totals = play_alone(pilot, horizon=1, runs=PILOT_RUNS, seed=0, debug=debug).per_run
    gaps = totals["regret"]
    as_if_best = totals["total_reward"] + gaps
    return Scale.of(as_if_best.mean() - np.unique(gaps), as_if_best.var(keepdims=True))


def _check_normal_prior(policy: GaussianThompson, scale: Scale) -> None:
    chance_of_beating = erfc(scale.runner_up / sqrt(2)) / 2
    misfits = [scale.is_out_of_reach(chance_of_beating), scale.best < LOWEST_BEST]
    if policy.noise_sd is None or _are_defaults(policy.noise_sd):
        misfits.append(0 < scale.width < NARROWEST)
    if _are_defaults(policy.noise_sd):
        misfits.append(scale.sd > WIDEST)
    if any(misfits):
        raise ValueError(
            f"the default prior of {policy!r} suits means near 0 and an sd near 1, but this environment"
            f" has {scale}: state one, such as {gaussian_thompson_for(scale)}"
        )


def _check_gamma_prior(policy: GammaThompson, scale: Scale, counts: bool) -> None:
    runner_up = max(scale.runner_up, checks.SMALLEST)
    chance_of_beating = exp(-runner_up) if counts else 1 - exp(-1 / runner_up)
    too_short = not counts and 0 < scale.best < SHORTEST_DURATION
    if scale.is_out_of_reach(chance_of_beating) or too_short:
        raise ValueError(
            f"the default prior of {policy!r} suits means near 1, but this environment has {scale}:"
            f" state one, such as {gamma_thompson_for(scale, counts, policy.family)}"
        )
