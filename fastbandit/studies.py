"""The verbs: each checks its arguments, builds a study and runs it."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypedDict, TypeVar, Unpack

from . import checks
from .certainty import regret_is_certain, rewards_are_certain
from .conducting import conduct
from .engine.study import MOST_STEPS, Case, Study, checked_machine
from .environments import Environment
from .labels import cases_of, labelled, shared_horizon
from .leaping import bandit_for
from .policies import Policy, StepRule
from .priors import check_default_prior
from .processes.custom import Custom
from .processes.trajectory import Trajectory
from .results import BanditResult, EvolveResult, Result, TrackResult
from .storage.archive import Saved

R = TypeVar("R", bound=Result)
Environments = Environment | Mapping[Any, Environment]


class Running(TypedDict, total=False):
    """The options that every verb shares with `simulate`."""

    runs: int | None
    seed: int | None
    threads: int | None
    progress: bool | None
    checkpoint: str | os.PathLike[str] | None
    executor: Any
    device: str


def simulate(
    environment: Environments,
    policies: Policy | Iterable[Policy] | Mapping[Any, Policy],
    *,
    horizon: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
    record: Iterable[int] | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    method: str = "auto",
    precision: float | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    executor: Any = None,
    device: str = "cpu",
) -> BanditResult:
    """Play each policy against each environment, `runs` times (1,000 by default) for `horizon` steps.

    `policies` is one, a list, or a dict from label to policy; `environment` is one, or such a dict.
    `record` lists the steps at which curves are kept. `method` is "step", "leap" or "auto". `precision=0.01`
    stops once every 95% interval for mean regret is within ±1%. The same call resumes from its `checkpoint`.
    `threads`, an `executor` (Dask's or a standard one) and `device="cuda"` change only the speed of stepping.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Bernoulli([0.5, 0.5]), fb.Thompson(), horizon=100, seed=1)
    >>> result.summary()[["policy", "runs", "regret", "optimal"]]
           policy  runs  regret  optimal
    0  Thompson()  1000     0.0      1.0
    """
    if checks.choice("method", method, "auto", "step", "leap") == "leap" and device == "cuda":
        raise ValueError("method='leap' does not run on device='cuda': a GPU steps")
    method = "step" if device == "cuda" else method
    steps = checks.whole("horizon", shared_horizon(environment, horizon), 1, MOST_STEPS)
    parts = labelled("policies", policies, Policy, "a policy, such as Thompson()")
    cases = cases_of(environment, "policy", parts, lambda one, policy: bandit_for(one, policy, steps, method))
    for case in cases:
        check_default_prior(case.source.environment, case.source.policy)
        if precision is not None:
            case.facts["certain"] = regret_is_certain(case.source.environment, case.source.policy)
    options = Running(
        runs=runs,
        seed=seed,
        threads=threads,
        progress=progress,
        checkpoint=checkpoint,
        executor=executor,
        device=device,
    )
    return run(BanditResult, cases, steps, options, record, precision)


def track(
    environment: Environments,
    rules: StepRule | Iterable[StepRule] | Mapping[Any, StepRule],
    *,
    initial: float = 0.0,
    horizon: int | None = None,
    record: Iterable[int] | None = None,
    precision: float | None = None,
    method: str = "auto",
    **options: Unpack[Running],
) -> TrackResult:
    """Follow the rewards of one arm with each step-size rule, from the estimate `initial`.

    The other options are those of `simulate`; `precision` is that of the final `rmse`.

    >>> import fastbandit as fb
    >>> fb.track(fb.Table([1, 1]), fb.ConstantStep(0.5)).trace().estimate.tolist()
    [0.5, 0.75]
    """
    checks.choice("method", method, "auto", "step")
    initial, horizon = checks.number("initial", initial), shared_horizon(environment, horizon)
    parts = labelled("rules", rules, StepRule, "a step-size rule, such as ConstantStep(0.1)")
    cases = cases_of(environment, "rule", parts, lambda one, rule: Trajectory(one, rule, initial))
    for case in cases if precision is not None else ():
        case.facts["certain"] = rewards_are_certain(case.source.environment)
    return run(TrackResult, cases, horizon, options, record, precision)


def evolve(
    step: Callable[[Any, Any], None],
    variables: Mapping[str, float],
    parameters: Mapping[str, Any] | None = None,
    *,
    horizon: int,
    record: Iterable[int] | None = None,
    **options: Unpack[Running],
) -> EvolveResult:
    """Run a process of your own. `variables` gives each one's name and first value.

    `step(state, random)` updates them as attributes of `state`, where it also finds `parameters` and the
    current `step`. `random` is the run's stream. The other options are those of `simulate`.

    >>> import fastbandit as fb
    >>> def grow(state, random):
    ...     state.size *= state.rate
    >>> fb.evolve(grow, {"size": 1}, {"rate": 2}, horizon=3).trace()["size"].tolist()
    [2.0, 4.0, 8.0]
    """
    process = Custom(step, variables, {} if parameters is None else parameters)
    facts = {"variables": list(variables), "call": step.__name__}
    return run(EvolveResult, [Case({}, process, facts)], horizon, options, record)


def run(
    result: type[R],
    cases: list[Case],
    horizon: Any,
    options: Running,
    record: Any = None,
    precision: Any = None,
) -> R:
    rest: dict[str, Any] = dict(options)
    checks.known("option", rest, Running.__annotations__)
    runs, seed, checkpoint = (rest.pop(name, None) for name in ("runs", "seed", "checkpoint"))
    study, machine = Study.of(cases, horizon, runs, seed, record, precision), checked_machine(**rest)
    start = Saved(result.kind, study, [None] * len(cases))
    return result(*conduct(start, machine, checkpoint, seeded=seed is not None), machine)
