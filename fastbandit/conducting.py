"""Seeing a study through: in rounds until it is precise enough, with a checkpoint if one is asked for."""

import math
from contextlib import nullcontext
from typing import Any

from .engine.jobs import Job
from .engine.outcomes import Outcome
from .engine.provenance import confirmed
from .engine.scheduling import Machine, check_memory
from .engine.study import Study
from .precision import relative_error
from .storage.archive import Saved
from .storage.checkpoint import Checkpoint

MOST_GROWTH = 8  # of the runs, from one round to the next
SPARE = 1.05  # so that one more round is usually enough


def conduct(
    start: Saved, machine: Machine, path: Any = None, seeded: bool = True
) -> tuple[Study, list[Outcome]]:
    """Go on from `start`, or from the checkpoint at `path`. The study returned has the runs reached."""
    checkpoint = None if path is None else Checkpoint(path, start.kind)
    kind, study, earlier, version = checkpoint.resume(start, seeded) if checkpoint else start
    jobs = study.jobs(machine.device)
    check_memory(study.kept_bytes(jobs, study.runs))
    earlier = confirmed(jobs, earlier, version, machine)
    if checkpoint and not checkpoint.path.exists():
        checkpoint.save(study, earlier)  # keeps the seed, and shows at once whether the path can be written
    with checkpoint or nullcontext():
        outcomes = study.run(jobs, machine, earlier, checkpoint)
        while (runs := _runs_wanted(kind, study, jobs, outcomes)) > study.runs:
            study = study._replace(runs=runs)
            outcomes = study.run(jobs, machine, outcomes, checkpoint)
    return study, outcomes


def _runs_wanted(kind: str, study: Study, jobs: list[Job], outcomes: list[Outcome]) -> int:
    """This depends only on the numbers so far, so a study stops at the same run however it is run."""
    if study.precision is None or study.cap is None:
        return study.runs
    errors = (relative_error(kind, *pair) for pair in zip(study.cases, outcomes, strict=True))
    excess = max(errors) / study.precision
    if excess <= 1:
        return study.runs
    wanted = study.runs * min(SPARE * excess**2, MOST_GROWTH)
    chunk = max(job.chunk for job in jobs)
    return min(math.ceil(wanted / chunk) * chunk, study.cap)
