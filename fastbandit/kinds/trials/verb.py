"""Simulating trials."""

from typing import Unpack

from ...environments import Environment
from ...results import run_study
from ...studies import Environments, RunOptions, environment_cases, labelled
from ...studies.cases import Several
from .design import Design
from .process import Trial, as_family
from .result import TrialFacts, TrialResult


def trial(environment: Environments, designs: Several[Design], **options: Unpack[RunOptions]) -> TrialResult:
    """Run each design in each scenario, 1,000 times by default.

    Args:
        environment: The truth: a `Bernoulli` or a `Gaussian`, whose means may be random or follow a schedule
            over the subjects; or a log or resampled table of 0 and 1. Or a dict of such scenarios.
        designs: One, a list, a dict from label to design, or a `grid`.
        options: `runs`, `seed`, `threads`, `progress`, `checkpoint` and `executor`, as in `simulate`.

    >>> import fastbandit as fb
    >>> result = fb.trial(fb.Bernoulli([0.1, 0.9]), fb.Design(looks=[50, 100]), seed=1)
    >>> result.summary()[["sample_size", "superiority", "wrong_winner"]]
       sample_size  superiority  wrong_winner
    0         50.0          1.0           0.0
    """
    if options.get("device") == "cuda":
        raise ValueError("trial does not run on device='cuda'")
    parts = labelled("designs", designs, Design, "a design, such as Design(looks=[100, 200])")
    cases = environment_cases(environment, "design", parts, _case)
    looks = max(len(design.looks) for design in parts.values())
    return run_study(TrialResult, cases, looks, options, record=range(1, looks + 1))


def _case(environment: Environment, design: Design) -> tuple[Trial, TrialFacts]:
    enrolled = [min(look + design.lag, design.looks[-1]) for look in design.looks]
    facts = TrialFacts(arms=environment.names, looks=list(design.looks), enrolled=enrolled)
    return Trial(as_family(environment), design), facts
