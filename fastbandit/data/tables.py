"""Reading a table of rewards: telling the header, the labels and the arms apart."""

import re
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from .. import checks
from ..environments import Table
from .layout import TextLayout, key_of
from .messages import Fault, Source, naming
from .numbers import read_numbers, refuse_cells
from .opening import FileOptions, open_sheet
from .sheets import Sheet
from .spelling import WORDS, is_number, is_plain_integer
from .totals import AVERAGE, SUM, TOTAL, refuse_summary_rows

# What columns are called, as `key_of` spells it. Their contents have the last word.
STEP = re.compile(r"time|date|step|round|index|time ?stamp|date ?time|unnamed: 0")
LABEL = re.compile(
    r"(\w+ ?)?\bid|(user|visitor|session|customer|row|uu?)id|user|visitor|session|customer|row|no\.?|#|t"
    r"|hour( of day)?|minute|day( of week)?|weekday|week|month|year|trial|episode|iteration|run|seconds?"
)
LOG_COLUMN = re.compile(
    r"(variant|arm|action|group|bucket|condition|version|ad)( id)?"
    r"|converted|conversions?|rewards?|clicked|clicks?|outcome|success(es)?|revenue|views|impressions"
)

SAMPLE = 10_000  # rows by which columns are judged
LONG_RISE = 7
RISES_TO_A_FALL = 5
OUTSIZED = 20  # times the usual column
PICK = "pass arms= (--arm) to say which columns are arms"


def read_table(
    path: Source,
    *,
    arms: Iterable[Hashable] | None = None,
    resample: bool = False,
    header: bool | None = None,
    decimal: str | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip_lines: Iterable[int] = (),
) -> Table:
    """A file or DataFrame with a row for each step and a column for each arm, as a `Table`.

    Labels of rows, such as dates, are not arms. A file that could be read in two ways is refused, and one
    of these arguments settles it.

    Args:
        path: Delimited text, which may be compressed; a workbook; a Parquet file; or a DataFrame.
        arms: The columns that are arms, by name or by position from 0.
        resample: Whether each step draws a row with replacement.
        header: Whether the first row names the columns.
        decimal: The decimal mark, "." or ",". The other then groups thousands.
        sep: The separator: one character, with " " for any run of spaces.
        encoding: Python's name for it, if it is not UTF-8, UTF-16 or Windows-1252.
        sheet: The name of a workbook's sheet.
        skip_lines: Lines to leave out, counted from 1.
    """
    wanted = None
    if arms is not None:
        wanted = [arms] if isinstance(arms, str | int) else list(arms)
    with naming(path):
        options = FileOptions(header, decimal, sep, encoding, sheet, skip_lines)
        cells = open_sheet(path, options, _has_header, wanted or ())
        if cells.body.empty:
            raise Fault("there are no rows of rewards")
        places = _arm_columns(cells) if wanted is None else cells.places_of(wanted)
        names = [_arm_name(cells.names[place]) for place in places]
        columns = read_numbers(cells, places, decimal)
        for place, column in zip(places, columns, strict=True):
            if column.dtype.kind == "f":
                is_label = wanted is None and not np.isfinite(column).any()
                refuse_cells(cells, place, ~np.isfinite(column), f": {PICK}" if is_label else "")
        cells.refuse_cut_short()
        refuse_summary_rows(cells, columns, path.index if isinstance(path, pd.DataFrame) else ())
        if wanted is None and len(columns) > 1:
            _refuse_doubtful_columns(names, np.array([column[:SAMPLE] for column in columns], float))
        cells.report_unused(places, "not arms")
        return Table(_stacked(columns), resample, names)


def _stacked(columns: list[np.ndarray]) -> np.ndarray:
    """Clicks are stacked as bytes, which are several times as quick to turn into rows."""
    small = all(column.dtype.kind == "i" and 0 <= np.bitwise_or.reduce(column) < 256 for column in columns)
    return np.array(columns, np.uint8 if small else None).T


def _arm_name(name: Hashable) -> Hashable:
    return name.removeprefix("# ") if isinstance(name, str) else name


