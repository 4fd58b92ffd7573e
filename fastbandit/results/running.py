"""The last step of every verb."""

from collections.abc import Iterable
from typing import Any, TypeVar

from .. import checks
from ..storage.checkpoint import Checkpoint
from ..studies import Case, Facts, RunOptions, Standing, Study
from ..studies.options import machine_for
from ..studies.rounds import complete
from .result import Result

F = TypeVar("F", bound=Facts)
R = TypeVar("R", bound=Result[Any])


def run_study(
    result: type[R],
    cases: list[Case[F]],
    horizon: int,
    options: RunOptions,
    record: Iterable[int] | None = None,
    precision: float | None = None,
) -> R:
    """Check the settings, play the cases, and give a `result` of them."""
    checks.known("option", options, RunOptions.__annotations__)
    seed = options.get("seed")
    path = options.get("checkpoint")
    study = Study.of(cases, horizon, options.get("runs"), seed, record, precision)
    machine = machine_for(options)
    checkpoint = None if path is None else Checkpoint(path, result.kind, seeded=seed is not None)
    start = Standing(result.kind, study, [None for _ in cases])
    return result(complete(start, machine, result.measure, checkpoint), machine)
