"""A study: processes, and the checked settings that they share."""

import secrets
from collections.abc import Callable, Hashable
from contextlib import closing
from typing import Any, NamedTuple, Protocol

import numpy as np

from .. import checks
from .jobs import Job, Request, Schema, Stretch
from .outcomes import Collector, Outcome, Outcomes, requests_of
from .process import Process
from .recording import checked_record, default_record
from .remote import checked_executor
from .scheduling import Machine, Order, check_memory, play

MOST_STEPS = 10**12
MOST_RUNS = 10**9
MOST_THREADS = 1024
DEFAULT_RUNS = 1000
DEFAULT_CAP = 10**6


class Watcher(Protocol):
    """Is told how a study is getting on."""

    def advanced(self, study: "Study", outcomes: Callable[[], Outcomes]) -> None:
        """More runs are finished. `outcomes` gives all of them, whenever it is called."""

    def waiting(self) -> None:
        """Called often in between."""


class Case(NamedTuple):
    """All but `source` is what tables and plots need, so that they outlive the code."""

    labels: dict[str, Hashable]  # the leading columns of every table
    source: Any  # the process or, once loaded, a function that rebuilds it
    facts: dict[str, Any]

    @property
    def process(self) -> Process:
        return self.source if isinstance(self.source, Process) else self.source()


def checked_machine(
    threads: Any = None, progress: Any = None, device: Any = "cpu", executor: Any = None
) -> Machine:
    if device == "cuda" and executor is not None:
        raise ValueError("executor does not work with device='cuda': workers use their processors")
    return Machine(
        None if threads is None else checks.whole("threads", threads, 1, MOST_THREADS),
        None if progress is None else checks.flag("progress", progress),
        checks.choice("device", device, "cpu", "cuda"),
        checked_executor(executor),
    )


class Study(NamedTuple):
    cases: tuple[Case, ...]
    horizon: int
    runs: int
    seed: int
    record: np.ndarray
    precision: float | None = None
    cap: int | None = None  # on the runs, where there is a precision

    @classmethod
    def of(
        cls, cases: list[Case], horizon: Any, runs: Any, seed: Any, record: Any = None, precision: Any = None
    ) -> "Study":
        horizon = checks.whole("horizon", horizon, 1, MOST_STEPS)
        default = DEFAULT_RUNS if precision is None else DEFAULT_CAP
        runs = default if runs is None else checks.whole("runs", runs, 1, MOST_RUNS)
        seed = secrets.randbits(53) if seed is None else checks.whole("seed", seed, 0)  # 53 bits survive JSON
        record = default_record(horizon) if record is None else checked_record(record, horizon)
        if precision is None:
            return cls(tuple(cases), horizon, runs, seed, record)
        precision = checks.number("precision", precision, 0, 1, above=True)
        return cls(tuple(cases), horizon, min(runs, DEFAULT_RUNS), seed, record, precision, runs)

    @property
    def marks(self) -> np.ndarray:
        """The recorded steps, and the horizon."""
        return self.record if self.record[-1] == self.horizon else np.append(self.record, self.horizon)

    @property
    def quantile_runs(self) -> int:
        """The quantiles of curves come from this many of the first runs."""
        return min(max(2 * 10**7 // (len(self.marks) * len(self.cases)), 64), 1000)

    def jobs(self, device: str) -> list[Job]:
        marks, sample = self.marks, self.quantile_runs
        jobs: list[Job] = []
        for case in self.cases:
            jobs.append(Job(case.process, marks, self.seed, device, sample=sample))
            if len(jobs) == 1:  # each has its own copy of a table
                check_memory(jobs[0].constants.nbytes * len(self.cases))
        return jobs

    def kept_bytes(self, jobs: list[Job], runs: int) -> int:
        """The per-run table, with room to make a DataFrame of it; the curves; and the quantiles' samples."""
        samples = [8 * min(job.quantile_runs, runs) * len(job.marks) for job in jobs]
        kept = sum(samples) if runs < self.quantile_runs else 0
        return (
            kept
            + 2 * max(samples)
            + sum(24 * runs * len(job.schema.totals) + 64 * job.schema.cells for job in jobs)
        )

    def run(
        self,
        jobs: list[Job],
        machine: Machine,
        earlier: Outcomes = (),
        watcher: Watcher | None = None,
    ) -> list[Outcome]:
        """Add to `earlier` until each job has its runs."""
        outcomes: list[Any] = list(earlier) or [None] * len(jobs)
        due = [i for i, old in enumerate(outcomes) if old is None or old.runs < self.runs]
        orders = []
        for job, old in ((jobs[i], outcomes[i]) for i in due):
            first, moments = (old.whole_runs, old.whole_moments) if old else (0, None)
            orders.append(
                Order(job, Stretch(first, self.runs - first), requests_of(job, self.runs, old), moments)
            )
        if not orders:
            return outcomes

        def so_far() -> Outcomes:
            going = collector if collector and collector.done else None
            return [going.outcome() if going and i == at else old for i, old in enumerate(outcomes)]

        collector = None  # one at a time, since its sample is large
        waiting = watcher.waiting if watcher else lambda: None
        with closing(play(orders, machine, self.kept_bytes(jobs, self.runs), waiting)) as played:
            for (number, stretch), part in played:
                at = due[number]
                collector = collector or Collector(jobs[at], self.runs, outcomes[at])
                collector.add(stretch, part)
                if stretch.end == self.runs:
                    outcomes[at], collector = collector.outcome(), None
                if watcher:
                    watcher.advanced(self, so_far)
        return outcomes

    def replay(
        self,
        runs: Stretch,
        marks: list[np.ndarray],
        cells: Callable[[Schema], range],
        machine: Machine,
    ) -> list[tuple[Schema, np.ndarray]]:
        """Play runs again in detail, each case with its own `marks`. Rows are cells and columns are runs."""
        pairs = zip(self.cases, marks, strict=True)
        jobs = [Job(case.process, steps, self.seed, machine.device, detailed=True) for case, steps in pairs]
        orders = [Order(job, runs, [Request(cells(job.schema), runs.end)]) for job in jobs]
        pieces: list[list[np.ndarray]] = [[] for _ in jobs]
        with closing(
            play(orders, machine, sum(40 * runs.runs * len(cells(job.schema)) for job in jobs))
        ) as played:
            for (number, _), part in played:
                pieces[number] += part.values
        return [(job.schema, np.concatenate(piece, axis=1)) for job, piece in zip(jobs, pieces, strict=True)]
