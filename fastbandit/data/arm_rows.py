"""What counts and logs share: rows that each name their arm."""

import unicodedata
from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import checks
from .layout import TextLayout
from .messages import Fault, Source, left_out
from .numbers import read_numbers, refuse_cells
from .opening import FileOptions, open_sheet
from .sheets import Sheet
from .spelling import LETTERS, is_blank, is_number, is_plain_integer
from .totals import find_totals

NO_LABEL = ("", "--")  # Google Ads writes the second


class Labels(NamedTuple):
    codes: np.ndarray  # each row's place among the names
    names: list[Hashable]  # in the order that they first appear, with "" for no label

    def only(self, rows: np.ndarray) -> "Labels":
        codes, kept = pd.factorize(self.codes[rows])
        return Labels(codes, [self.names[code] for code in kept])


class ArmRows(NamedTuple):
    """The rows that count, whose numbers have no gaps."""

    sheet: Sheet
    kept: np.ndarray | slice  # which of the sheet's rows
    arms: Labels
    numbers: list[np.ndarray]
    places: list[int]  # of the columns that were read

    @property
    def lines(self) -> pd.Index:
        return self.sheet.body.index[self.kept]


def read_arm_rows(
    source: Source,
    options: FileOptions,
    arm: Hashable,
    numeric: list[Hashable],
    empty: str,
    counts: bool,
    more_labels: Sequence[Hashable] = (),
) -> ArmRows:
    """`numeric` are the columns of numbers, which are `counts` or rewards."""
    checks.choice("empty", empty, "refuse", "zero", "skip")
    has_header = partial(_has_header, arm, numeric)
    sheet = open_sheet(source, options, has_header, [arm, *numeric], labels=[arm, *more_labels])
    places = sheet.places_of([arm, *numeric])
    if sheet.body.empty:
        raise Fault("there are no rows")
    arms = labels_in(sheet, places[0])
    numbers = read_numbers(sheet, places[1:], options.decimal, whole=counts)
    kept = ~find_totals(sheet, arms.codes, arms.names, numbers, counts)
    left_out("line", sheet.body.index[~kept], "totals")
    if "" in arms.names:
        unlabelled = kept & (arms.codes == arms.names.index(""))
        if unlabelled.any():
            problem = f"column {sheet.names[places[0]]!r} holds nothing, where an arm is needed"
            raise Fault(problem, sheet.body.index[unlabelled.argmax()])
    kept &= ~_skipped_blanks(sheet, places[1:], numbers, arms, kept, empty)
    sheet.refuse_cut_short(kept)
    if not kept.any():
        raise Fault("no rows are left")
    rows = slice(None) if kept.all() else kept
    arms = arms if kept.all() else arms.only(kept)
    if sheet.is_text:
        refuse_near_twins(arms, sheet.body.index[rows])
    numbers = [np.nan_to_num(column[rows]) if empty == "zero" else column[rows] for column in numbers]
    return ArmRows(sheet, rows, numbered(arms) if sheet.is_text else arms, numbers, places)


def _has_header(arm: Hashable, numeric: list[Hashable], layout: TextLayout) -> bool:
    """For columns that are given by position."""
    first = layout.first
    places = [int(str(column)) for column in numeric if str(column).isdecimal()]
    label = first.cell(int(str(arm))) if str(arm).isdecimal() else ""
    below = {row.cell(int(str(arm))) for row in layout.rest} if label else set()
    if label in below:
        return False
    if not all(_could_be_a_value(layout, place) for place in places):
        return True
    if label and first.cells == [str(place) for place in range(max(len(first.cells), 2))]:
        problem = "this row could number the columns or hold data: pass header=True or False (--header)"
        if len(first.cells) > 2 or not all(map(is_number, below)):
            raise Fault(problem, first.line)
    return False


def _could_be_a_value(layout: TextLayout, place: int) -> bool:
    """The first row's cell. A lone `t` or `y` names a column, unless such letters are its values."""
    cell = layout.first.cell(place)
    among_letters = any(row.cell(place).casefold() in LETTERS for row in layout.rest)
    return is_number(cell) or is_blank(cell) or (among_letters and cell.casefold() in LETTERS)


def labels_in(sheet: Sheet, place: int) -> Labels:
    """Labels that look alike are one, however their spaces and accents are encoded."""
    codes, distinct = pd.factorize(sheet.body[place], use_na_sentinel=False)
    found: dict[Hashable, tuple[int, Hashable]] = {}  # each one's number, and its first spelling
    numbers = []
    for label in distinct.tolist():
        seen = label
        if isinstance(label, str):
            label = "" if label.strip() in NO_LABEL else label.strip()
            seen = unicodedata.normalize("NFC", label).replace("\xa0", " ")
        elif pd.api.types.is_scalar(label) and pd.isna(label):
            label = ""
            seen = ""
        numbers.append(found.setdefault(seen, (len(found), label))[0])
    merged = codes if len(found) == len(numbers) else np.array(numbers)[codes]
    return Labels(merged, [label for _, label in found.values()])


def refuse_near_twins(arms: Labels, lines: pd.Index) -> None:
    """`Control` and `control` may be one arm typed in two ways, or a test of capitals."""
    first: dict[str, Hashable] = {}
    for code, name in enumerate(arms.names):
        twin = first.setdefault(unicodedata.normalize("NFKC", str(name)).casefold(), name)
        if twin != name:
            problem = f"the arms {checks.brief(twin)} and {checks.brief(name)} differ only in letter case"
            remedy = "spell them alike or, if they are two, rename one or pass a DataFrame"
            raise Fault(f"{problem}: {remedy}", lines[int((arms.codes == code).argmax())])


def numbered(arms: Labels) -> Labels:
    """Names that are all whole numbers become integers."""
    texts = list(map(str, arms.names))
    if all(map(is_plain_integer, texts)):
        return arms._replace(names=list(map(int, texts)))
    return arms._replace(names=list(texts))


def _skipped_blanks(
    sheet: Sheet, places: list[int], numbers: list[np.ndarray], arms: Labels, kept: np.ndarray, empty: str
) -> np.ndarray:
    """The rows that `empty` skips, having refused cells that it does not cover."""
    any_blank = np.zeros_like(kept)
    all_blank = kept.copy()
    for place, column in zip(places, numbers, strict=True):
        if np.isfinite(column).all():
            all_blank[:] = False
            continue
        refuse_cells(sheet, place, kept & np.isinf(column))
        blank = kept & np.isnan(column)
        if empty == "refuse":
            refuse_cells(sheet, place, blank, ": pass empty='zero' or empty='skip' (--empty), or mend it")
        any_blank |= blank
        all_blank &= blank
    if empty == "skip":
        left_out("line", sheet.body.index[any_blank], "empty cells")
        return any_blank
    # A remark under the table would otherwise become an arm that never pays.
    last = len(kept) - 1 - int(kept[::-1].argmax())
    if all_blank[last] and np.count_nonzero(arms.codes == arms.codes[last]) == 1:
        problem = f"{checks.brief(arms.names[arms.codes[last]])} has no numbers, and may be no arm"
        raise Fault(f"{problem}: write its zeros, or pass skip_lines= (--skip-line)", sheet.body.index[last])
    return np.zeros_like(kept)
