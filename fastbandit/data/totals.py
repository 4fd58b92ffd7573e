"""Telling rows of totals from arms that happen to be called `Average` or `Total Care`."""

import itertools
import re
from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from .layout import key_of
from .messages import REMOVE, Fault
from .sheets import Sheet

# Labels, as `key_of` spells them.
TOTAL = re.compile(
    r"((grand |sub-?)?totals?|total g[eé]n[eé]ral|totale( complessivo)?|(eind)?totaal|totalsumma"
    r"|(ins)?gesamt(ergebnis)?|summe|somme|results from \d+ .*)( ?:.*| [-–—] .*| \(.*\))?"
)
# Only the numbers can tell whether these are totals.
SUM = re.compile(r"sums?:?|all|overall|null")
SUBTOTAL = re.compile(r"totals? .*|.* (totals?|ergebnis)")
AVERAGE = re.compile(r"(means?|averages?|avg):?")
NOTHING = re.compile("")
CENT = 0.005  # by which a total of rewards may be rounded

END_ROWS = 50  # at an end of the file, in which every cell is searched for such a label
FOOTER_ROWS = 5  # the last of a table, of which any may be a sum with no label


def find_totals(
    sheet: Sheet, codes: np.ndarray, names: list[Hashable], numbers: list[np.ndarray], counts: bool
) -> np.ndarray:
    """A mask of the rows that sum up others. Where a row could be either, the file is refused."""
    rows = _Rows(sheet, codes, names, numbers)
    labelled = rows.labelled_as_totals()
    at_an_end = _at_the_ends(labelled, len(codes))
    totals = np.zeros(len(codes), bool)
    if counts:
        _mark_subtotals(rows, labelled, totals)
    proven = totals.copy()
    totals[list(at_an_end)] = True
    for row, label in sorted(labelled.items()):
        # `Total: Search` may cover anything.
        is_plausible = row in at_an_end and (":" in label or rows.could_cover(row, ~totals, counts))
        if not proven[row] and not is_plausible:
            problem = f"{label!r} looks like a total, but does not sum up the rows before it"
            raise Fault(f"{problem}: rename it if it is an arm, or else {REMOVE}", rows.line(row))
    others = np.flatnonzero(~totals) if totals.any() else range(len(codes))
    if len(others) > 1:
        for end in others[-1], others[0]:
            totals[end] = _is_unlabelled_total(rows, int(end), totals, counts)
    return totals


class _Rows:
    def __init__(
        self, sheet: Sheet, codes: np.ndarray, names: list[Hashable], numbers: list[np.ndarray]
    ) -> None:
        self.lines = sheet.body.index
        self.codes = codes
        self.texts = [column for _, column in sheet.body.items() if column.dtype.kind == "O"]
        self.keys = list(map(key_of, names))
        self.numbers = numbers

    def line(self, row: int) -> int:
        return self.lines[row]

    def key(self, row: int) -> str:
        return self.keys[self.codes[row]]

    def with_keys(self, pattern: re.Pattern[str]) -> list[int]:
        matches = np.array([bool(pattern.fullmatch(key)) for key in self.keys])
        return np.flatnonzero(matches[self.codes]).tolist() if matches.any() else []

    @cached_property
    def table(self) -> np.ndarray:
        """The numbers, with 0 for a cell that has none."""
        return np.nan_to_num(np.array(self.numbers, float), posinf=0, neginf=0).T

    def are(self, row: int, expected: np.ndarray, rounding: float = 0.0) -> bool:
        """Whether a row's numbers are these, and not just zeros."""
        return bool(
            self.table[row].any()
            and (abs(self.table[row] - expected) <= rounding + 1e-9 * abs(expected)).all()
        )

    def label_elsewhere(self, row: int, *patterns: re.Pattern[str]) -> str | None:
        keys = (key_of(cell) for column in self.texts if isinstance(cell := column.iloc[row], str))
        return next((key for key in keys if any(pattern.fullmatch(key) for pattern in patterns)), None)

    def labelled_as_totals(self) -> dict[int, str]:
        """Rows whose arm is called a total, or that have no arm and such a label in another column."""
        labelled = {row: self.key(row) for row in self.with_keys(TOTAL)}
        for row in self.with_keys(NOTHING):
            if label := self.label_elsewhere(row, TOTAL, SUBTOTAL):
                labelled[row] = label
            elif row > END_ROWS:  # the file will be refused for it
                break
        return labelled

    def could_cover(self, row: int, others: np.ndarray, counts: bool) -> bool:
        """A total of counts may include rows that the file lacks. One of rewards stands out from them."""
        sums = self.table[others].sum(axis=0)
        if counts:
            return bool(self.table[row, -1] >= sums[-1])
        is_outside = not self.numbers[0][row] <= self.table[others].max(initial=-np.inf)
        return is_outside or self.are(row, sums, CENT) or self.are(row, sums / max(others.sum(), 1), CENT)


