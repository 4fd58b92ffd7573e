"""The tables of trials."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from ...engine import Moments, Statistics
from ...environments import Family
from ...results import Contents, Piece, Result, as_index, means_of
from ...studies import ArmFacts
from .design import DECIMALS, Design
from .process import Trial

if TYPE_CHECKING:
    from .plots import TrialPlots

NUMBERS = ("sample_size", "winner", "regret", "total_reward")  # every other total is 0 or 1


@dataclass(frozen=True, kw_only=True)
class TrialFacts(ArmFacts):
    looks: Sequence[int] = ()
    enrolled: Sequence[int] = ()  # by each look


class TrialResult(Result[TrialFacts]):
    """What `trial` returns. One that 0.1.0 saved has the columns that it had then."""

    kind = "trial"
    facts = TrialFacts

    def summary(self) -> pd.DataFrame:
        """A row for each design. `power` is the share that end in superiority with no false positive."""
        return self._summary_table(_summary)

    def curves(self) -> pd.DataFrame:
        """A row for each design and look: the shares of runs that have stopped by then."""
        return self._table(_curves)

    def arms(self) -> pd.DataFrame:
        """A row for each design and arm.

        `bias`, `rmse` and `coverage` describe the arm's last posterior. Where a design has a control,
        `effect_bias`, `effect_rmse` and `effect_coverage` describe each treatment's difference from it.
        """
        table = self._table(_arms)
        has_effects = "effect_bias" in table and table["effect_bias"].notna().any()
        return table if has_effects else table.drop(columns=table.filter(like="effect_").columns)

    def runs(self) -> pd.DataFrame:
        """A row for each design and run. `winner` is missing unless it stopped for superiority."""
        return self._table(_runs)

    def thresholds(self) -> pd.DataFrame:
        """A row for each design and look, with the probability that each of its rules has there."""
        pieces = []
        for label, design in self._designs().items():
            piece = design._threshold_table()
            piece.insert(0, "design", as_index([label]).repeat(len(piece)))
            pieces.append(piece)
        table = pd.concat(pieces, ignore_index=True)
        table.attrs["digits"] = DECIMALS  # the command prints them all, since they go into a protocol
        return table

    def _scenarios(self) -> list[Family]:
        cases = {case.labels.get("environment"): case for case in self.study.cases}
        return [cast(Trial, case.process).environment for case in cases.values()]

    def _designs(self) -> dict[Hashable, Design]:
        cases = {case.labels["design"]: case for case in self.study.cases}
        return {label: cast(Trial, case.process).design for label, case in cases.items()}

    def _settings(self) -> dict[str, str]:
        """A trial's steps are its looks."""
        return {name: value for name, value in super()._settings().items() if name != "horizon"}

    def _contents(self, baseline: Hashable) -> Contents:
        from .page import contents

        return contents(self)

    @property
    def plot(self) -> "TrialPlots":
        """Call it for an overview, or its `power`, `false_positive` or `sample_size`."""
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
    piece: dict[str, np.ndarray | pd.Index] = {
        "arm": as_index(facts.arms),
        "pulls": tallies["pulls"].mean,
        "selected": tallies["selected"].mean,
    }
    if "superior" not in tallies:
        return piece | _estimates(tallies, "")
    return piece | means_of(tallies, "superior") | _estimates(tallies, "") | _estimates(tallies, "effect_")


def _estimates(tallies: Mapping[str, Moments], prefix: str) -> dict[str, np.ndarray]:
    """Among the runs that have an estimate. With normal outcomes, that takes two subjects."""
    error = tallies[f"{prefix}error"]
    estimated = tallies.get(f"{prefix}estimated")  # which 0.1.0 lacks
    share = np.where(estimated.mean, estimated.mean, np.nan) if estimated else 1.0
    bias = error.mean / share
    squared_error = tallies[f"{prefix}squared_error"].mean / share
    bias_se = np.sqrt(np.maximum(squared_error - bias**2, 0) / (error.runs * share))
    return {
        f"{prefix}bias": bias,
        **({f"{prefix}bias_se": bias_se} if estimated else {}),
        f"{prefix}rmse": np.sqrt(squared_error),
        f"{prefix}coverage": tallies[f"{prefix}coverage"].mean / share,
    }


def _runs(facts: TrialFacts, statistics: Statistics) -> Piece:
    totals = statistics.per_run
    names = np.fromiter([*facts.arms, None], object)  # a run with no winner has −1
    return {
        "run": np.arange(statistics.runs),
        "sample_size": totals["sample_size"].astype(np.int64),
        **{name: values == 1 for name, values in totals.items() if name not in NUMBERS},
        "winner": names[totals["winner"].astype(int)],
        "regret": totals["regret"],
        "total_reward": totals["total_reward"],
    }
