"""Columns of cells as numbers, once the decimal mark that they share is settled."""

from collections.abc import Hashable
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import checks
from .messages import Fault
from .sheets import Sheet
from .spelling import OTHER_MARK, Spelling, is_blank, spelling_of

BLANK = np.nan
UNREADABLE = np.inf
LOOKS = (200, 20_000)  # how many cells to search, in turn, for a cell that shows the decimal mark
NAME_THE_MARK = "pass decimal='.' or ',' (--decimal) to name the decimal mark"


class Written(NamedTuple):
    """A column of text. Each distinct cell is read once."""

    name: Hashable
    lines: pd.Index
    codes: np.ndarray  # each row's place among the distinct cells, or −1 if it is empty
    cells: list[str]
    spellings: list[Spelling]

    @classmethod
    def of(cls, name: Hashable, column: pd.Series) -> "Written":
        codes, distinct = pd.factorize(column)
        cells = list(map(str, distinct))
        spellings = [
            Spelling(dict.fromkeys(OTHER_MARK, float(value)))
            if isinstance(value, float | Decimal)
            else spelling_of(cell)
            for value, cell in zip(distinct, cells, strict=True)
        ]
        return cls(name, column.index, codes, cells, spellings)

    def fault(self, code: int, problem: str, remedy: str) -> Fault:
        line = self.lines[(self.codes == code).argmax()]
        return Fault(f"{self.cells[code].strip()} {problem}, in column {self.name!r}: {remedy}", line)

    def values(self, mark: str | None) -> np.ndarray:
        """With no decimal `mark`, any mark groups thousands."""
        values = []
        for code, (cell, spelling) in enumerate(zip(self.cells, self.spellings, strict=True)):
            if not spelling.values:
                values.append(BLANK if is_blank(cell) else UNREADABLE)
            elif mark is None:
                values.append(max(spelling.values.values(), key=abs))
            elif mark in spelling.values:
                values.append(spelling.values[mark])
            else:
                raise self.fault(code, f"does not fit the decimal mark {mark!r}", "use one mark throughout")
        return np.array([*values, BLANK])[self.codes]


def read_numbers(
    sheet: Sheet, places: list[int], decimal: str | None, whole: bool = False
) -> list[np.ndarray]:
    """Each column's numbers, with BLANK and UNREADABLE for its other cells. `whole` ones are counts."""
    kinds = {place: sheet.body[place].dtype.kind for place in places}
    floats = [place for place in places if kinds[place] == "f" and sheet.is_text]
    # pandas has parsed 12.000 as 12, which stands only if some cell shows that the mark is a decimal one.
    mark = decimal or (sheet.mark if floats and _shows_decimal_mark(sheet, floats) else None)
    doubtful = [place for place in places if kinds[place] not in "fiub"] + ([] if mark else floats)
    cells = sheet.cells(doubtful) if doubtful else pd.DataFrame()
    written = {place: Written.of(sheet.names[place], cells[place]) for place in doubtful}
    mark = mark or _decimal_mark(sheet, places, list(written.values()), whole)
    _refuse_mixed_currencies(list(written.values()))
    return [
        written[place].values(mark) if place in written else _parsed(sheet.body[place]) for place in places
    ]


def _parsed(column: pd.Series) -> np.ndarray:
    if isinstance(column.dtype, np.dtype):
        return column.to_numpy()
    return column.to_numpy(float, na_value=BLANK)


def _shows_decimal_mark(sheet: Sheet, places: list[int]) -> bool:
    for count in LOOKS:
        cells = set(sheet.cells(places, count // len(places) + 1).to_numpy().flat)
        if any(isinstance(cell, str) and spelling_of(cell).only_mark == sheet.mark for cell in cells):
            return True
    return False


def _decimal_mark(sheet: Sheet, places: list[int], columns: list[Written], whole: bool) -> str | None:
    spellings = [(column, code, one) for column in columns for code, one in enumerate(column.spellings)]
    shown = next((one.only_mark for _, _, one in spellings if one.only_mark), None)
    ambiguous = [(column, code) for column, code, one in spellings if one.is_ambiguous]
    if shown or whole or not ambiguous:
        return shown
    # Between commas a point is a decimal one, unless the numbers without it suggest otherwise: 980, 1.250.
    bare = any(any(one.values.values()) and not one.is_ambiguous for _, _, one in spellings)
    integers = (sheet.body[place] for place in places if sheet.body[place].dtype.kind == "i")
    bare = bare or any(column.max() > 1 for column in integers)  # a column of clicks suggests nothing
    if sheet.separator == "," and not bare and all("." in column.cells[code] for column, code in ambiguous):
        return "."
    column, code = ambiguous[0]
    raise column.fault(code, "could mean two things", NAME_THE_MARK)


def _refuse_mixed_currencies(columns: list[Written]) -> None:
    first = ""
    for column in columns:
        for code, spelling in enumerate(column.spellings):
            first = first or spelling.currency
            if spelling.currency not in ("", first):
                raise column.fault(code, f"is not in {first.upper()}, as others are", "use one currency")


def refuse_cells(sheet: Sheet, place: int, faulty: np.ndarray, remedy: str = "") -> None:
    """Raise for the first cell of this column that is `faulty`, if any is."""
    if faulty.any():
        row = int(faulty.argmax())
        cell = sheet.body[place].iloc[row]
        found = "nothing" if pd.isna(cell) else checks.brief(cell)
        problem = f"column {sheet.names[place]!r} holds {found}, where a number is needed{remedy}"
        raise Fault(problem, sheet.body.index[row])
