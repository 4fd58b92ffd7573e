"""What all plots share."""

import io
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import ClassVar, NamedTuple, Protocol

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from .. import checks
from ..engine import Statistics
from ..studies import Facts, Study, t95

LONGEST_LEGEND = 20
MOST_MARKERS = 50  # a line with more points is drawn without them
LETTERS_PER_INCH = 12
LETTERS_IN_A_LINE = 56  # of a legend
HANDLE_LETTERS = 8  # the room that a legend's sample of a line takes
LOG_RANGE = 30  # a sweep whose values span this ratio gets a logarithmic axis

Panel = Callable[..., Figure | Axes]


class Tables(Protocol):
    """A result, as plots see it."""

    @property
    def study(self) -> Study[Facts]: ...

    @property
    def statistics(self) -> Sequence[Statistics]: ...

    def summary(self) -> pd.DataFrame: ...

    def curves(self) -> pd.DataFrame: ...

    def runs(self) -> pd.DataFrame: ...


class Traces(Tables, Protocol):
    def trace(self, run: int = 0) -> pd.DataFrame: ...


class Plots:
    """Call it for an overview. Bands and whiskers are 95% intervals for the mean, unless labelled."""

    swept_column: ClassVar[str]  # what `sweep` draws by default

    def __init_subclass__(cls) -> None:
        if not hasattr(cls, "swept_column"):
            raise TypeError(f"{cls.__name__} needs a swept_column, which a report on a grid draws")

    def __init__(self, result: Tables) -> None:
        self.result = result

    def __call__(self) -> Figure:
        raise NotImplementedError

    def _panels(self) -> list[Panel]:
        """For a report, where each stands alone so that a narrow screen can show it."""
        return [self]

    def sweep(
        self, parameter: str | Sequence[str], ax: Axes | None = None, *, column: str | None = None
    ) -> Axes:
        """A column of the summary against a grid's parameter.

        Args:
            parameter: Its name, or several names to share the axis.
            ax: Where to draw. By default, in a new figure.
            column: Any column of numbers. By default, the one that this kind of study is about.
        """
        names = [parameter] if isinstance(parameter, str) else list(parameter)
        column = column or self.swept_column
        return _draw_sweep(axes_or_new(ax), _swept_points(self.result, names, column), names, column)


def as_text(label: object) -> str:
    """Matplotlib would read dollar signs as mathematics, and hide a label that starts with an underscore."""
    text = str(label).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def axes_or_new(ax: Axes | None, height: float = 4.5) -> Axes:
    return ax or plt.subplots(figsize=(7, height), layout="constrained")[1]


def overview(panels: Sequence[Panel], shape: tuple[int, int], size: tuple[float, float]) -> Figure:
    """A figure of single plots, which take `ax=`, under one legend."""
    figure, grid = plt.subplots(*shape, figsize=size, layout="constrained")
    for draw, ax in zip(panels, grid.flat, strict=True):
        draw(ax=ax)
        if legend := ax.get_legend():
            legend.remove()
    legend_above(figure)
    return figure


def stacked(result: Tables, table: pd.DataFrame, columns: Sequence[str], bands: Mapping[str, str]) -> Figure:
    """A panel for each column against the step. `bands` gives the column of its sd, where it has one."""
    size = (7, 1 + 1.8 * len(columns))
    figure, grid = plt.subplots(len(columns), figsize=size, sharex=True, squeeze=False, layout="constrained")
    grid[-1, 0].set_xlabel("step")
    for column, ax in zip(columns, grid.flat, strict=True):
        lines(ax, result, table, column, bands.get(column, ""), times=1)
        finish(ax, legend=False, ylabel=as_text(f"{column} ± sd" if column in bands else column))
    figure.align_ylabels()
    legend_above(figure)
    return figure


def as_png(drawn: Figure | Axes, dots_per_inch: int) -> bytes:
    """The figure is closed afterwards."""
    figure = drawn.figure
    assert isinstance(figure, Figure)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=dots_per_inch)
    plt.close(figure)
    return image.getvalue()


def as_shares(ax: Axes) -> None:
    ax.set_ylim(0, 1.02)
    ax.yaxis.set_major_formatter(PercentFormatter(1))


