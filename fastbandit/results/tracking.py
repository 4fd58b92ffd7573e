"""The tables of step-size trajectories."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..engine.outcomes import Outcome
from .base import Result

if TYPE_CHECKING:
    from .process_plots import TrackPlots


class TrackResult(Result):
    """What `track` returns. `bias` and `rmse` are against the mean behind each step's reward."""

    kind = "track"

    def summary(self) -> pd.DataFrame:
        """A row for each rule, at the horizon."""
        lasts = ({name: values[-1] for name, values in _curve(outcome).items()} for outcome in self.outcomes)
        return self._with_parameters(self._table({"step": self.horizon, **last} for last in lasts))

    def curves(self) -> pd.DataFrame:
        """A row for each rule and recorded step."""
        return self._curves(map(_curve, self.outcomes))

    def runs(self) -> pd.DataFrame:
        """A row for each rule and run."""
        return self._table(
            {"run": np.arange(outcome.runs), "estimate": outcome.per_run["estimate"]}
            for outcome in self.outcomes
        )

    def trace(self, run: int = 0) -> pd.DataFrame:
        """One run, played again. `q` and `omega` go into the step, and `estimate` is Q after it."""
        names = "step", "q", "omega", "beta", "reward", "estimate"
        return self._table({name: trace[name] for name in names} for trace in self._traces(run))

    @property
    def plot(self) -> "TrackPlots":
        """Call it for the curves, or its `trace` for one run."""
        from .process_plots import TrackPlots

        return TrackPlots(self)


def _curve(outcome: Outcome) -> dict[str, np.ndarray]:
    estimate, error = outcome.curves["estimate"], outcome.curves["error"]
    spread = error.variance * (1 - 1 / error.runs) if error.runs > 1 else 0.0
    return {
        "estimate": estimate.mean,
        "estimate_se": estimate.se,
        "estimate_sd": estimate.sd,
        "bias": error.mean,
        "rmse": np.sqrt(error.mean**2 + spread),
    }
