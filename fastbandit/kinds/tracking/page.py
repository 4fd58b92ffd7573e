"""The report on step-size trajectories."""

from typing import TYPE_CHECKING

import pandas as pd

from ...results import Contents, Section
from ...results.rounding import counted, number
from ...results.tables import by_environment

if TYPE_CHECKING:
    from .result import TrackResult

TERMS = {
    "run": "One simulated sequence of rewards, and the estimate that a rule makes from them.",
    "estimate, estimate sd": "The estimate's mean over the runs, and its standard deviation between them.",
    "bias": "The mean of the estimate minus the true mean at that step.",
    "rmse": "The root of the mean squared error, which counts both bias and spread. Less is better.",
}


def contents(result: "TrackResult") -> Contents:
    summary = result.summary()
    conclusion = [f"{opening}{_verdict(rows, result.horizon)}" for opening, rows in by_environment(summary)]
    sections = [
        result._figures("Over the steps", "rmse"),
        Section("At the horizon", table=summary),
    ]
    return Contents("A study of step-size rules", conclusion, sections, TERMS)


def _verdict(rows: pd.DataFrame, horizon: int) -> str:
    best = rows.nsmallest(1, "rmse").iloc[0]
    opening = f"{best['rule']} came nearest: it" if len(rows) > 1 else best["rule"]
    return (
        f"{opening} had an rmse of {number(best['rmse'])} after {counted(horizon, 'step')},"
        f" with a bias of {number(best['bias'], best['estimate_se'])}."
    )
