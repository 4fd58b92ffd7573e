"""Running a process of the user's own."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Unpack

from ...results import run_study
from ...studies import Case, RunOptions
from .process import Custom, Step
from .result import EvolveFacts, EvolveResult


def evolve(
    step: Step,
    variables: Mapping[str, float],
    parameters: Mapping[str, float | Sequence[float]] | None = None,
    *,
    horizon: int,
    record: Iterable[int] | None = None,
    **options: Unpack[RunOptions],
) -> EvolveResult:
    """Run a process of your own.

    Args:
        step: A function of `(state, random)` that updates the variables, as attributes of `state`. It also
            finds the parameters there, and the current `step`. `random` is the run's stream.
        variables: Each one's name and first value.
        parameters: Each one's name and value: a number, or a flat sequence of them.
        horizon, record, options: As in `simulate`.

    >>> import fastbandit as fb
    >>> def grow(state, random):
    ...     state.size *= state.rate
    >>> fb.evolve(grow, {"size": 1}, {"rate": 2}, horizon=3).trace()["size"].tolist()
    [2.0, 4.0, 8.0]
    """
    process = Custom(step, variables, {} if parameters is None else parameters)
    facts = EvolveFacts(call=step.__name__, variables=list(variables))
    return run_study(EvolveResult, [Case({}, process, facts)], horizon, options, record)
