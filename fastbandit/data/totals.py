"""Telling rows of totals from arms that happen to be called `Average` or `Total Care`."""

import re
from collections.abc import Hashable

import numpy as np

from .layout import key_of
from .messages import REMOVE, Fault
from .sheets import Sheet

# Labels, as `key_of` spells them.
TOTAL = re.compile(r"(grand |sub-?)?(totals?|totale|totaal|gesamt|summe)( ?:.*| [-–—] .*| \(.*\))?")
MAYBE_TOTAL = re.compile(r"sums?:?|all|overall|totals? .*|.* totals?")  # only the numbers can tell
AVERAGE = re.compile(r"(means?|averages?|avg):?")
NOTHING = re.compile("")

END_ROWS = 50  # the last rows, in which every cell is searched for such a label


def find_totals(
    sheet: Sheet, codes: np.ndarray, names: list[Hashable], numbers: list[np.ndarray], counts: bool
) -> np.ndarray:
    """A mask of the rows that sum up others. Where a row could be either, the file is refused."""
    rows = _Rows(sheet, codes, names, numbers)
    labelled = rows.labelled_as_totals()
    closing = _at_the_ends(labelled, len(codes))
    totals = np.zeros(len(codes), bool)
    totals[list(closing)] = True
    if counts:
        _find_subtotals(rows, labelled, totals)
    for row in sorted(labelled):
        if not totals[row] or (counts and row in closing and rows.is_too_small_for_its_label(row, totals)):
            problem = f"{labelled[row]!r} looks like a total, but does not sum up the rows before it"
            raise Fault(f"{problem}: rename it if it is an arm, or else {REMOVE}", rows.line(row))
    others = np.flatnonzero(~totals) if totals.any() else range(len(codes))
    for end in (others[-1], others[0]) if len(others) > 1 else ():
        totals[end] = _is_unlabelled_total(rows, int(end), totals, counts)
    return totals


class _Rows:
    def __init__(
        self, sheet: Sheet, codes: np.ndarray, names: list[Hashable], numbers: list[np.ndarray]
    ) -> None:
        self.body = sheet.body
        self.codes = codes
        self.texts = [column for _, column in sheet.body.items() if column.dtype.kind == "O"]
        self.keys = list(map(key_of, names))
        self.numbers = numbers

    def line(self, row: int) -> int:
        return self.body.index[row]

    def key(self, row: int) -> str:
        return self.keys[self.codes[row]]

    def with_keys(self, pattern: re.Pattern[str]) -> list[int]:
        matches = np.array([bool(pattern.fullmatch(key)) for key in self.keys])
        return np.flatnonzero(matches[self.codes]).tolist() if matches.any() else []

    def values(self, row: int) -> np.ndarray:
        return np.array([column[row] for column in self.numbers], float)

    def sums(self, rows: np.ndarray | slice) -> np.ndarray:
        chosen = (column[rows] for column in self.numbers)
        return np.array([column.sum(where=np.isfinite(column), dtype=float) for column in chosen])

    def has_values(self, row: int, expected: np.ndarray, rounding: float = 0.0) -> bool:
        values = np.nan_to_num(self.values(row), posinf=-1.0)
        return bool(values.any() and np.allclose(values, expected, rtol=1e-9, atol=rounding))

    def label_elsewhere(self, row: int) -> str | None:
        cells = (cell for column in self.texts if isinstance(cell := column.iloc[row], str))
        return next((cell for cell in cells if TOTAL.fullmatch(key_of(cell))), None)

    def labelled_as_totals(self) -> dict[int, str]:
        """Rows whose arm is called a total, or that have no arm and such a label in another column."""
        labelled = {row: self.key(row) for row in self.with_keys(TOTAL)}
        for row in self.with_keys(NOTHING):
            if label := self.label_elsewhere(row):
                labelled[row] = key_of(label)
            elif row > END_ROWS:  # the file will be refused for it
                break
        return labelled

    def is_too_small_for_its_label(self, row: int, totals: np.ndarray) -> bool:
        """An arm that is simply called Total has fewer trials than the rest. `Total: Search` may too."""
        return (
            self.key(row).isalpha()
            and self.values(row)[-1] < self.sums(~totals)[-1]
            and not self.sums_up(row)
        )

    def sums_up(self, row: int) -> bool:
        """Whether it is the sum of some rows just before it."""
        running = np.array(
            [np.nan_to_num(column[:row][::-1], posinf=0.0).cumsum() for column in self.numbers]
        )
        return bool(
            self.values(row).any() and (np.nan_to_num(self.values(row)) == running.T).all(axis=1).any()
        )


def _at_the_ends(labelled: dict[int, str], rows: int) -> set[int]:
    found = set()
    for end in range(rows), reversed(range(rows)):
        for row in end:
            if row not in labelled:
                break
            found.add(row)
    return found


def _find_subtotals(rows: _Rows, labelled: dict[int, str], totals: np.ndarray) -> None:
    """Mark the rows that sum up those since the last such row, as in a pivot table, or their own arm's."""
    start = 0
    for row in sorted({*labelled, *rows.with_keys(MAYBE_TOTAL)}):
        # An arm called Total Care could merely equal the row before it.
        enough = row in labelled or row - start > 1 or rows.key(row) == f"{rows.key(start)} total"
        totals[row] |= enough and rows.has_values(row, rows.sums(slice(start, row)))
        start = row + 1 if totals[row] else start
    for row in range(max(len(totals) - END_ROWS, 0), len(totals)):
        if not totals[row] and rows.label_elsewhere(row):
            own = (rows.codes[:row] == rows.codes[row]) & ~totals[:row]
            totals[row] = rows.has_values(row, rows.sums(np.flatnonzero(own)))


def _is_unlabelled_total(rows: _Rows, row: int, totals: np.ndarray, counts: bool) -> bool:
    """Judge the first or last row by its numbers, if its arm has no other row."""
    key = rows.key(row)
    if totals[row] or np.count_nonzero((rows.codes == rows.codes[row]) & ~totals) > 1:
        return bool(totals[row])
    others = ~totals
    others[row] = False
    count = np.count_nonzero(others)
    sums = rows.sums(others)
    if rows.has_values(row, sums):
        if not key or (count > 1 and (MAYBE_TOTAL.fullmatch(key) or rows.label_elsewhere(row))):
            return True
        if counts and count > 2:
            raise Fault(f"this row sums up the others, and is not an arm: {REMOVE}", rows.line(row))
    if count > 1 and AVERAGE.fullmatch(key) and rows.has_values(row, sums / count, 0.5 if counts else 0.005):
        raise Fault(
            f"this row averages the others: rename it if it is an arm, or else {REMOVE}", rows.line(row)
        )
    return False
