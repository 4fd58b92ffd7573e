"""Seeing a study through: in rounds until it is precise enough, with a checkpoint if one is asked for."""

import dataclasses
import math
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol

from ..engine import Job, Machine, Statistics
from ..engine.scheduling import check_memory
from .facts import Facts
from .playing import SoFar, Watcher, add_to, jobs_of, kept_bytes
from .precision import Measure, largest_error
from .provenance import confirmed
from .study import F, Standing, Study

MOST_GROWTH = 8  # of the runs, from one round to the next
SPARE = 1.05  # so that one more round is usually enough


class Keeper(Watcher, Protocol):
    """A checkpoint, as a study sees it."""

    def resume(self, start: Standing[F]) -> Standing[F]:
        """Where the study stood when it was last kept."""

    def keeping(self, study: Study[Facts], statistics: SoFar) -> AbstractContextManager[None]:
        """Keep the study up to date while the context lasts."""


def complete(
    start: Standing[F], machine: Machine, measure: Measure | None, checkpoint: Keeper | None
) -> Standing[F]:
    """Go on from `start`, or from the checkpoint. `measure` is what a precision applies to."""
    kind, study, earlier, version = checkpoint.resume(start) if checkpoint else start
    jobs = jobs_of(study, machine.device)
    check_memory(kept_bytes(study, jobs))
    earlier = confirmed(jobs, earlier, version, machine)
    with checkpoint.keeping(study, earlier) if checkpoint else nullcontext():
        statistics = add_to(earlier, study, jobs, machine, checkpoint)
        while measure:
            runs = _runs_wanted(study, jobs, statistics, measure)
            if runs <= study.runs:
                break
            study = dataclasses.replace(study, runs=runs)
            statistics = add_to(statistics, study, jobs, machine, checkpoint)
    return Standing(kind, study, statistics)


def _runs_wanted(study: Study[Facts], jobs: list[Job], statistics: list[Statistics], measure: Measure) -> int:
    """This depends only on the numbers so far, so a study stops at the same run however it is run."""
    if study.precision is None or study.cap is None:
        return study.runs
    excess = largest_error(study, statistics, measure) / study.precision
    if excess <= 1:
        return study.runs
    wanted = study.runs * min(SPARE * excess**2, MOST_GROWTH)  # intervals shrink as 1/√runs
    chunk = max(job.chunk for job in jobs)
    return min(math.ceil(wanted / chunk) * chunk, study.cap)
