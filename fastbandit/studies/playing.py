"""Playing a study's runs: adding to its statistics, or going over some runs again in detail."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Protocol

import numpy as np

from ..engine import Job, Machine, Process, Request, Schema, Statistics, Stretch
from ..engine.scheduling import Order, check_memory, play
from ..engine.statistics import Collector, requests_of
from ..lanes.compiler.layout import WORD
from .facts import Facts
from .study import Case, Study

SoFar = Sequence[Statistics | None]

# The bytes of memory that a result takes, with room to make DataFrames of it.
BYTES_FOR_A_TOTAL = 24
BYTES_FOR_A_CELL = 64
BYTES_FOR_A_DETAIL = 40


class Watcher(Protocol):
    """Is told how a study is getting on."""

    def advanced(self, study: Study[Facts], statistics: Callable[[], SoFar]) -> None:
        """More runs are finished. `statistics` covers all of them, whenever it is called."""

    def waiting(self) -> None:
        """Called often in between."""


def jobs_of(study: Study[Facts], device: str) -> list[Job]:
    marks = study.marks
    quantile_runs = study.quantile_runs
    jobs: list[Job] = []
    for case in study.cases:
        jobs.append(Job(case.process, marks, study.seed, device, quantile_runs=quantile_runs))
        if len(jobs) == 1:  # each has its own copy of a table
            check_memory(jobs[0].constants.nbytes * len(study.cases))
    return jobs


def kept_bytes(study: Study[Facts], jobs: list[Job]) -> int:
    """The per-run table, the curves, and the quantiles' samples."""
    samples = [WORD * min(job.quantile_runs, study.runs) * len(job.marks) for job in jobs]
    kept_samples = sum(samples) if study.runs < study.quantile_runs else 0
    totals = BYTES_FOR_A_TOTAL * study.runs * sum(len(job.schema.totals) for job in jobs)
    cells = BYTES_FOR_A_CELL * sum(job.schema.cells for job in jobs)
    return kept_samples + 2 * max(samples) + totals + cells


def add_to(
    earlier: SoFar, study: Study[Facts], jobs: list[Job], machine: Machine, watcher: Watcher | None = None
) -> list[Statistics]:
    """Play on from `earlier` until each job has the study's runs."""
    statistics = list(earlier)
    due = [number for number, old in enumerate(earlier) if old is None or old.runs < study.runs]
    orders = [_order(jobs[number], study.runs, earlier[number]) for number in due]
    collectors: dict[int, Collector] = {}  # one at a time, since its sample is large

    def so_far() -> SoFar:
        going = {number: one.statistics() for number, one in collectors.items() if one.done}
        return [going.get(number, old) for number, old in enumerate(statistics)]

    if orders:
        waiting = watcher.waiting if watcher else lambda: None
        with closing(play(orders, machine, kept_bytes(study, jobs), waiting)) as played:
            for (order, stretch), delivery in played:
                number = due[order]
                if number not in collectors:
                    collectors[number] = Collector(jobs[number], study.runs, earlier[number])
                collectors[number].add(stretch, delivery)
                if stretch.end == study.runs:
                    statistics[number] = collectors[number].statistics()
                    del collectors[number]
                if watcher:
                    watcher.advanced(study, so_far)
    return [one for one in statistics if one]


def _order(job: Job, runs: int, earlier: Statistics | None) -> Order:
    first = earlier.whole_runs if earlier else 0
    moments = earlier.whole_moments if earlier else None
    return Order(job, Stretch(first, runs - first), requests_of(job, runs, earlier), moments)


def play_alone(process: Process, horizon: int, runs: int, seed: int, debug: bool = False) -> Statistics:
    """A small study of one process, on one thread."""
    study = Study.of([Case({}, process, Facts())], horizon, runs, seed)
    [statistics] = add_to(
        [None], study, jobs_of(study, "cpu"), Machine(threads=1, progress=False, debug=debug)
    )
    return statistics


def curve_cells(schema: Schema) -> dict[str, range]:
    return {name: schema.cells_of_curve(name) for name in schema.curves}


def tally_cells(schema: Schema) -> dict[str, range]:
    return {name: schema.cells_of_tally(name) for name in schema.tallies}


def play_again(
    study: Study[Facts],
    runs: Stretch,
    marks: list[np.ndarray],
    cells_of: Callable[[Schema], dict[str, range]],
    machine: Machine,
) -> list[dict[str, np.ndarray]]:
    """Play runs again with their details, each case with its own `marks`.

    For each case, it gives the outputs that `cells_of` names, with a row for each cell and a column for each
    run.
    """
    pairs = zip(study.cases, marks, strict=True)
    jobs = [Job(case.process, steps, study.seed, machine.device, detailed=True) for case, steps in pairs]
    wanted = [cells_of(job.schema) for job in jobs]
    requests = [[Request(cells, runs.end) for cells in outputs.values()] for outputs in wanted]
    orders = [Order(job, runs, own) for job, own in zip(jobs, requests, strict=True)]
    cells = sum(len(request.cells) for own in requests for request in own)
    pieces: list[dict[str, list[np.ndarray]]] = [{name: [] for name in outputs} for outputs in wanted]
    with closing(play(orders, machine, BYTES_FOR_A_DETAIL * runs.runs * cells)) as played:
        for (order, _), delivery in played:
            for name, values in zip(wanted[order], delivery.values, strict=True):
                pieces[order][name].append(values)
    return [{name: np.concatenate(own, axis=1) for name, own in outputs.items()} for outputs in pieces]