def series(
    result: Tables, table: pd.DataFrame, unnamed: Sequence[str] = ()
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each case's label and rows. `unnamed` are columns in which all cases agree, to leave out of it."""
    keys = [key for key in result.study.cases[0].labels if key not in unnamed]
    if not keys:
        yield "", table
        return
    for labels, rows in table.groupby(keys, sort=False, dropna=False):
        yield as_text(": ".join(map(str, labels))), rows


def finish(ax: Axes, legend: bool = True, **labels: str) -> Axes:
    ax.set(**labels)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="y", alpha=0.25)
    ax.set_axisbelow(True)
    handles, names = _legend_of(ax)
    if legend and 0 < len(names) <= LONGEST_LEGEND:
        ax.legend(handles, names, frameon=False, fontsize="small")
    return ax


def _legend_of(ax: Axes) -> tuple[list[Artist], list[str]]:
    handles, labels = ax.get_legend_handles_labels()
    return handles, [textwrap.fill(label, LETTERS_IN_A_LINE, drop_whitespace=False) for label in labels]


def legend_above(figure: Figure) -> None:
    """One legend for all panels, from the one with most lines, in as many columns as fit."""
    legends = map(_legend_of, figure.axes)
    handles, labels = max(legends, key=lambda legend: len(legend[1]))
    if 0 < len(labels) <= LONGEST_LEGEND:
        columns = max(
            int(
                LETTERS_PER_INCH
                * figure.get_figwidth()
                / (min(max(map(len, labels)), LETTERS_IN_A_LINE) + HANDLE_LETTERS)
            ),
            1,
        )
        figure.legend(
            handles, labels, loc="outside upper center", ncols=columns, frameon=False, fontsize="small"
        )


def lines(
    ax: Axes, result: Tables, table: pd.DataFrame, column: str, band: str = "", times: float | None = None
) -> None:
    """A line for each case, within ± `times` the column `band`: by default, a 95% interval."""
    for (label, rows), statistics in zip(series(result, table), result.statistics, strict=True):
        steps = rows["step"].to_numpy()
        values = rows[column].to_numpy()
        [line] = ax.plot(
            steps, values, label=label, linewidth=1.3, marker="." if len(rows) <= MOST_MARKERS else ""
        )
        if band:
            half = np.nan_to_num((times or t95(statistics.runs)) * rows[band].to_numpy())
            ax.fill_between(
                steps, values - half, values + half, color=line.get_color(), alpha=0.2, linewidth=0
            )


class _Point(NamedTuple):
    place: float | str
    value: float
    half_interval: float


def _swept_points(result: Tables, names: list[str], column: str) -> dict[str, list[_Point]]:
    """A line for each environment, family and setting of the other parameters, by its label."""
    summary = result.summary()
    checks.choice("column", column, *summary.select_dtypes("number"))
    points: dict[str, list[_Point]] = {}
    for case, statistics, (_, row) in zip(
        result.study.cases, result.statistics, summary.iterrows(), strict=True
    ):
        others = dict(case.facts.parameters)
        swept = next((name for name in names if name in others), None)
        if swept is None:
            continue
        point = _Point(others.pop(swept), row[column], t95(statistics.runs) * row.get(f"{column}_se", 0))
        words = [case.labels.get("environment"), case.facts.family]
        words += [f"{name}={value}" for name, value in others.items()]
        label = ", ".join(str(word) for word in words if word is not None)
        points.setdefault(f"{label} by {swept}" if len(names) > 1 else label, []).append(point)
    if not points:
        raise ValueError(f"no grid in this study has the parameter {' or '.join(map(checks.brief, names))}")
    return points


def _draw_sweep(ax: Axes, points: dict[str, list[_Point]], names: list[str], column: str) -> Axes:
    places = [point.place for line in points.values() for point in line]
    numbers = [place for place in places if not isinstance(place, str)]
    numeric = len(numbers) == len(places)
    for label, line in points.items():
        x, y, half = zip(*(sorted(line) if numeric else line), strict=True)
        shown = x if numeric else list(map(as_text, x))
        ax.errorbar(shown, y, half, marker=".", linewidth=1.3, label=as_text(label))
    if numeric and 0 < LOG_RANGE * min(numbers) <= max(numbers):
        ax.set_xscale("log", base=2 if (np.log2(numbers) % 1 == 0).all() else 10)
    return finish(ax, xlabel=as_text(", ".join(names)), ylabel=as_text(column))
