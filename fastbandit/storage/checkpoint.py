"""A file that a running study keeps up to date, and goes on from."""

import dataclasses
import glob
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import numpy as np

from ..studies import Facts, Standing, Study
from ..studies.playing import SoFar
from ..studies.study import F
from ..version import __version__
from .archive import Arrays, read, specification, write
from .paths import checked_path
from .recipes import Json

INTERVAL = 3.0  # seconds
SHARE = 0.02  # of the time, at most, that writing may take


class Checkpoint:
    def __init__(self, path: object, kind: str, seeded: bool = True) -> None:
        """Unless the user `seeded` the study, it takes the stored seed."""
        self.path = checked_path("checkpoint", path)
        self.kind = kind
        self.seeded = seeded
        self.due = 0.0
        self.unsaved: tuple[Study[Facts], Callable[[], SoFar]] | None = None

    def resume(self, start: Standing[F]) -> Standing[F]:
        """The study as it stood, and its finished work."""
        if not self.path.exists():
            return start
        saved = read(self.path, {})
        study = start.study
        if not self.seeded:
            study = dataclasses.replace(study, seed=saved.study.seed)
        if study.cap and saved.study.cap:  # it had reached this round
            study = dataclasses.replace(study, runs=saved.study.runs)
        difference = _difference(specification(self.kind, study), specification(saved.kind, saved.study))
        if difference:
            problem = f"{self.path} is the checkpoint of another study, which differs in its {difference}"
            if saved.version != __version__:
                problem += f". If the call is the same, install fastbandit {saved.version}, which made it"
            raise ValueError(problem)
        for leftover in self.path.parent.glob(f".{glob.escape(self.path.name)}.*.partial"):
            leftover.unlink(missing_ok=True)  # from a process that was killed as it wrote
        further = saved if any(saved.statistics) else start
        return Standing(self.kind, study, further.statistics, further.version)

    @contextmanager
    def keeping(self, study: Study[Facts], statistics: SoFar) -> Iterator[None]:
        """What is finished is saved on the way out, even after an error or Ctrl-C."""
        if not self.path.exists():
            self._save(study, statistics)  # keeps the seed, and shows at once whether the path can be written
        try:
            yield
        except BaseException:
            with suppress(OSError):  # the first error is the one to report
                self._catch_up()
            raise
        self._catch_up()

    def _save(self, study: Study[Facts], statistics: SoFar) -> None:
        started = time.monotonic()
        write(self.path, Standing(self.kind, study, statistics))
        self.unsaved = None
        self.due = time.monotonic() + max(INTERVAL, (time.monotonic() - started) / SHARE)

    def advanced(self, study: Study[Facts], statistics: Callable[[], SoFar]) -> None:
        self.unsaved = study, statistics
        self.waiting()

    def waiting(self) -> None:
        if time.monotonic() >= self.due:
            self._catch_up()

    def _catch_up(self) -> None:
        if self.unsaved:
            study, statistics = self.unsaved
            self._save(study, statistics())


def _difference(ours: tuple[Json, Arrays], theirs: tuple[Json, Arrays]) -> str | None:
    header, arrays = ours
    other, other_arrays = theirs
    for key in header:
        if key != "cases" and header[key] != other[key]:
            return key
    if _calls(header) != _calls(other):
        return "environments, policies or labels"
    for name in arrays:
        if not np.array_equal(arrays[name], other_arrays[name]):
            return name if name == "record" else "environments"
    return None


def _calls(header: Json) -> str:
    """The facts are left out: they follow from the rest, and a later version may keep more of them."""
    return json.dumps([(case["labels"], case["process"]) for case in header["cases"]])
