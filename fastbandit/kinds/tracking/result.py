"""The tables of step-size trajectories."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...engine import Statistics
from ...results import Contents, Piece, Result, means_of
from ...studies import ArmFacts, Measure

if TYPE_CHECKING:
    from .plots import TrackPlots

TRACE_COLUMNS = ("step", "q", "omega", "beta", "reward", "estimate")


@dataclass(frozen=True, kw_only=True)
class TrackFacts(ArmFacts):
    initial: float | None = None


class TrackResult(Result[TrackFacts]):
    """What `track` returns. `bias` and `rmse` are against the mean behind each step's reward."""

    kind = "track"
    facts = TrackFacts
    measure = Measure("squared_error", root=True)

    def summary(self) -> pd.DataFrame:
        """A row for each rule, at the horizon."""
        return self._summary_table(self._summary)

    def _summary(self, facts: TrackFacts, statistics: Statistics) -> Piece:
        return {"step": self.horizon} | {name: values[-1] for name, values in _curves(statistics).items()}

    def curves(self) -> pd.DataFrame:
        """A row for each rule and recorded step."""
        return self._curves_table(_curves)

    def runs(self) -> pd.DataFrame:
        """A row for each rule and run."""
        return self._stack(
            {"run": np.arange(statistics.runs), "estimate": statistics.per_run["estimate"]}
            for statistics in self.statistics
        )

    def trace(self, run: int = 0) -> pd.DataFrame:
        """One run, played again. `q` and `omega` go into the step, and `estimate` is Q after it.

        Args:
            run: Which one, counted from 0.
        """
        return self._stack({name: trace[name] for name in TRACE_COLUMNS} for trace in self._traces(run))

    def _settings(self) -> dict[str, str]:
        initial = self.study.cases[0].facts.initial
        return super()._settings() | ({} if initial is None else {"initial": f"{initial:g}"})

    def _contents(self, baseline: Hashable) -> Contents:
        from .page import contents

        return contents(self)

    @property
    def plot(self) -> "TrackPlots":
        """Call it for the curves, or its `trace` for one run."""
        from .plots import TrackPlots

        return TrackPlots(self)


def _curves(statistics: Statistics) -> dict[str, np.ndarray]:
    estimate = statistics.curves["estimate"]
    error = statistics.curves.get("error") or estimate._replace(
        mean=estimate.mean - statistics.tallies["truth"].mean
    )
    spread = error.variance * (1 - 1 / error.runs) if error.runs > 1 else 0.0
    return {
        **means_of(statistics.curves, "estimate"),
        "estimate_sd": estimate.sd,
        "bias": error.mean,
        "rmse": np.sqrt(error.mean**2 + spread),
    }
