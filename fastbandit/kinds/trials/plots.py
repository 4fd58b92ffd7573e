"""The plots of trials."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...results.drawing import Panel, Plots, as_shares, axes_or_new, finish, overview, series

PANEL_INCHES = 4.2


class TrialPlots(Plots):
    """Each plot takes `ax`, the Axes to draw on. By default it makes a figure."""

    swept_column = "superiority"

    def __call__(self) -> Figure:
        panels = self._panels()
        return overview(panels, (1, len(panels)), size=(1 + PANEL_INCHES * len(panels), 4.5))

    def _panels(self) -> list[Panel]:
        totals = [statistics.totals for statistics in self.result.statistics]
        if "power" not in totals[0]:
            return [self.superiority, self.sample_size]
        has_power = any(one["power"].mean for one in totals)
        return [*([self.power] if has_power else []), self.false_positive, self.sample_size]

    def power(self, ax: Axes | None = None) -> Axes:
        """The share of trials that have stopped for superiority with no false positive, by subjects enrolled.

        A scenario in which none does, as when no arm is better, has no line. A result of 0.1.0 did not
        record power, so it gets `superiority`.
        """
        if "power" not in self.result.statistics[0].curves:
            return self.superiority(ax)
        ax = self._stopped(ax, "power", "power", all_cases=False)
        if not ax.lines:
            ax.text(0.5, 0.5, "No trial found a real effect", ha="center", transform=ax.transAxes)
        as_shares(ax)
        return ax

    def false_positive(self, ax: Axes | None = None) -> Axes:
        """The share of trials that have stopped with a false positive, by the subjects enrolled."""
        if "false_positive" not in self.result.statistics[0].curves:
            raise ValueError("fastbandit 0.1.0 recorded no false positives: run this trial afresh")
        ax = self._stopped(ax, "false_positive", "false positives")
        ax.set_ylim(bottom=-0.02 * ax.get_ylim()[1])
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        return ax

    def superiority(self, ax: Axes | None = None) -> Axes:
        """The share of trials that have stopped for superiority, rightly or not, by the subjects enrolled."""
        ax = self._stopped(ax, "superiority", "stopped for superiority")
        as_shares(ax)
        return ax

    def _series(self, table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
        """A lone design's call is long, and tells no lines apart."""
        is_alone = len({case.labels["design"] for case in self.result.study.cases}) == 1
        return series(self.result, table, unnamed=["design"] if is_alone else [])

    def _stopped(self, ax: Axes | None, column: str, name: str, all_cases: bool = True) -> Axes:
        ax = axes_or_new(ax)
        for number, (label, rows) in enumerate(self._series(self.result.curves())):
            if all_cases or rows[column].any():
                sizes = rows["sample_size"]
                ax.step(sizes, rows[column], where="post", marker=".", color=f"C{number}", label=label)
        return finish(ax, xlabel="subjects enrolled", ylabel=name)

    def sample_size(self, ax: Axes | None = None) -> Axes:
        """The share of trials that end with at most so many subjects."""
        ax = axes_or_new(ax)
        for label, rows in self._series(self.result.runs()):
            sizes, counts = np.unique(rows["sample_size"], return_counts=True)
            ax.step([sizes[0], *sizes], [0, *counts.cumsum() / len(rows)], where="post", label=label)
        as_shares(ax)
        return finish(ax, xlabel="sample size", ylabel="trials that size or smaller")
