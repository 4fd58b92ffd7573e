"""What all plots share."""

from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import checks
from ..precision import t95
from .base import Result

LONGEST_LEGEND = 20


def as_text(label: Any) -> str:
    """Matplotlib would read dollar signs as mathematics, and hide a label that starts with an underscore."""
    text = str(label).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def axes_or_new(ax: Axes | None) -> Axes:
    return ax or plt.subplots(figsize=(7, 4.5), layout="constrained")[1]


def stacked(count: int) -> tuple[Figure, list[Axes]]:
    figure, grid = plt.subplots(
        count, figsize=(7, 1 + 1.8 * count), sharex=True, squeeze=False, layout="constrained"
    )
    grid[-1, 0].set_xlabel("step")
    return figure, list(grid[:, 0])


def series(result: Result, table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each case's label and rows."""
    if not (keys := list(result.study.cases[0].labels)):
        yield "", table
        return
    for labels, rows in table.groupby(keys, sort=False, dropna=False):
        yield as_text(": ".join(map(str, labels))), rows


def finish(ax: Axes, legend: bool = True, **labels: str) -> Axes:
    ax.set(**labels)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="y", alpha=0.25)
    ax.set_axisbelow(True)
    if legend and 0 < len(ax.get_legend_handles_labels()[0]) <= LONGEST_LEGEND:
        ax.legend(frameon=False, fontsize="small")
    return ax


def legend_above(figure: Figure) -> None:
    """One legend for all panels, from the first, in as many columns as fit."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    if 0 < len(labels) <= LONGEST_LEGEND:
        columns = max(int(12 * figure.get_figwidth() / (max(map(len, labels)) + 8)), 1)
        figure.legend(
            handles, labels, loc="outside upper center", ncols=columns, frameon=False, fontsize="small"
        )


def lines(
    ax: Axes, result: Result, table: pd.DataFrame, column: str, band: str = "", times: float | None = None
) -> None:
    """A line for each case, within ± `times` the column `band`: by default, a 95% interval."""
    for (label, rows), outcome in zip(series(result, table), result.outcomes, strict=True):
        steps, values = rows["step"].to_numpy(), rows[column].to_numpy()
        [line] = ax.plot(steps, values, label=label, linewidth=1.3, marker="." if len(rows) <= 50 else "")
        if band:
            half = np.nan_to_num((times or t95(outcome.runs)) * rows[band].to_numpy())
            ax.fill_between(
                steps, values - half, values + half, color=line.get_color(), alpha=0.2, linewidth=0
            )


def sweep(ax: Axes, result: Result, parameter: str | Sequence[str], column: str) -> Axes:
    """A line for each environment, family and setting of the other parameters."""
    names, summary = [parameter] if isinstance(parameter, str) else list(parameter), result.summary()
    checks.choice("column", column, *summary.select_dtypes("number"))
    groups: dict[str, list[tuple[Any, float, float]]] = {}
    for case, outcome, (_, row) in zip(result.study.cases, result.outcomes, summary.iterrows(), strict=True):
        others = dict(case.facts.get("parameters", {}))
        if swept := next((name for name in names if name in others), None):
            point = others.pop(swept), row[column], t95(outcome.runs) * row.get(f"{column}_se", 0)
            words = [
                case.labels.get("environment"),
                case.facts["family"],
                *(f"{k}={x}" for k, x in others.items()),
            ]
            label = ", ".join(str(word) for word in words if word is not None) + f" by {swept}" * (
                len(names) > 1
            )
            groups.setdefault(as_text(label), []).append(point)
    if not groups:
        raise ValueError(f"no grid in this study has the parameter {checks.brief(parameter)}")
    places = [x for points in groups.values() for x, _, _ in points]
    numeric = not any(isinstance(x, str) for x in places)
    for label, points in groups.items():
        x, y, half = zip(*(sorted(points) if numeric else points), strict=True)
        ax.errorbar(x if numeric else list(map(as_text, x)), y, half, marker=".", linewidth=1.3, label=label)
    if numeric and 0 < 30 * min(places) <= max(places):
        ax.set_xscale("log", base=2 if (np.log2(places) % 1 == 0).all() else 10)
    return finish(ax, xlabel=as_text(", ".join(names)), ylabel=as_text(column))
