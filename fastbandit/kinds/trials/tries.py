"""What the searches for a threshold and for a sample size share: a study for each try, from one seed."""

import dataclasses
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from ... import checks
from ...engine.progress import Progress
from ...environments import Environment
from ...studies import RunOptions, labelled
from ...studies.options import machine_for
from ...studies.study import MOST_RUNS, fresh_seed
from .design import Design
from .process import Trial, as_family
from .verb import trial

Scenarios = Environment | Sequence[Environment] | Mapping[Any, Environment]

FEWEST_EVENTS = 10  # trials on the rarer side of a rate that is aimed at


class Tries:
    """Close it when the search is over.

    Attributes:
        runs: Of each try.
    """

    def __init__(self, verb: str, options: RunOptions, default_runs: int) -> None:
        checks.known("option", options, RunOptions.__annotations__)
        if options.get("checkpoint") is not None:
            raise ValueError(f"{verb} takes no checkpoint: each try is a study of its own")
        runs = options.get("runs")
        seed = options.get("seed")
        self.runs = default_runs if runs is None else checks.whole("runs", runs, 1, MOST_RUNS)
        self.options: RunOptions = {
            **options,
            "seed": fresh_seed() if seed is None else seed,
            "progress": False,
        }
        self.progress = Progress(None, machine_for(options).progress, unit="tries")

    def checked_rate(self, name: str, rate: float) -> float:
        rate = checks.number(name, rate, 0, 1, above=True)
        if min(rate, 1 - rate) * self.runs < FEWEST_EVENTS:
            raise ValueError(f"runs={self.runs:,} is too few to find a {name} of {rate:g}")
        return rate

    def rates(self, scenarios: dict[Hashable, Environment], design: Design, name: str) -> list[float]:
        """A column of the summary."""
        threshold = min(design._thresholds()["superiority"])
        with self.progress.doing(f"{design.looks[-1]:,} subjects, superiority {threshold:.6g}"):
            self.progress.report(0)
            options: RunOptions = {**self.options, "runs": self.runs}
            result = trial(scenarios, {"try": design}, **options)
            self.progress.report(1)
        return [statistics.totals[name].mean.item() for statistics in result.statistics]

    def close(self) -> None:
        self.progress.close()


def checked_scenarios(name: str, given: Scenarios, design: Design) -> dict[Hashable, Environment]:
    """Each by its label. The design must suit them all, whatever inferiority it comes to have."""
    scenarios = labelled(name, given, Environment, "an environment, such as Bernoulli([0.2, 0.2])")
    if not isinstance(design, Design):
        raise TypeError(f"design must be one Design, not {checks.brief(design)}")
    strict = design if design._states_inferiority() else dataclasses.replace(design, inferiority=0)
    for environment in scenarios.values():
        Trial(as_family(environment), strict)
    return scenarios
