"""Whether today's code would give the numbers that were stored, so that runs may be added or played again."""

import dataclasses
from contextlib import closing

import numpy as np

from ..engine import Job, Request, Statistics, Stretch
from ..engine.jobs import Code
from ..engine.scheduling import Machine, Order, play
from ..version import __version__
from .playing import SoFar

WITNESSES = 256  # the most runs from the start of each case that are played again


def confirmed(jobs: list[Job], stored: SoFar, version: str, machine: Machine) -> SoFar:
    """The statistics, marked as today's code's; or an error. `version` is the fastbandit that made them.

    Users' code is compared by its fingerprint, since an edit may affect only rare runs. The library's is
    judged by behaviour: if any of it differs, some of the stored runs are played again. Runs that lack
    some of today's outputs give None, so that the study starts again from its first run.
    """
    doubtful = [(job, old) for job, old in zip(jobs, stored, strict=True) if old and old.code != job.code]
    if any(Code.parse(old.code).has_other_users_work(Code.parse(job.code)) for job, old in doubtful):
        raise ValueError(
            "your code behind these runs has changed (a method, a class attribute, a first value or a"
            " global), and could now give other numbers: undo that, or run the study afresh"
        )
    for job, old in doubtful:
        job.process.check_can_go_on(old.schema)
    if doubtful and not _reproduces(doubtful, machine._replace(executor=None)):
        made_by = f"fastbandit {version}" if version != __version__ else f"the copy of fastbandit {version}"
        raise ValueError(
            f"the code behind these runs has changed, and now gives other numbers. To go on with them,"
            f" install {made_by} that made them, with any code of yours as it was; or run the study afresh"
        )
    return [
        dataclasses.replace(old, code=job.code) if old and old.schema == job.schema else None
        for job, old in zip(jobs, stored, strict=True)
    ]


def _reproduces(doubtful: list[tuple[Job, Statistics]], machine: Machine) -> bool:
    if not all(set(old.schema.totals) <= set(job.schema.totals) for job, old in doubtful):
        return False
    orders = []
    stored = []
    for job, old in doubtful:
        for runs in _witnesses(job, old):
            orders.append(Order(job, runs, [Request(job.schema.cells_of_totals(), runs.end)]))
            stored.append(old)
    with closing(play(orders, machine, kept_bytes=0)) as played:
        for (number, runs), delivery in played:
            again = dict(zip(orders[number].job.schema.totals, delivery.values[0], strict=True))
            for name, values in stored[number].per_run.items():
                if not np.array_equal(again[name], values[runs.first : runs.end], equal_nan=True):
                    return False
    return True


def _witnesses(job: Job, old: Statistics) -> list[Stretch]:
    """The first runs, and the most extreme one, which is likeliest to have taken a rare path."""
    first = Stretch(0, min(old.runs, job.chunk, WITNESSES))
    _, extreme = np.unravel_index(_standardised(old.values).argmax(), old.values.shape)
    return [first] if extreme < first.end else [first, Stretch(int(extreme), 1)]


def _standardised(totals: np.ndarray) -> np.ndarray:
    """How many standard deviations each run lies from the mean, in each total."""
    with np.errstate(invalid="ignore", over="ignore"):  # some totals never vary
        deviations = abs(totals - totals.mean(axis=1, keepdims=True))
        return np.nan_to_num(deviations / totals.std(axis=1, keepdims=True), posinf=0)
