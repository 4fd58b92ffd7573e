"""Named columns of cells, and parsing delimited text into them."""

import io
import warnings
from collections.abc import Collection, Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from .. import checks
from .layout import SPACES, Row, TextLayout, key_of, rows_of
from .messages import REMOVE, Fault, left_out
from .spelling import is_plain_integer, spelling_of


class Sheet:
    """`body` has a row for each line that holds anything, indexed by line. Its columns count from 0."""

    is_text = False
    first_position = 0  # the place of the column that users count as 0
    cut_short: Collection[int] = ()  # lines with fewer cells than they should have
    separator: str | None = None
    mark = "."  # the decimal mark with which columns of floats were parsed

    def __init__(self, names: list[Hashable], body: pd.DataFrame) -> None:
        self.names = names
        self.body = body

    def cells(self, places: list[int], rows: int | None = None) -> pd.DataFrame:
        """These columns as they were written, in all rows or in the first so many."""
        return self.body[places].iloc[:rows]

    def places_of(self, wanted: Iterable[Hashable]) -> list[int]:
        """Of columns given by name, by position, or by name in another letter case."""
        places: list[int] = []
        for column in wanted:
            if not isinstance(column, Hashable):
                raise TypeError(
                    f"a column is given by its name or position, not as a {type(column).__name__}"
                )
            exact = [place for place, name in enumerate(self.names) if name == column]
            by_position = [self.first_position + int(str(column))] if str(column).isdecimal() else []
            found = exact or [place for place in by_position if place < len(self.names)]
            found = found or [
                place for place, name in enumerate(self.names) if key_of(name) == key_of(column)
            ]
            if len(found) != 1:
                problem = "several columns are" if found else "no column is"
                raise Fault(
                    f"{problem} called {checks.brief(column)}; there are {checks.brief(self.names, 300)}"
                )
            if found[0] in places:
                raise Fault(f"column {checks.brief(column)} is given twice")
            places += found
        return places

    def refuse_cut_short(self, kept: np.ndarray | slice = slice(None)) -> None:
        """Among the rows that are `kept`."""
        if not self.cut_short:
            return
        lines = self.body.index[kept].intersection(list(self.cut_short))
        if len(lines):
            raise Fault(f"this row is cut short: mend it, or {REMOVE}", lines[0])

    def report_unused(self, used: Collection[int], reason: str) -> None:
        unused = sorted(set(range(len(self.names))).difference(used))
        left_out(
            "column", [self.names[place] if self.names[place] != "" else place for place in unused], reason
        )


class TextSheet(Sheet):
    is_text = True

    def __init__(
        self, data: bytes, layout: TextLayout, header: bool, decimal: str | None, labels: Collection[Hashable]
    ) -> None:
        """The columns called `labels` are kept as text, unless they are plain integers."""
        first = layout.first
        rows = [layout.first, *layout.rest]
        self.data = data
        self.separator: str = layout.separator
        self.mark = decimal or _likely_mark(layout)
        self.first_position = 1 if layout.has_row_names else 0
        self.skipped = first.end if header else first.line - 1
        self.length = max(row.length for row in rows)
        self.names = list(first.cells if header else range(max(len(row.cells) for row in rows)))
        places = self.places_of(labels)
        labelled = layout.rest if header else rows
        numbered = [place for place in places if all(is_plain_integer(row.cell(place)) for row in labelled)]
        try:
            frame = self._parse({place: "category" for place in places if place not in numbered})
            if not all(_kept_its_spelling(frame[place]) for place in places):
                frame = self._parse(dict.fromkeys(places, object))
        except pd.errors.ParserError:
            raise self._unparsed() from None
        self.lines = self._lines(len(frame))
        frame.index = self.lines
        overlong = frame.iloc[:, len(self.names) :].notna().any(axis=1)
        if overlong.any():
            raise self._overlong(frame.index[int(overlong.argmax())])
        if all(column.hasnans for _, column in frame.items()):
            frame = frame.dropna(how="all")
        self.body = frame.iloc[:, : len(self.names)]
        self.cut_short = self._lines_cut_short(rows)
        left_out("line", [row.line for row in layout.titles], "above the table")

    def cells(self, places: list[int], rows: int | None = None) -> pd.DataFrame:
        frame = self._parse(dict.fromkeys(places, object), rows)[places]
        frame.index = self.lines[: len(frame)]
        return frame if rows or len(frame) == len(self.body) else frame.loc[self.body.index]

    def _parse(self, kinds: dict[int, Any], rows: int | None = None) -> pd.DataFrame:
        stream = io.BytesIO(self.data)
        for _ in range(self.skipped):
            stream.readline()
        # pandas is half as fast when it skips spaces, so it does only if some cell starts with one.
        starts = (f"{self.separator} ".encode(), b"\n ")
        padded = self.data.find(b" ", stream.tell()) >= 0 and any(start in self.data for start in starts)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # such a column is read again, as text
            warnings.simplefilter("ignore", pd.errors.ParserWarning)
            return pd.read_csv(
                stream,
                sep=r"\s+" if self.separator == SPACES else self.separator,
                names=range(self.length),
                nrows=rows,
                dtype=kinds,
                decimal=self.mark,
                keep_default_na=False,
                na_values=[""],
                skip_blank_lines=False,
                skipinitialspace=padded,
            )

    def _lines(self, rows: int) -> pd.Index:
        cells_span_lines = b'"' in self.data and self.data.count(b"\n", 0, -1) >= self.skipped + rows
        if cells_span_lines:
            return pd.Index(
                [row.line for row in rows_of(self.data, self.separator) if row.line > self.skipped]
            )
        return pd.RangeIndex(self.skipped + 1, self.skipped + 1 + rows)

    def _lines_cut_short(self, sample: list[Row]) -> list[int]:
        """People leave off empty cells at the end of a row, so only two cases are taken for damage."""
        if self.body.empty:
            return []
        if self.separator == SPACES:  # where a gap shifts the cells after it
            return self.body.index[self.body.iloc[:, -1].isna()].tolist()
        last_line = self.data[self.data.rfind(b"\n", 0, -1) + 1 :]
        others = [row for row in sample if row.line != self.lines[-1]]
        others_are_whole = len(others) > 1 and all(row.length == self.length for row in others)
        is_short = last_line.count(b'"') % 2 == 0 and next(rows_of(last_line, self.separator)).length < len(
            self.names
        )
        return [self.lines[-1]] if others_are_whole and is_short else []

    def _unparsed(self) -> Fault:
        for row in rows_of(self.data, self.separator):
            if row.line > self.skipped and row.length > self.length:
                return self._overlong(row.line)
        return Fault("a quotation mark is never closed", row.line)

    def _overlong(self, line: int) -> Fault:
        return Fault(f"it has more cells than the {len(self.names)} columns", line)


def _kept_its_spelling(labels: pd.Series) -> bool:
    """Even in categories, pandas reads 1.10 as 1.1 and TRUE as True."""
    if isinstance(labels.dtype, pd.CategoricalDtype):
        return all(isinstance(label, str) for label in labels.cat.categories.tolist())
    return labels.dtype.kind == "i"


def _likely_mark(layout: TextLayout) -> str:
    """Only speed depends on it: pandas parses numbers with this mark, and leaves the others as text."""
    marks = {spelling_of(cell).only_mark for row in layout.rest[:20] for cell in row.cells[:20]}
    return "," if "," in marks and "." not in marks and layout.separator != "," else "."
