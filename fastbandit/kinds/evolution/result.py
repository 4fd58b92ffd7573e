"""The tables of a user's own process."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...engine import Statistics
from ...results import Contents, Piece, Result, means_of
from ...studies import Facts

if TYPE_CHECKING:
    from .plots import EvolvePlots


@dataclass(frozen=True, kw_only=True)
class EvolveFacts(Facts):
    variables: Sequence[str] = ()


class EvolveResult(Result[EvolveFacts]):
    """What `evolve` returns. Every value is taken after its step."""

    kind = "evolve"
    facts = EvolveFacts

    @property
    def variables(self) -> list[str]:
        """Their names."""
        return list(self.study.cases[0].facts.variables)

    def summary(self) -> pd.DataFrame:
        """One row, at the horizon."""
        return self._summary_table(self._summary)

    def _summary(self, facts: EvolveFacts, statistics: Statistics) -> Piece:
        return {"step": self.horizon} | {
            name: values[-1] for name, values in self._curves(statistics).items()
        }

    def curves(self) -> pd.DataFrame:
        """A row for each recorded step: each variable's mean over runs, with its `_se` and `_sd`."""
        return self._curves_table(self._curves)

    def _curves(self, statistics: Statistics) -> dict[str, np.ndarray]:
        columns: dict[str, np.ndarray] = {}
        for name in self.variables:
            columns |= means_of(statistics.curves, name)
            columns[f"{name}_sd"] = statistics.curves[name].sd
        return columns

    def runs(self) -> pd.DataFrame:
        """A row for each run, at the horizon."""
        return self._stack(
            {"run": np.arange(statistics.runs)} | {name: statistics.per_run[name] for name in self.variables}
            for statistics in self.statistics
        )

    def trace(self, run: int = 0) -> pd.DataFrame:
        """One run, played again: a row for each step.

        Args:
            run: Which one, counted from 0.
        """
        return self._stack(
            {name: trace[name] for name in ("step", *self.variables)} for trace in self._traces(run)
        )

    def _contents(self, baseline: Hashable) -> Contents:
        from .page import contents

        return contents(self)

    @property
    def plot(self) -> "EvolvePlots":
        """Call it for the curves, or its `trace` for one run."""
        from .plots import EvolvePlots

        return EvolvePlots(self)
