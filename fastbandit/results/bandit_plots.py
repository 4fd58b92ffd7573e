"""The plots of a bandit study."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..precision import ROUNDING, t95
from .bandit import BanditResult
from .drawing import as_text, axes_or_new, finish, legend_above, lines, series, sweep

MOST_BARS = 40
BINS = 60


class BanditPlots:
    """Bands and whiskers are 95% intervals for the mean."""

    def __init__(self, result: BanditResult) -> None:
        self.result = result

    def __call__(self) -> Figure:
        figure, grid = plt.subplots(2, 2, figsize=(11, 7.5), layout="constrained")
        for draw, ax in zip(
            (self.regret, self.optimal, self.distribution, self.arms), grid.flat, strict=True
        ):
            if legend := draw(ax=ax).get_legend():
                legend.remove()
        legend_above(figure)
        return figure

    def regret(self, ax: Axes | None = None, *, log: bool = False, asymptote: bool = True) -> Axes:
        """Cumulative regret. `asymptote` adds Lai and Robbins's slope times ln t, where there is one."""
        ax = axes_or_new(ax)
        lines(ax, self.result, self.result.curves(), "regret", "regret_se")
        if asymptote:
            self._asymptotes(ax)
        return finish(ax, xlabel="step", ylabel="regret", xscale="log" if log else "linear")

    def _asymptotes(self, ax: Axes) -> None:
        study, top = self.result.study, ax.get_ylim()[1]
        slopes = {
            case.labels.get("environment"): case.facts["slope"] for case in study.cases if case.facts["slope"]
        }
        for (name, slope), dashes in zip(slopes.items(), ("--", ":", "-."), strict=False):
            label = as_text(f"{name}: " * (name is not None) + "Lai–Robbins (asymptotic)")
            ax.plot(study.record, slope * np.log(study.record), dashes, color="0.4", linewidth=1, label=label)
        if ax.get_ylim()[1] > 3 * top > 0:  # between close arms it starts far above any policy
            ax.set_ylim(-0.1 * top, 3 * top)

    def reward(self, ax: Axes | None = None) -> Axes:
        """The average reward of a step."""
        ax = axes_or_new(ax)
        lines(ax, self.result, self.result.curves(), "reward", "reward_se")
        return finish(ax, xlabel="step", ylabel="reward per step")

    def optimal(self, ax: Axes | None = None) -> Axes:
        """The share of pulls on a best arm."""
        ax = axes_or_new(ax)
        lines(ax, self.result, self.result.curves(), "optimal", "optimal_se")
        ax.set_ylim(0, 1.02)
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        return finish(ax, xlabel="step", ylabel="pulls on a best arm")

    def arms(self, ax: Axes | None = None) -> Axes:
        """How often each arm is pulled in a run."""
        ax, table = axes_or_new(ax), self.result.arms()
        places = {name: place for place, name in enumerate(dict.fromkeys(table["arm"]))}
        groups = list(series(self.result, table))
        width = 0.8 / len(groups)
        for i, (label, rows) in enumerate(groups):
            x = np.array([places[name] for name in rows["arm"]])
            if len(places) > MOST_BARS:
                ax.plot(x, rows["pulls"], drawstyle="steps-mid", linewidth=1, label=label)
            else:
                whiskers = np.nan_to_num(t95(self.result.outcomes[i].runs) * rows["pulls_se"])
                ax.bar(
                    x - 0.4 + (i + 0.5) * width,
                    rows["pulls"],
                    width,
                    yerr=whiskers,
                    ecolor="0.3",
                    label=label,
                )
        if len(places) <= MOST_BARS:
            names = [" ".join(str(name).split()) for name in places]
            crowded = len(names) * max(map(len, names)) > 55
            shown = [as_text(name if len(name) <= 24 else f"{name[:23]}…") for name in names]
            ax.set_xticks(
                range(len(names)), shown, rotation=60 * crowded, ha="right" if crowded else "center"
            )
        return finish(ax, xlabel="arm", ylabel="pulls in a run")

    def distribution(self, ax: Axes | None = None) -> Axes:
        """Single runs' regret at the horizon."""
        ax, table = axes_or_new(ax), self.result.runs()
        edges = _bin_edges(table["regret"].min(), table["regret"].max())
        for i, (label, rows) in enumerate(series(self.result, table)):
            shares = np.histogram(rows["regret"], edges)[0] / len(rows)
            ax.stairs(shares, edges, fill=True, alpha=0.6, color=f"C{i}", label=label)
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        return finish(ax, xlabel="regret of a run", ylabel="runs")

    def sweep(
        self, parameter: str | Sequence[str], ax: Axes | None = None, *, column: str = "regret"
    ) -> Axes:
        """A column of the summary against a grid's parameter, or against several on one axis."""
        return sweep(axes_or_new(ax), self.result, parameter, column)


def _bin_edges(low: float, high: float) -> list[float]:
    """Values that are equal, or differ only by rounding, share the middle of a range that can be divided."""
    size = max(abs(low), abs(high))
    if high - low <= ROUNDING * size:
        margin = size / 100 or 0.5
        return np.linspace(low - margin, high + margin, BINS).tolist()
    return np.linspace(low, high, BINS + 1).tolist()
