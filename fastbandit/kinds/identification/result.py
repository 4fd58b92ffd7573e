"""The tables of searches for the best arm."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ... import checks
from ...engine import Statistics, Stretch
from ...engine.statistics import quantiles
from ...results import Contents, Piece, Result, as_index, means_of
from ...results.result import LONGEST_TRACE
from ...studies.playing import curve_cells
from .facts import IdentifyFacts

if TYPE_CHECKING:
    from .plots import IdentifyPlots

TOTALS = ("sample_size", "wrong_winner", "simple_regret", "regret", "unfinished")
QUANTILE_COLUMNS = ("sample_size_q05", "sample_size_q50", "sample_size_q95")


class IdentifyResult(Result[IdentifyFacts]):
    """What `identify` returns."""

    kind = "identify"
    facts = IdentifyFacts

    @property
    def risk(self) -> float | None:
        """None under a fixed budget."""
        return self.study.cases[0].facts.risk

    def summary(self) -> pd.DataFrame:
        """A row for each policy. An `unfinished` run counts at the cap, with its leader."""
        return self._summary_table(_summary)

    def runs(self) -> pd.DataFrame:
        """A row for each policy and run."""
        return self._table(_runs)

    def curves(self) -> pd.DataFrame:
        """A row for each policy and recorded step: the errors had runs to end there."""
        return self._curves_table(lambda statistics: means_of(statistics.curves, *statistics.curves))

    def arms(self) -> pd.DataFrame:
        """A row for each policy and arm."""
        return self._table(_arms)

    def trace(self, run: int = 0) -> pd.DataFrame:
        """One run, played again: a row for each policy and step, until it stopped.

        `winner` is the arm that it would have named there. A run of over a million steps has the recorded
        ones.

        Args:
            run: Which one, counted from 0.
        """
        run = checks.whole("run", run, 0, min(statistics.runs for statistics in self.statistics) - 1)
        ends = [int(statistics.per_run["sample_size"][run]) for statistics in self.statistics]
        steps = [self._steps_until(end) for end in ends]
        marks = [np.union1d(own, [self.horizon]) for own in steps]
        pieces: list[Piece] = []
        for case, own, curves in zip(
            self.study.cases, steps, self._replay(Stretch(run, 1), marks, curve_cells), strict=True
        ):
            names = as_index(case.facts.arms)
            arm, reward, regret, winner = (
                curves[name][: len(own), 0] for name in ("arm", "reward", "regret", "winner")
            )
            pieces.append(
                {
                    "step": own,
                    "arm": names[arm.astype(int)],
                    "reward": reward,
                    "regret": regret,
                    "winner": names[winner.astype(int)],
                }
            )
        return self._stack(pieces)

    def _steps_until(self, end: int) -> np.ndarray:
        if end <= LONGEST_TRACE:
            return np.arange(1, end + 1)
        return np.append(self.study.marks[self.study.marks < end], end)

    @property
    def note(self) -> str:
        """What a summary alone would not show."""
        unfinished = sum(int(statistics.per_run["unfinished"].sum()) for statistics in self.statistics)
        capped = (
            f"{unfinished:,} run(s) met the cap of {self.horizon:,} steps without stopping, so sample_size is"
            " too low where unfinished is not 0"
        )
        return "; ".join(filter(None, [super().note, capped if unfinished else ""]))

    def _settings(self) -> dict[str, str]:
        return super()._settings() | {"risk": f"{self.risk:g}" if self.risk else "none: a fixed budget"}

    def _contents(self, baseline: Hashable) -> Contents:
        from .page import contents

        return contents(self)

    @property
    def plot(self) -> "IdentifyPlots":
        """Call it for an overview, or its `error`, `simple_regret` or `sample_size`."""
        from .plots import IdentifyPlots

        return IdentifyPlots(self)


def _summary(facts: IdentifyFacts, statistics: Statistics) -> Piece:
    sizes = quantiles(statistics.per_run["sample_size"].copy())
    return {
        "runs": statistics.runs,
        **means_of(statistics.totals, *TOTALS),
        **dict(zip(QUANTILE_COLUMNS, sizes, strict=True)),
    }


def _runs(facts: IdentifyFacts, statistics: Statistics) -> Piece:
    totals = statistics.per_run
    return {
        "run": np.arange(statistics.runs),
        "sample_size": totals["sample_size"].astype(np.int64),
        "wrong_winner": totals["wrong_winner"] == 1,
        "simple_regret": totals["simple_regret"],
        "regret": totals["regret"],
        "unfinished": totals["unfinished"] == 1,
        "winner": as_index(facts.arms)[totals["winner"].astype(int)],
    }


def _arms(facts: IdentifyFacts, statistics: Statistics) -> Piece:
    return {"arm": as_index(facts.arms), **means_of(statistics.tallies, "pulls", "selected")}