def _at_the_ends(labelled: dict[int, str], rows: int) -> set[int]:
    found = set()
    for from_an_end in range(rows), reversed(range(rows)):
        found |= set(itertools.takewhile(lambda row: row in labelled, from_an_end))
    return found


def _mark_subtotals(rows: _Rows, labelled: dict[int, str], totals: np.ndarray) -> None:
    """Those that sum up the rows since the last one, as in a pivot table, or their own arm's rows."""
    start = 0
    if candidates := sorted({*labelled, *rows.with_keys(SUM), *rows.with_keys(SUBTOTAL)}):
        before = rows.table.cumsum(axis=0) - rows.table
    for row in candidates:
        # An arm called Total Care could merely equal the row before it.
        is_telling = row in labelled or row - start > 1 or rows.key(row).startswith(f"{rows.key(start)} ")
        if is_telling and rows.are(row, before[row] - before[start]):
            totals[row] = True
            start = row + 1
    for row in range(max(len(totals) - END_ROWS, 0), len(totals)):
        if not totals[row] and rows.label_elsewhere(row, TOTAL):
            own = (rows.codes[:row] == rows.codes[row]) & ~totals[:row]
            totals[row] = rows.are(row, rows.table[:row][own].sum(axis=0))


def _is_unlabelled_total(rows: _Rows, row: int, totals: np.ndarray, counts: bool) -> bool:
    """Judge the first or last row by its numbers, if its arm has no other row."""
    if np.count_nonzero((rows.codes == rows.codes[row]) & ~totals) > 1:
        return False
    key = rows.key(row)
    others = ~totals
    others[row] = False
    count = np.count_nonzero(others)
    sums = rows.table[others].sum(axis=0)
    is_named_so = bool(SUM.fullmatch(key) or SUBTOTAL.fullmatch(key) or rows.label_elsewhere(row, TOTAL))
    if rows.are(row, sums) and (not key or (count > 1 and is_named_so)):
        return True
    is_telling = count > 1 if counts else np.count_nonzero(rows.table[others]) > 2
    # Beside subtotals that were taken for arms, a total is half of the rest.
    if is_telling and (rows.are(row, sums) or (is_named_so and counts and rows.are(row, sums / 2))):
        raise Fault(f"this row sums up the others, and is not an arm: {REMOVE}", rows.line(row))
    if count > 1 and AVERAGE.fullmatch(key) and rows.are(row, sums / count, 0.5 if counts else CENT):
        raise Fault(
            f"this row averages the others: rename it if it is an arm, or else {REMOVE}", rows.line(row)
        )
    return False


def refuse_summary_rows(
    sheet: Sheet, columns: list[np.ndarray], index: Sequence[Hashable] | pd.Index
) -> None:
    """In a table. `index` holds the labels of a DataFrame's rows."""
    rows = len(sheet.body)
    problem = f"this row sums up the others, and is not a step: {REMOVE}"
    texts = [column for _, column in sheet.body.items() if column.dtype.kind == "O"]
    totals = np.array([column.sum() for column in columns], float)
    for row in sorted({0, *range(max(rows - END_ROWS, 0), rows)}):
        line = sheet.body.index[row]
        labels = [column.iloc[row] for column in texts] + list(index[line - 1 : line])
        keys = [key_of(label) for label in labels if isinstance(label, str)]
        if any(pattern.fullmatch(key) for key in keys for pattern in (TOTAL, SUM, AVERAGE)):
            raise Fault(problem, line)
        if (row == 0 or row >= rows - FOOTER_ROWS) and _sums_up(columns, totals, row):
            raise Fault(problem, line)


def _sums_up(columns: list[np.ndarray], totals: np.ndarray, row: int) -> bool:
    """Whether the first row is the sum or mean of the rest, or a later one that of those before it."""
    values = np.array([column[row] for column in columns], float)
    covered = slice(row) if row else slice(1, None)
    count = row or len(columns[0]) - 1
    sums = totals - ([column[row:].sum() for column in columns] if row else values)
    is_sum = count > 2 and np.allclose(values, sums, atol=0)
    is_mean = count >= 10 and np.allclose(values * count, sums, atol=0)
    if not is_sum and not is_mean:
        return False
    others = np.array([column[covered] for column in columns])
    return not np.isin(values, others).all() and bool((others != others[:, :1]).any())
