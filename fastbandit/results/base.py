"""What all results share."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from .. import checks
from ..conducting import conduct
from ..engine.jobs import Schema, Stretch
from ..engine.outcomes import Outcomes
from ..engine.provenance import confirmed
from ..engine.scheduling import Machine
from ..engine.study import MOST_RUNS, Study, checked_machine
from ..precision import relative_error
from ..storage.archive import Saved, checked_path, write
from ..version import __version__

LONGEST_TRACE = 10**6


class Result:
    """Prints as its summary. `seed` runs the same study again."""

    kind: ClassVar[str]  # the verb that makes it

    def __init__(
        self,
        study: Study,
        outcomes: Outcomes,
        machine: Machine | None = None,
        version: str = __version__,
    ) -> None:
        self._saved = Saved(self.kind, study, outcomes, version)
        # An unfinished checkpoint may have cases with fewer runs than others. Tables omit those with none.
        started = tuple(case for case, outcome in zip(study.cases, outcomes, strict=True) if outcome)
        self.outcomes = [outcome for outcome in outcomes if outcome]
        self.study = study._replace(cases=started, runs=max(outcome.runs for outcome in self.outcomes))
        self.version = version
        self._machine = (machine or Machine())._replace(executor=None)  # for playing runs again

    @property
    def seed(self) -> int:
        return self.study.seed

    @property
    def horizon(self) -> int:
        return self.study.horizon

    @property
    def method(self) -> str:
        """Whether any policy leapt: "leap" or "step"."""
        return "leap" if any(case.facts.get("leaps") for case in self.study.cases) else "step"

    @property
    def precise(self) -> bool | None:
        """Whether the intervals are as tight as `precision` asked; None if it was not given."""
        if self.study.precision is None:
            return None
        return self.finished and self._largest_error <= self.study.precision

    @cached_property
    def _largest_error(self) -> float:
        pairs = zip(self.study.cases, self.outcomes, strict=True)
        return max(relative_error(self.kind, case, outcome) for case, outcome in pairs)

    @property
    def finished(self) -> bool:
        """False for a checkpoint that lacks some of its study's runs."""
        return all(outcome and outcome.runs == self._saved.study.runs for outcome in self._saved.outcomes)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one .npz file, at exactly this path, which `fastbandit.load` reads."""
        write(checked_path("path", path), self._saved)

    def extend(self, runs: int, *, checkpoint: Any = None, **machine: Any) -> Self:
        """A new result with `runs` more runs, the same bits as running them all at once.

        It takes `threads`, `progress`, `executor` and `device` too.
        """
        total = checks.whole("runs in all", self.study.runs + checks.whole("runs", runs), 1, MOST_RUNS)
        chosen = checked_machine(**self._machine._asdict() | machine)
        study = self._saved.study._replace(runs=total, cap=total if self.study.precision else None)
        return type(self)(*conduct(self._saved._replace(study=study), chosen, checkpoint), chosen)

    def summary(self) -> pd.DataFrame:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.summary().to_string(index=False, float_format="{:.6g}".format) + f"\n{self.note}".rstrip()

    @property
    def note(self) -> str:
        """What a summary alone would not show."""
        if not self.finished:
            planned = self._saved.study
            done = sum(outcome.runs for outcome in self.outcomes)
            wanted = planned.runs * len(planned.cases)
            absent = len(planned.cases) - len(self.outcomes)
            lacking = f", and none yet for {absent:,} more row(s)" if absent else ""
            return f"unfinished: {done:,} of the study's {wanted:,} runs{lacking}. The same call goes on"
        if self.study.precision is None:
            return ""
        verdict = "reached" if self.precise else "NOT reached"
        reason = ": too few of them differ to tell" if self._largest_error == math.inf else ""
        return f"precision ±{100 * self.study.precision:g}% {verdict} after {self.study.runs:,} runs{reason}"

    def _repr_html_(self) -> str:
        # The classes keep a notebook from reading dollar signs in labels as mathematics.
        return self.summary().to_html(index=False, classes="tex2jax_ignore mathjax_ignore") + self.note

    def _table(self, pieces: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
        """Stack a piece for each case under its labels. Its columns are equally long, or all numbers."""
        pieces, cases = list(pieces), self.study.cases
        lengths = [np.size(next(iter(piece.values()))) for piece in pieces]
        columns: dict[str, Any] = {}
        for name in cases[0].labels:
            columns[name] = as_index([case.labels[name] for case in cases]).repeat(lengths)
        for name, first in pieces[0].items():
            rest = [piece[name] for piece in pieces[1:]]
            columns[name] = (
                first.append(rest)
                if isinstance(first, pd.Index)
                else np.concatenate([first, *rest], axis=None)
            )
        return pd.DataFrame(columns, copy=False)

    def _curves(self, pieces: Iterable[Mapping[str, np.ndarray]]) -> pd.DataFrame:
        """The horizon is always measured, but is shown only if it was among the steps to record."""
        steps = self.study.record
        shown = ({name: values[: len(steps)] for name, values in piece.items()} for piece in pieces)
        return self._table({"step": steps, **piece} for piece in shown)

    def _with_parameters(self, summary: pd.DataFrame) -> pd.DataFrame:
        """A grid's parameters become columns, after the labels."""
        swept = pd.DataFrame([case.facts.get("parameters", {}) for case in self.study.cases])
        for place, (name, column) in enumerate(swept.items(), len(self.study.cases[0].labels)):
            summary.insert(place, f"{name}_parameter" if name in summary else name, column)
        return summary

    def _replay(
        self, runs: Stretch, steps: list[np.ndarray], cells: Callable[[Schema], range]
    ) -> list[tuple[Schema, np.ndarray]]:
        jobs = self.study.jobs(self._machine.device)
        outcomes = confirmed(jobs, self.outcomes, self.version, self._machine)
        self.outcomes = [outcome for outcome in outcomes if outcome]  # which need not be confirmed again
        return self.study.replay(runs, steps, cells, self._machine)

    def _traces(self, run: Any) -> list[dict[str, np.ndarray]]:
        """For each case, the steps and every column and detail of one run."""
        study, run = self.study, checks.whole("run", run, 0, self.study.runs - 1)
        every = np.arange(1, study.horizon + 1) if study.horizon <= LONGEST_TRACE else study.marks
        steps = [study.marks if case.facts.get("leaps") else every for case in study.cases]
        played = self._replay(Stretch(run, 1), steps, lambda schema: range(schema.curve_cells))
        return [
            {"step": marks, **dict(zip(schema.columns, cells.reshape(len(marks), -1).T, strict=True))}
            for marks, (schema, cells) in zip(steps, played, strict=True)
        ]


def as_index(labels: Iterable[Any]) -> pd.Index:
    return pd.Index(list(labels), tupleize_cols=False)
