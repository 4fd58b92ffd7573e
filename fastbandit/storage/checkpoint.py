"""A file that a running study keeps up to date, and goes on from."""

import glob
import json
import time
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from ..engine.outcomes import Outcomes
from ..engine.study import Study
from ..version import __version__
from .archive import Saved, checked_path, read, specification, write

INTERVAL = 3.0  # seconds
SHARE = 0.02  # of the time, at most, that writing may take


class Checkpoint:
    """As a context, it saves what is finished on the way out, even after an error or Ctrl-C."""

    def __init__(self, path: Any, kind: str) -> None:
        self.path = checked_path("checkpoint", path)
        self.kind = kind
        self.due = 0.0
        self.unsaved: tuple[Study, Callable[[], Outcomes]] | None = None

    def resume(self, start: Saved, seeded: bool) -> Saved:
        """The study as it stood, and its finished work. Without a seed, it takes the stored one."""
        if not self.path.exists():
            return start
        saved, study = read(self.path), start.study
        study = study._replace(seed=study.seed if seeded else saved.study.seed)
        study = study._replace(runs=saved.study.runs if study.cap and saved.study.cap else study.runs)
        if difference := _difference(specification(self.kind, study), specification(saved.kind, saved.study)):
            problem = f"{self.path} is the checkpoint of another study, which differs in its {difference}"
            if saved.version != __version__:
                problem += f". If the call is the same, install fastbandit {saved.version}, which made it"
            raise ValueError(problem)
        for leftover in self.path.parent.glob(f".{glob.escape(self.path.name)}.*.partial"):
            leftover.unlink(missing_ok=True)  # from a process that was killed as it wrote
        return (saved if any(saved.outcomes) else start)._replace(study=study)

    def save(self, study: Study, outcomes: Outcomes) -> None:
        started = time.monotonic()
        write(self.path, Saved(self.kind, study, outcomes))
        self.unsaved = None
        self.due = time.monotonic() + max(INTERVAL, (time.monotonic() - started) / SHARE)

    def advanced(self, study: Study, outcomes: Callable[[], Outcomes]) -> None:
        self.unsaved = study, outcomes
        self.waiting()

    def waiting(self) -> None:
        if time.monotonic() >= self.due:
            self._catch_up()

    def _catch_up(self) -> None:
        if self.unsaved:
            study, outcomes = self.unsaved
            self.save(study, outcomes())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        try:
            self._catch_up()
        except OSError:
            if not error:  # else that is the one to report
                raise


def _difference(ours: tuple[Any, Any], theirs: tuple[Any, Any]) -> str | None:
    (header, arrays), (other, other_arrays) = ours, theirs
    for key in header:
        if key != "cases" and header[key] != other[key]:
            return key
    if _calls(header) != _calls(other):
        return "environments, policies or labels"
    for name in arrays:
        if not np.array_equal(arrays[name], other_arrays[name]):
            return name if name == "record" else "environments"
    return None


def _calls(header: dict[str, Any]) -> str:
    """The facts are left out: they follow from the rest, and a later version may keep more of them."""
    return json.dumps([(case["labels"], case["process"]) for case in header["cases"]])
