"""Following one arm with step-size rules."""

from collections.abc import Iterable
from typing import Unpack

from ... import checks
from ...environments import Environment
from ...policies import StepRule
from ...results import run_study
from ...studies import Environments, RunOptions, environment_cases, labelled, shared_horizon
from ...studies.cases import Several
from ...studies.certainty import rewards_are_certain
from .process import Trajectory
from .result import TrackFacts, TrackResult


def track(
    environment: Environments,
    rules: Several[StepRule],
    *,
    initial: float = 0.0,
    horizon: int | None = None,
    record: Iterable[int] | None = None,
    precision: float | None = None,
    method: str = "auto",
    **options: Unpack[RunOptions],
) -> TrackResult:
    """Follow the rewards of one arm with each step-size rule.

    Args:
        environment: One with a single arm, or a dict from label to such an environment.
        rules: One, a list, a dict from label to rule, or a `grid`.
        initial: The first estimate.
        precision: Stop once every 95% interval for the final `rmse` is within this share of it.
        method: "auto" or "step", which are the same here.
        horizon, record, options: As in `simulate`.

    >>> import fastbandit as fb
    >>> fb.track(fb.Table([1, 1]), fb.ConstantStep(0.5)).trace().estimate.tolist()
    [0.5, 0.75]
    """
    checks.choice("method", method, "auto", "step")
    initial = checks.number("initial", initial)
    steps = shared_horizon(environment, horizon)
    parts = labelled("rules", rules, StepRule, "a step-size rule, such as ConstantStep(0.1)")

    def build(one: Environment, rule: StepRule) -> tuple[Trajectory, TrackFacts]:
        certain = None if precision is None else rewards_are_certain(one)
        return Trajectory(one, rule, initial), TrackFacts(arms=one.names, certain=certain, initial=initial)

    cases = environment_cases(environment, "rule", parts, build)
    return run_study(TrackResult, cases, steps, options, record, precision)
