"""Reading a table of examples, each with its label, and a plain matrix of numbers."""

import re
from collections.abc import Hashable, Iterable
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from .. import checks
from ..environments import Classification
from .arm_rows import Labels, labels_in, numbered, refuse_near_twins
from .layout import TextLayout, key_of
from .messages import Fault, Source, naming
from .numbers import read_numbers, refuse_cells
from .opening import FileOptions, open_sheet
from .sheets import Sheet
from .spelling import is_blank, is_number

Categories: TypeAlias = "pd.Categorical[str]"

DECIMAL = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
UNNAMED = ("", "unnamed: 0")  # what pandas and R call a column of row names
FEWEST_FOR_AN_IDENTIFIER = 20  # rows: fewer may all differ by chance
PICK = "pass features= (--feature) to say which columns to use"


def read_labelled(
    source: Source,
    *,
    label: Hashable,
    features: Iterable[Hashable] | None = None,
    scale: bool = True,
    header: bool | None = None,
    decimal: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip_lines: Iterable[int] = (),
) -> Classification:
    """A file or DataFrame with a row for each example, as a `Classification`.

    Args:
        source: Delimited text, which may be compressed; a workbook; a Parquet file; or a DataFrame.
        label: The column with each row's right answer, by name or by position from 0.
        features: The columns to show. By default all the others, of which an identifier is refused.
        scale: As for `Classification`.
        header, decimal, sep, encoding, sheet, skip_lines: As in `read_table`.
    """
    wanted = [] if features is None else [features] if isinstance(features, str | int) else list(features)
    with naming(source):
        options = FileOptions(header, decimal, sep, encoding, sheet, skip_lines)
        cells = open_sheet(source, options, _has_header, [label, *wanted], labels=[label])
        if cells.body.empty:
            raise Fault("there are no rows of examples")
        cells.refuse_cut_short()
        label_place, *places = cells.places_of([label, *wanted])
        if features is None:
            others = (place for place in range(len(cells.names)) if place != label_place)
            places = [place for place in others if key_of(cells.names[place]) not in UNNAMED]
        if not places:
            raise Fault("there is no column of features beside the labels")
        columns = _columns(cells, places, decimal)
        if features is None:
            _refuse_identifiers(cells, columns)
        cells.report_unused([label_place, *places], "not features")
        labels = _texts(cells, label_place)
        if cells.is_text:
            refuse_near_twins(labels, cells.body.index)
            labels = _as_numbers(numbered(labels))
        frame = pd.DataFrame(columns).set_axis([cells.names[place] for place in places], axis=1)
        return Classification(frame, pd.Series(labels.names).array.take(labels.codes), scale)


def read_matrix(source: Source) -> pd.DataFrame:
    """Numbers, under an optional header and after an optional column of names."""
    with naming(source):
        has_header = partial(_has_header, remedy="give the columns names, or write its first number as 0.0")
        cells = open_sheet(source, FileOptions(None, None, None, None, None, ()), has_header)
        cells.refuse_cut_short()
        if cells.body.empty:
            raise Fault("there are no rows")
        has_names = key_of(cells.names[0]) in UNNAMED or not _holds_numbers(cells, 0)
        places = list(range(1 if has_names else 0, len(cells.names)))
        frame = pd.DataFrame(_numbers(cells, places, None))
        if has_names:
            frame.index = pd.Index(cells.body[0].tolist())
        is_named = isinstance(cells.names[-1], str)
        return frame.set_axis(
            [cells.names[place] for place in places] if is_named else range(len(places)), axis=1
        )


def _has_header(layout: TextLayout, remedy: str = "pass header=True or False (--header)") -> bool:
    """A header has no number, but for pandas's 0, 1, 2; and none of its cells comes again in its column."""
    cells = layout.first.cells
    if cells == ["", *map(str, range(len(cells) - 1))]:
        return True
    if cells == [*map(str, range(len(cells)))]:
        raise Fault(f"this row could name the columns or hold numbers: {remedy}", layout.first.line)
    repeats = any(cell and cell == row.cell(place) for place, cell in enumerate(cells) for row in layout.rest)
    return not layout.first.has_number and not repeats


def _columns(cells: Sheet, places: list[int], decimal: str | None) -> dict[int, "np.ndarray | Categories"]:
    numbers = _numbers(cells, [place for place in places if _holds_numbers(cells, place)], decimal)
    return {place: numbers[place] if place in numbers else _categories(cells, place) for place in places}


def _holds_numbers(cells: Sheet, place: int) -> bool:
    """Mostly. Words such as yes and no are values like any other."""
    column = cells.body[place]
    if column.dtype.kind in "fiub":
        return True
    if column.dtype.kind != "O":
        raise Fault(f"column {cells.names[place]!r} holds {column.dtype}, not numbers or text: {PICK}")
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    counts = column.astype(str).value_counts()
    is_numeric = [is_number(str(cell)) and any(map(str.isdigit, str(cell))) for cell in counts.index]
    return bool(2 * counts[is_numeric].sum() > counts.sum())


def _numbers(cells: Sheet, places: list[int], decimal: str | None) -> dict[int, np.ndarray]:
    columns = dict(zip(places, read_numbers(cells, places, decimal), strict=True))
    for place, column in columns.items():
        refuse_cells(cells, place, ~np.isfinite(column))
    return columns


def _texts(cells: Sheet, place: int) -> Labels:
    labels = labels_in(cells, place)
    for code, name in enumerate(labels.names):
        if is_blank(str(name)) and str(name).casefold() != "none":  # which is more often a value
            line = cells.body.index[int((labels.codes == code).argmax())]
            remedy = (
                f" ({name!r} counts as none, except in a DataFrame given to Classification)" if name else ""
            )
            column = checks.brief(cells.names[place])
            raise Fault(f"column {column} has no value{remedy}: fill it in, or skip the row", line)
    return labels


def _as_numbers(labels: Labels) -> Labels:
    """1 and 1.0 are one label, and 2 comes before 10.5."""
    if not all(isinstance(name, str) and DECIMAL.fullmatch(name) for name in labels.names):
        return labels
    values = [float(str(name)) for name in labels.names]
    are_whole = all(value.is_integer() for value in values)
    return labels._replace(names=[int(value) if are_whole else value for value in values])


def _categories(cells: Sheet, place: int) -> Categories:
    labels = _texts(cells, place)
    return pd.Categorical(list(map(str, labels.names))).take(labels.codes)


def _refuse_identifiers(cells: Sheet, columns: dict[int, "np.ndarray | Categories"]) -> None:
    """A row's number gives its label away in a sorted file, and its name is a feature for each row."""
    for place, column in columns.items():
        if isinstance(column, pd.Categorical):
            is_identifier = len(column.categories) == len(column)
        else:
            is_identifier = bool((np.diff(column.astype(float)) == 1).all())
        if is_identifier and len(column) >= FEWEST_FOR_AN_IDENTIFIER:
            raise Fault(f"column {checks.brief(cells.names[place])} looks like an identifier: {PICK}")
