"""The tables of trials."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...engine import Statistics
from ...results import Piece, Result, as_index, means_of
from ...studies import ArmFacts

if TYPE_CHECKING:
    from .plots import TrialPlots

SHARES = ("superiority", "equivalence", "inconclusive", "wrong_winner")  # totals that are 0 or 1


@dataclass(frozen=True, kw_only=True)
class TrialFacts(ArmFacts):
    looks: Sequence[int] = ()
    enrolled: Sequence[int] = ()  # by each look


class TrialResult(Result[TrialFacts]):
    """What `trial` returns."""

    kind = "trial"
    facts = TrialFacts

    def summary(self) -> pd.DataFrame:
        """A row for each design."""
        return self._summary_table(_summary)

    def curves(self) -> pd.DataFrame:
        """A row for each design and look: the shares of runs that have stopped by then."""
        return self._table(_curves)

    def arms(self) -> pd.DataFrame:
        """A row for each design and arm. `bias`, `rmse` and `coverage` describe the final posterior."""
        return self._table(_arms)

    def runs(self) -> pd.DataFrame:
        """A row for each design and run. `winner` is missing unless it stopped for superiority."""
        return self._table(_runs)

    def _settings(self) -> dict[str, str]:
        """A trial's steps are its looks."""
        return {"looks" if name == "horizon" else name: value for name, value in super()._settings().items()}

    def _more_tables(self, baseline: Hashable) -> dict[str, pd.DataFrame]:
        return {"Arms": self.arms()}

    @property
    def plot(self) -> "TrialPlots":
        """Call it for an overview, or its `power` or `sample_size`."""
        from .plots import TrialPlots

        return TrialPlots(self)


def _summary(facts: TrialFacts, statistics: Statistics) -> Piece:
    names = [name for name in statistics.totals if name != "winner"]
    return {"runs": statistics.runs, **means_of(statistics.totals, *names)}


def _curves(facts: TrialFacts, statistics: Statistics) -> Piece:
    """Another design in the study may have more looks."""
    shares = means_of(statistics.curves, *statistics.curves)
    own_looks = {name: values[: len(facts.looks)] for name, values in shares.items()}
    return {"look": np.array(facts.looks), "sample_size": np.array(facts.enrolled), **own_looks}


def _arms(facts: TrialFacts, statistics: Statistics) -> Piece:
    tallies = statistics.tallies
    return {
        "arm": as_index(facts.arms),
        "pulls": tallies["pulls"].mean,
        "selected": tallies["selected"].mean,
        "bias": tallies["error"].mean,
        "rmse": np.sqrt(tallies["squared_error"].mean),
        "coverage": tallies["coverage"].mean,
    }


def _runs(facts: TrialFacts, statistics: Statistics) -> Piece:
    totals = statistics.per_run
    names = np.fromiter([*facts.arms, None], object)  # a run with no winner has −1
    return {
        "run": np.arange(statistics.runs),
        "sample_size": totals["sample_size"].astype(np.int64),
        **{name: totals[name] == 1 for name in SHARES},
        "winner": names[totals["winner"].astype(int)],
        "regret": totals["regret"],
        "total_reward": totals["total_reward"],
    }
