"""The plots of searches for the best arm."""

from itertools import cycle
from typing import Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...results.drawing import (
    Panel,
    Plots,
    Tables,
    as_shares,
    as_text,
    axes_or_new,
    finish,
    lines,
    overview,
    series,
)
from ...studies import Study
from .facts import IdentifyFacts

MOST_POINTS = 2000  # in a line of sample sizes
LOG_RANGE = 30  # sample sizes that span this ratio get a logarithmic axis


class IdentifyTables(Tables, Protocol):
    @property
    def study(self) -> Study[IdentifyFacts]: ...

    @property
    def risk(self) -> float | None: ...


class IdentifyPlots(Plots):
    """Each plot takes `ax`, the Axes to draw on. By default it makes a figure."""

    result: IdentifyTables
    swept_column = "sample_size"

    def __init__(self, result: IdentifyTables) -> None:
        super().__init__(result)
        if not result.risk:
            vars(self)["swept_column"] = "wrong_winner"

    def __call__(self) -> Figure:
        return overview(self._panels(), (1, 2), size=(11, 4.5))

    def _panels(self) -> list[Panel]:
        return [self.error, self.sample_size if self.result.risk else self.simple_regret]

    def error(self, ax: Axes | None = None) -> Axes:
        """The share of runs that would name a wrong arm, had they to end at that step."""
        ax = self._by_step(ax, "wrong_winner")
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        return finish(ax, xlabel="step", ylabel="runs with a wrong winner")

    def simple_regret(self, ax: Axes | None = None) -> Axes:
        """The gap from the best arm's mean to the winner's, had runs to end at that step."""
        return finish(self._by_step(ax, "simple_regret"), xlabel="step", ylabel="simple regret")

    def sample_size(self, ax: Axes | None = None) -> Axes:
        """The share of runs that have stopped within so many pulls, beside T*·ln(1/risk)."""
        ax = axes_or_new(ax)
        table = self.result.runs()
        for label, rows in series(self.result, table):
            sizes = np.sort(rows["sample_size"][~rows["unfinished"]])
            kept = np.unique(np.linspace(0, len(sizes) - 1, min(len(sizes), MOST_POINTS)).astype(int))
            shares = np.append(0, (kept + 1) / len(rows))
            steps = [rows["sample_size"].min(), *sizes[kept], rows["sample_size"].max()]
            ax.step(steps, [*shares, shares[-1]], where="post", label=label)
        scenarios = {case.labels.get("environment"): case.facts for case in self.result.study.cases}
        for (name, facts), dashes in zip(scenarios.items(), cycle(["--", ":", "-."])):
            if size := facts.asymptotic_size():
                label = as_text(f"{'' if name is None else f'{name}: '}T*·ln(1/risk) (asymptotic)")
                ax.axvline(size, linestyle=dashes, color="0.4", linewidth=1, label=label)
        as_shares(ax)
        is_wide = table["sample_size"].max() > LOG_RANGE * table["sample_size"].quantile(0.25)
        return finish(
            ax, xlabel="sample size", ylabel="runs that have stopped", xscale="log" if is_wide else "linear"
        )

    def _by_step(self, ax: Axes | None, column: str) -> Axes:
        """Until the last run has stopped."""
        ax = axes_or_new(ax)
        table = self.result.curves()
        last = max(statistics.per_run["sample_size"].max() for statistics in self.result.statistics)
        end = table["step"][table["step"] >= last].min()
        lines(ax, self.result, table[~(table["step"] > end)], column, f"{column}_se")
        ax.set_ylim(bottom=0)
        if self.result.risk:
            ax.set_xscale("log")
        return ax
