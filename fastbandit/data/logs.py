"""Reading a log of single pulls, and weighing its rows where the arms were not randomised evenly."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from .. import checks
from ..environments import Log
from .arm_rows import ArmRows, labels_in, read_arm_rows
from .layout import key_of
from .messages import Fault, Source, naming
from .numbers import read_numbers, refuse_cells
from .opening import FileOptions

PROPENSITY_NAMES = ("propensity", "propensity score", "pscore")  # as `key_of` spells them


def read_log(
    source: Source,
    *,
    arm: Hashable,
    reward: Hashable,
    propensity: Hashable = None,
    segment: Hashable | list[Hashable] = None,
    empty: str = "refuse",
    header: bool | None = None,
    decimal: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip_lines: Iterable[int] = (),
) -> Log:
    """A file or DataFrame with a row for each pull, as a `Log`.

    Columns are given by name or by position from 0. If every row's arm was not drawn with the same chances,
    give `propensity` or `segment`: otherwise an arm gets the credit for the people that it was shown to.

    Args:
        source: Delimited text, which may be compressed; a workbook; a Parquet file; or a DataFrame.
        arm: The column that names each row's arm.
        reward: The column of rewards.
        propensity: The column with the probability that the logged arm had. A pull draws that arm's rows in
            proportion to 1/propensity. `False` ignores a column of that name.
        segment: One or more columns on which the choice of arm depended. A pull draws a segment by its share
            of all rows, and then one of that arm's rows in it.
        empty: What to do with an empty reward: "refuse" the file, take it as "zero", or "skip" its row.
        header, decimal, sep, encoding, sheet, skip_lines: As in `read_table`.
    """
    if propensity is True:
        raise TypeError("propensity must name a column, or be False")
    segments: list[Hashable] = []
    if segment is not None:
        segments = list(segment) if isinstance(segment, list | tuple) else [segment]
    weighed_by = [] if propensity is None or propensity is False else [propensity]
    with naming(source):
        options = FileOptions(header, decimal, sep, encoding, sheet, skip_lines)
        rows = read_arm_rows(source, options, arm, [reward], empty, counts=False, more_labels=segments)
        places = rows.sheet.places_of([arm, reward, *weighed_by, *segments])
        if propensity is None:
            _refuse_unused_propensities(rows)
        weights = 1 / _propensities(rows, places[2], decimal) if weighed_by else None
        if segments:
            weights = _within_segments(rows, places[-len(segments) :], weights)
        rows.sheet.report_unused(places, "not asked for")
        return Log(_by_arm(rows, rows.numbers[0]), None if weights is None else _by_arm(rows, weights))


def _by_arm(rows: ArmRows, values: np.ndarray) -> dict[Hashable, np.ndarray]:
    codes, names = rows.arms
    small = codes.astype(np.min_scalar_type(len(names)))  # which NumPy sorts in linear time
    order = small.argsort(kind="stable")
    starts = np.searchsorted(small, np.arange(1, len(names), dtype=small.dtype), sorter=order)
    columns = np.split(values.take(order), starts)
    return dict(zip(names, columns, strict=True))


def _refuse_unused_propensities(rows: ArmRows) -> None:
    for place, name in enumerate(rows.sheet.names):
        if key_of(name) in PROPENSITY_NAMES and place not in rows.places:
            column = rows.sheet.body[place].iloc[rows.kept]
            if column.groupby(rows.arms.codes).nunique().max() > 1:
                raise Fault(
                    f"column {name!r} varies within an arm, so the arms were not randomised evenly: pass"
                    f" propensity={name!r} (--propensity) to weigh the rows, or propensity=False not to"
                )


def _propensities(rows: ArmRows, place: int, decimal: str | None) -> np.ndarray:
    [column] = read_numbers(rows.sheet, [place], decimal)
    faulty = np.zeros(len(column), bool)
    faulty[rows.kept] = ~((column >= checks.SMALLEST) & (column <= 1))[rows.kept]
    refuse_cells(rows.sheet, place, faulty, ": a propensity is above 0 and at most 1")
    return column[rows.kept]


def _within_segments(rows: ArmRows, places: list[int], weights: np.ndarray | None) -> np.ndarray:
    """Scale the weights so that, for every arm, each segment has its share of all rows."""
    arms, names = rows.arms
    columns = [labels_in(rows.sheet, place) for place in places]
    segments = np.zeros(len(arms), np.int64)
    for column in columns:
        segments, _ = pd.factorize(segments * len(column.names) + column.codes[rows.kept])
    groups, pairs = pd.factorize(segments * len(names) + arms)
    lacking = np.bincount(pairs // len(names)) < len(names)
    if lacking.any():
        inside = segments == lacking.argmax()
        row = int(inside.argmax())
        absent = names[int(np.bincount(arms[inside], minlength=len(names)).argmin())]
        described = {
            rows.sheet.names[place]: column.names[column.codes[rows.kept][row]]
            for place, column in zip(places, columns, strict=True)
        }
        problem = f"the segment {checks.brief(described, 200)} has no row for arm {checks.brief(absent)}"
        raise Fault(f"{problem}: merge it with another, or leave its rows out", rows.lines[row])
    weights = np.ones(len(arms)) if weights is None else weights
    return weights / np.bincount(groups, weights)[groups] * np.bincount(segments)[segments]
