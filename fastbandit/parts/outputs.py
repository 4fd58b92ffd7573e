"""Declaring what a part records. Each output names one of its variables, which the engine writes out."""

from typing import NamedTuple


class Curve(NamedTuple):
    """A `PerRun` variable, taken at each recorded step. Results have its mean and variance over the runs."""

    name: str
    quantiles: bool = False  # whether they have its quantiles too
    restarts: bool = False  # whether it goes back to 0 each time, and so covers the steps since the last
    detail: bool = False  # whether it is recorded only when runs are played again
    source: tuple[str, ...] = ()  # the members that lead to the variable, if it is not the part's own


class ArmCurve(NamedTuple):
    """A `PerArm` variable, taken at each recorded step. Results have each arm's mean and variance."""

    name: str
    detail: bool = False
    source: tuple[str, ...] = ()


class Total(NamedTuple):
    """A `PerRun` variable, taken at the horizon. Results keep every run's value."""

    name: str
    detail: bool = False


class Tally(NamedTuple):
    """A `PerArm` variable, taken at the horizon. Results have each arm's mean and variance."""

    name: str
    detail: bool = False


Output = Curve | ArmCurve | Total | Tally
