"""The plots of campaigns."""

import textwrap
from collections.abc import Hashable, Iterator
from typing import Protocol

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from ...results.drawing import (
    MOST_MARKERS,
    Panel,
    Plots,
    Tables,
    as_shares,
    as_text,
    axes_or_new,
    finish,
    overview,
)
from ...results.rounding import stated
from ...results.tables import label_of
from ...studies import Study
from .facts import CampaignFacts, readable_names
from .market import Market
from .units import units_of

MOST_ARMS = 30  # that `arms` shows: those with the highest rates
LETTERS_IN_A_LINE = 22  # of a name beside an axis
MOST_LINES = 2
ROW_INCHES = 0.5  # of an interval
MARGIN_INCHES = 1.2


class CampaignTables(Tables, Protocol):
    @property
    def study(self) -> Study[CampaignFacts]: ...

    @property
    def _market(self) -> Market: ...

    def compare(self, baseline: Hashable = None) -> pd.DataFrame: ...


class CampaignPlots(Plots):
    """Each plot takes `ax`, the Axes to draw on. By default it makes a figure."""

    result: CampaignTables
    swept_column = "regret"

    def __call__(self) -> Figure:
        return overview(self._panels(), (1, 2), size=(11, 4.5))

    def _panels(self) -> list[Panel]:
        return [self.regret, self.optimal]

    def regret(self, ax: Axes | None = None) -> Axes:
        """What each plan has lost by each day, in an average campaign, against showing only the best arm."""
        ax = self._by_day(ax, "regret")
        ax.set_ylim(bottom=0)
        ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: stated(value)))
        return finish(ax, xlabel="day", ylabel=as_text(f"{self._units()} lost so far"))

    def optimal(self, ax: Axes | None = None) -> Axes:
        """Each day's share of visitors on a best arm."""
        ax = self._by_day(ax, "optimal")
        as_shares(ax)
        return finish(ax, xlabel="day", ylabel="visitors on the best arm")

    def gain(self, ax: Axes | None = None, *, baseline: Hashable = None) -> Axes:
        """Each plan's mean gain over the baseline, on a line that covers nine campaigns in ten.

        Args:
            ax: Where to draw.
            baseline: A plan's label, or the plan itself. By default the first.
        """
        cases = self.result.study.cases
        label = cases[0].labels["plan"] if baseline is None else label_of(cases, "plan", baseline)
        table = self.result.compare(label)
        colours = {name: f"C{number}" for number, (name, _) in enumerate(self._series(self.result.summary()))}
        names = [name for name, _ in self._series(table)]
        ax = _intervals(ax, names, table[["gain_q05", "gain", "gain_q95"]], [colours[name] for name in names])
        ax.axvline(0, color="0.3", linewidth=1)
        ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: stated(value)))
        against = _wrapped(
            f"{self._units()} gained over {readable_names(cases)[label]}", 2 * LETTERS_IN_A_LINE
        )
        return _finish_intervals(ax, f"{against}\n(mean, and nine campaigns in ten)")

    def arms(self, ax: Axes | None = None) -> Axes:
        """Each arm's rate and its 95% interval, from the counts that the campaign was given."""
        scenarios = {case.labels.get("environment"): case.facts.counts for case in self.result.study.cases}
        tables = [
            pd.DataFrame(
                counts.beliefs(), [str(arm) if name is None else f"{name}: {arm}" for arm in counts.names]
            )
            for name, counts in scenarios.items()
            if counts
        ]
        if not tables:
            raise ValueError("this campaign was given rates, not counts, so its arms have no intervals")
        table = pd.concat(tables).nlargest(MOST_ARMS, "rate")
        ax = _intervals(ax, list(table.index), table[["low", "rate", "high"]], ["0.25"] * len(table))
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        return _finish_intervals(ax, "rate, with its 95% interval")

    def _units(self) -> str:
        return units_of(self.result.study.cases[0].facts, self.result._market)

    def _series(self, table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
        """Each case's readable name and rows."""
        cases = self.result.study.cases
        names = readable_names(cases)
        for (*scenario, plan), rows in table.groupby(list(cases[0].labels), sort=False, dropna=False):
            yield ": ".join([*map(str, scenario), names[plan]]), rows

    def _by_day(self, ax: Axes | None, column: str) -> Axes:
        ax = axes_or_new(ax)
        for name, rows in self._series(self.result.curves()):
            marker = "." if len(rows) <= MOST_MARKERS else ""
            ax.plot(rows["day"], rows[column], marker=marker, label=as_text(name))
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 7, 10]))
        return ax


def _wrapped(text: str, letters: int) -> str:
    return as_text(textwrap.fill(text, letters, max_lines=MOST_LINES, placeholder="…"))


def _intervals(ax: Axes | None, names: list[str], table: pd.DataFrame, colours: list[str]) -> Axes:
    """`table` has the low end, the point and the high end."""
    ax = axes_or_new(ax, height=MARGIN_INCHES + ROW_INCHES * len(names))
    low, middle, high = table.to_numpy().T
    places = np.arange(len(names))
    ax.hlines(places, low, high, colours, linewidth=2.5)
    ax.scatter(middle, places, color=colours, zorder=3)
    ax.set_yticks(places, [_wrapped(name, LETTERS_IN_A_LINE) for name in names])
    ax.set_ylim(max(len(names), 1) - 0.5, -0.5)
    ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    return ax


def _finish_intervals(ax: Axes, label: str) -> Axes:
    finish(ax, xlabel=label)
    ax.grid(visible=False, axis="y")
    ax.grid(axis="x", alpha=0.25)
    return ax
