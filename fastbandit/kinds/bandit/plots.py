"""The plots of a bandit study."""

from typing import Protocol

import numpy as np
import pandas as pd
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
from ...studies.precision import ROUNDING, t95
from .facts import BanditFacts

MOST_BARS = 40
BINS = 60
GROUP_WIDTH = 0.8  # of one arm's bars
LONGEST_NAME = 24
LETTERS_ON_AN_AXIS = 55  # past which the arms' names are slanted
HEADROOM = 3  # the asymptote may raise the axis by this factor


class BanditTables(Tables, Protocol):
    @property
    def study(self) -> Study[BanditFacts]: ...

    def arms(self) -> pd.DataFrame: ...


class BanditPlots(Plots):
    """Each plot takes `ax`, the Axes to draw on. By default it makes a figure."""

    result: BanditTables
    swept_column = "regret"

    def __call__(self) -> Figure:
        return overview(self._panels(), (2, 2), size=(11, 7.5))

    def _panels(self) -> list[Panel]:
        return [self.regret, self.optimal, self.distribution, self.arms]

    def regret(self, ax: Axes | None = None, *, log: bool = False, asymptote: bool = True) -> Axes:
        """Cumulative regret.

        Args:
            ax: Where to draw.
            log: Whether the step's axis is logarithmic.
            asymptote: Whether to add Lai and Robbins's slope times ln t, where there is one.
        """
        ax = axes_or_new(ax)
        lines(ax, self.result, self.result.curves(), "regret", "regret_se")
        if asymptote:
            self._asymptotes(ax)
        return finish(ax, xlabel="step", ylabel="regret", xscale="log" if log else "linear")

    def _asymptotes(self, ax: Axes) -> None:
        study = self.result.study
        top = ax.get_ylim()[1]
        slopes = {
            case.labels.get("environment"): case.facts.slope for case in study.cases if case.facts.slope
        }
        for (name, slope), dashes in zip(slopes.items(), ("--", ":", "-."), strict=False):
            label = (
                "Lai–Robbins (asymptotic)" if name is None else as_text(f"{name}: Lai–Robbins (asymptotic)")
            )
            ax.plot(study.record, slope * np.log(study.record), dashes, color="0.4", linewidth=1, label=label)
        if ax.get_ylim()[1] > HEADROOM * top > 0:  # between close arms it starts far above any policy
            ax.set_ylim(-0.1 * top, HEADROOM * top)

    def reward(self, ax: Axes | None = None) -> Axes:
        """The average reward of a step."""
        ax = axes_or_new(ax)
        lines(ax, self.result, self.result.curves(), "reward", "reward_se")
        return finish(ax, xlabel="step", ylabel="reward per step")

    def optimal(self, ax: Axes | None = None) -> Axes:
        """The share of pulls on a best arm."""
        ax = axes_or_new(ax)
        lines(ax, self.result, self.result.curves(), "optimal", "optimal_se")
        as_shares(ax)
        return finish(ax, xlabel="step", ylabel="pulls on a best arm")

    def arms(self, ax: Axes | None = None) -> Axes:
        """How often each arm is pulled in a run."""
        ax = axes_or_new(ax)
        table = self.result.arms()
        places = {name: place for place, name in enumerate(dict.fromkeys(table["arm"]))}
        width = GROUP_WIDTH / len(self.result.statistics)
        for number, (label, rows) in enumerate(series(self.result, table)):
            x = np.array([places[name] for name in rows["arm"]])
            if len(places) > MOST_BARS:
                ax.plot(x, rows["pulls"], drawstyle="steps-mid", linewidth=1, label=label)
            else:
                whiskers = np.nan_to_num(t95(self.result.statistics[number].runs) * rows["pulls_se"])
                centres = x - GROUP_WIDTH / 2 + (number + 0.5) * width
                ax.bar(centres, rows["pulls"], width, yerr=whiskers, ecolor="0.3", label=label)
        if len(places) <= MOST_BARS:
            _name_the_ticks(ax, [" ".join(str(name).split()) for name in places])
        return finish(ax, xlabel="arm", ylabel="pulls in a run")

    def distribution(self, ax: Axes | None = None) -> Axes:
        """Single runs' regret at the horizon."""
        ax = axes_or_new(ax)
        table = self.result.runs()
        edges = _bin_edges(table["regret"].min(), table["regret"].max())
        for i, (label, rows) in enumerate(series(self.result, table)):
            shares = np.histogram(rows["regret"], edges)[0] / len(rows)
            ax.stairs(shares, edges, fill=True, alpha=0.6, color=f"C{i}", label=label)
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        return finish(ax, xlabel="regret of a run", ylabel="runs")


def _name_the_ticks(ax: Axes, names: list[str]) -> None:
    shown = [as_text(name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…") for name in names]
    if len(names) * max(map(len, names)) > LETTERS_ON_AN_AXIS:
        ax.set_xticks(range(len(names)), shown, rotation=60, ha="right")
    else:
        ax.set_xticks(range(len(names)), shown)


def _bin_edges(low: float, high: float) -> list[float]:
    """Values that are equal, or differ only by rounding, share the middle of a range that can be divided."""
    size = max(abs(low), abs(high))
    if high - low <= ROUNDING * size:
        margin = size / 100 or 0.5
        return np.linspace(low - margin, high + margin, BINS).tolist()
    return np.linspace(low, high, BINS + 1).tolist()