def _has_header(layout: TextLayout) -> bool:
    cells = layout.first.cells
    filled = [cell for cell in cells if cell]
    numbers = [cell for cell in filled if is_number(cell)]
    only_words = len(numbers) < len(filled) and all(cell.casefold() in WORDS for cell in numbers)  # "No"
    if not numbers or only_words or any(STEP.fullmatch(key_of(cell)) for cell in cells):
        return True
    counting = [[str(number) for number in range(start, start + len(filled))] for start in (0, 1)]
    if not cells[0] and filled in counting and len(filled) > 1:
        return True  # as pandas and R write unnamed columns
    # Names are never repeated, and are not spelt as 0.25 or 1.0e+00. Under a title, though, such a row may
    # follow a damaged header.
    below = [cell.casefold() for row in layout.rest for cell in row.cells]
    among_words = any(cell.casefold() in WORDS for cell in numbers) and any(cell in WORDS for cell in below)
    repeats = len(set(numbers)) < len(numbers) or among_words
    scientific = all(re.fullmatch(r"-?\d\.\d+e[-+]\d+", cell) for cell in filled)
    like_a_year = re.fullmatch(r"(19|20)\d\d", cells[0]) and not any(map(is_plain_integer, below))
    lone = len(cells) == 1 and cells[0] != "0" and not like_a_year and cells[0].casefold() not in WORDS
    if (repeats or scientific or lone) and not layout.titles:
        return False
    problem = "this row could name the arms or hold rewards: pass header=True or False (--header)"
    raise Fault(problem, layout.first.line)


def _arm_columns(cells: Sheet) -> list[int]:
    filled = cells.body.head(SAMPLE).notna().any().tolist()
    first = filled.index(True) if any(filled) else 0  # empty columns may lie to the left of a table
    places = []
    for place, name in enumerate(cells.names):
        if name == "" and place > first and cells.body[place].notna().any():
            raise Fault(f"column {place + 1} has no name: give it one, or {PICK}")
        if name != "" and not (STEP.fullmatch(key_of(name)) and _marks_steps(cells, place)):
            places.append(place)
    if not places:
        raise Fault(f"every column looks like a label: {PICK}")
    return places


def _marks_steps(cells: Sheet, place: int) -> bool:
    """Whether a column that is called `round` or the like holds text, dates, or numbers in order."""
    column = cells.body[place].head(SAMPLE).dropna()
    if column.dtype.kind not in "fiub":
        return not all(is_number(str(cell)) for cell in column.unique())
    in_order = column.is_monotonic_increasing or column.is_monotonic_decreasing
    return in_order and (column.is_unique or column.nunique() > 2)


def _refuse_doubtful_columns(names: list[Hashable], columns: np.ndarray) -> None:
    sizes = abs(columns).max(axis=1)
    usual_size = np.sort(sizes)[(len(sizes) - 1) // 2]
    totals = columns.sum(axis=0)
    for name, column, size in zip(names, columns, sizes, strict=True):
        key = key_of(name)
        # Clicks equal the sum of the other columns by chance, unless there are enough of them.
        telling = (
            len(names) > 2
            and np.count_nonzero(column) >= (3 if size > 1 else 5)
            and (size > 1 or len(column) >= 10)
        )
        is_average = (AVERAGE.fullmatch(key) or SUM.fullmatch(key)) and np.allclose(
            len(names) * column, totals, rtol=0.01
        )
        if LOG_COLUMN.fullmatch(key):
            raise Fault(
                f"with the columns {checks.brief(names, 120)}, this looks like a log or counts, and not a"
                f" column for each arm: use read_log (--arm, --reward) or read_counts, or {PICK}"
            )
        if _counts_up(column):
            raise Fault(f"column {name!r} counts upward, like a label: {PICK}")
        if (size > 1 and (STEP.fullmatch(key) or LABEL.fullmatch(key))) or _is_outsized(column, usual_size):
            raise Fault(f"column {name!r} looks like an identifier or a time, and not like rewards: {PICK}")
        if TOTAL.fullmatch(key) or is_average or (telling and np.allclose(2 * column, totals, atol=0)):
            raise Fault(f"column {name!r} looks like a summary of the others: {PICK}")


def _counts_up(column: np.ndarray) -> bool:
    """Even steps, or a rise for longer than chance would have it, perhaps in cycles."""
    changes = np.diff(column)
    if len(column) < 3:
        return False
    is_even = (changes == 1).all() or (
        len(column) > 3 and changes[0] > 0 and np.allclose(changes, changes[0], atol=0)
    )
    rises = np.count_nonzero(changes > 0)
    falls = np.count_nonzero(changes < 0)
    return bool(is_even or (rises >= LONG_RISE and rises >= RISES_TO_A_FALL * falls))


def _is_outsized(column: np.ndarray, usual_size: float) -> bool:
    """Whole numbers far above the other columns: hours beside clicks, or identifiers beside anything."""
    if len(column) < 3 or (column % 1).any():
        return False
    middle = np.median(column)
    beside_rates = usual_size <= 1 and middle >= 3 and len(np.unique(column)) >= 3
    return bool(beside_rates or middle > OUTSIZED * max(usual_size, 1))
