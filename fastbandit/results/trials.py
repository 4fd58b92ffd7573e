"""The tables of trials."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..engine.outcomes import Outcome
from ..engine.study import Case
from .base import Result, as_index

if TYPE_CHECKING:
    from .trial_plots import TrialPlots

VERDICTS = ("superiority", "equivalence", "inconclusive")


class TrialResult(Result):
    """What `trial` returns."""

    kind = "trial"

    def summary(self) -> pd.DataFrame:
        """A row for each design."""
        return self._with_parameters(self._table(map(self._summary, self.outcomes)))

    def _summary(self, outcome: Outcome) -> dict[str, Any]:
        row: dict[str, Any] = {"runs": outcome.runs}
        for name in outcome.schema.totals[:-1]:
            row |= {name: outcome.totals[name].mean, f"{name}_se": outcome.totals[name].se}
        return row

    def curves(self) -> pd.DataFrame:
        """A row for each design and look: the shares of runs that have stopped by then."""
        return self._table(map(_curve, self.study.cases, self.outcomes))

    def arms(self) -> pd.DataFrame:
        """A row for each design and arm. `bias`, `rmse` and `coverage` describe the final posterior."""
        return self._table(
            {
                "arm": as_index(case.facts["arms"]),
                "pulls": outcome.tallies["pulls"].mean,
                "selected": outcome.tallies["selected"].mean,
                "bias": outcome.tallies["error"].mean,
                "rmse": np.sqrt(outcome.tallies["squared_error"].mean),
                "coverage": outcome.tallies["coverage"].mean,
            }
            for case, outcome in zip(self.study.cases, self.outcomes, strict=True)
        )

    def runs(self) -> pd.DataFrame:
        """A row for each design and run. `winner` is missing unless it stopped for superiority."""
        return self._table(map(_runs, self.study.cases, self.outcomes))

    @property
    def plot(self) -> "TrialPlots":
        """Call it for an overview, or its `power` or `sample_size`."""
        from .trial_plots import TrialPlots

        return TrialPlots(self)


def _curve(case: Case, outcome: Outcome) -> dict[str, np.ndarray]:
    columns = {"look": np.array(case.facts["looks"]), "sample_size": np.array(case.facts["enrolled"])}
    for name, curve in outcome.curves.items():
        columns |= {name: curve.mean[: len(columns["look"])], f"{name}_se": curve.se[: len(columns["look"])]}
    return columns


def _runs(case: Case, outcome: Outcome) -> dict[str, Any]:
    values = outcome.per_run
    return {
        "run": np.arange(outcome.runs),
        "sample_size": values["sample_size"].astype(np.int64),
        **{name: values[name] == 1 for name in (*VERDICTS, "wrong_winner")},
        "winner": np.fromiter([*case.facts["arms"], None], object)[values["winner"].astype(int)],
        "regret": values["regret"],
        "total_reward": values["total_reward"],
    }
