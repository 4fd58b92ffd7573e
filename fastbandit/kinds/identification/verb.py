"""Finding the best arm."""

from collections.abc import Iterable
from functools import partial
from typing import Unpack

from ... import checks
from ...environments import ContextualEnvironment, Environment, Family, Table
from ...environments.means import Drawn, Fixed
from ...policies import Policy
from ...results import run_study
from ...studies import Environments, RunOptions, policy_cases
from ...studies.cases import Several
from ...studies.priors import check_default_prior
from ...studies.suitability import check_can_weigh, obstacle_to_weighing
from .complexity import fixed_arms
from .facts import IdentifyFacts
from .process import Identification
from .referee import has_rule
from .result import IdentifyResult

USUAL_CAP = 10**6
LEAST_RISK = 1e-300
STEP_GROWTH = 1.025  # from one recorded step to the next, under a risk
MOST_ARMS_KEPT = 1000  # for the characteristic time


def identify(
    environment: Environments,
    policies: Several[Policy],
    *,
    horizon: int | None = None,
    risk: float | None = None,
    record: Iterable[int] | None = None,
    **options: Unpack[RunOptions],
) -> IdentifyResult:
    """Have each policy search for the best arm, 1,000 times by default: see docs/best-arm.md.

    Args:
        environment: One with fixed or random means and no context, or a dict of them.
        policies: One, a list, a dict from label to policy, or a `grid`.
        horizon: Alone, the budget of pulls. With `risk` it is a cap, a million by default.
        risk: The chance of a wrong winner that a run's stopping rule aims to stay under, such as 0.05.
        record: The steps at which curves are kept. Under a risk they are by default 2.5% apart.
        options: `runs`, `seed`, `threads`, `progress`, `checkpoint`, `executor` and `debug`, as in
            `simulate`.

    >>> import fastbandit as fb
    >>> result = fb.identify(fb.Bernoulli([0, 1]), fb.ExploreThenCommit(10), risk=0.1)
    >>> result.summary()[["sample_size", "wrong_winner"]]
       sample_size  wrong_winner
    0          5.0           0.0
    """
    if options.get("device") == "cuda":
        raise ValueError("identify does not run on device='cuda'")
    if risk is None and horizon is None:
        raise ValueError(
            "give a horizon, for a fixed budget of pulls; or a risk, to pull until the winner is sure"
        )
    if risk is not None and checks.number("risk", risk, LEAST_RISK, 1) == 1:
        raise ValueError("risk must be under 1, such as 0.05")
    steps = USUAL_CAP if horizon is None else checks.whole("horizon", horizon, 1, checks.MOST_STEPS)
    cases = policy_cases(environment, policies, partial(_case, risk=risk, debug=options.get("debug", False)))
    if risk is not None and record is None:
        record = _growing_steps(steps)
    return run_study(IdentifyResult, cases, steps, options, record)


def _growing_steps(horizon: int) -> list[int]:
    """Runs may stop long before their cap, so every scale gets as many."""
    steps = [1]
    while steps[-1] < horizon:
        steps.append(min(max(int(steps[-1] * STEP_GROWTH), steps[-1] + 1), horizon))
    return steps


def _case(
    environment: Environment, policy: Policy, risk: float | None, debug: bool
) -> tuple[Identification, IdentifyFacts]:
    _check_has_a_best_arm(environment)
    if risk is not None and not has_rule(policy, "stops"):
        check_can_weigh("stopping at a risk", environment)
    process = Identification(environment, policy, float(risk or 0))
    check_default_prior(policy, environment, pilot=process, debug=debug)
    has_time = risk and environment.arms <= MOST_ARMS_KEPT and not obstacle_to_weighing(environment)
    means, sds = fixed_arms(environment) if has_time else ([], [])
    return process, IdentifyFacts(arms=environment.names, risk=risk and float(risk), means=means, sds=sds)


def _check_has_a_best_arm(environment: Environment) -> None:
    described = checks.brief(environment)
    if isinstance(environment, ContextualEnvironment):
        raise ValueError(f"identify takes no contexts, since the best arm depends on them: not {described}")
    if isinstance(environment, Table) and not environment.resample:
        raise ValueError("identify draws its rewards afresh, so a table needs resample=True")
    if isinstance(environment, Family) and (
        not isinstance(environment.source, Fixed | Drawn) or getattr(environment, "drift", None)
    ):
        raise ValueError(f"identify needs means that hold still during a run, not {described}")
    checks.whole("the number of arms to choose among", environment.arms, 2)
