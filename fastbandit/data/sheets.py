"""Named columns of cells, from a file of any kind or from a DataFrame."""

import io
import warnings
from collections.abc import Callable, Collection, Hashable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from .. import checks
from . import files
from .layout import SEPARATORS, SPACES, TextLayout, find_layout, key_of, rows_of
from .messages import Fault, Source, left_out
from .spelling import is_plain_integer, spelling_of

SEPARATOR_NAMES = {"\\t": "\t", "tab": "\t", "\\s+": SPACES, "space": SPACES}


class FileOptions(NamedTuple):
    """What every reader takes, to settle doubts about a file."""

    header: bool | None
    decimal: str | None
    sep: str | None
    encoding: str | None
    sheet: str | None
    skip_lines: Iterable[int]


class Sheet:
    """`body` has a row for each line that holds anything, indexed by line. Its columns count from 0."""

    is_text = False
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
            exact = [place for place, name in enumerate(self.names) if name == column]
            by_position = [int(str(column))] if str(column).isdecimal() else []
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
        self.separator = self._separator = layout.separator
        self.mark = decimal or _likely_mark(layout)
        self.skipped = first.end if header else first.line - 1
        self.length = max(row.length for row in rows)
        self.names = list(first.cells if header else range(max(len(row.cells) for row in rows)))
        places = self.places_of(labels)
        numbered = [
            place for place in places if all(is_plain_integer(row.cell(place)) for row in layout.rest)
        ]
        try:
            frame = self._parse({place: "category" for place in places if place not in numbered})
            if any(frame[place].dtype.kind != "i" for place in numbered):
                frame = self._parse(dict.fromkeys(places, "category"))
        except pd.errors.ParserError:
            raise self._unparsed() from None
        self.lines = frame.index = self._lines(len(frame))
        overlong = frame.iloc[:, len(self.names) :].notna().any(axis=1)
        if overlong.any():
            raise self._overlong(frame.index[int(overlong.argmax())])
        if all(column.hasnans for _, column in frame.items()):
            frame = frame.dropna(how="all")
        self.body = frame.iloc[:, : len(self.names)]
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
                [row.line for row in rows_of(self.data, self._separator) if row.line > self.skipped]
            )
        return pd.RangeIndex(self.skipped + 1, self.skipped + 1 + rows)

    def _unparsed(self) -> Fault:
        for row in rows_of(self.data, self._separator):
            if row.line > self.skipped and row.length > self.length:
                return self._overlong(row.line)
        return Fault("a quotation mark is never closed", row.line)

    def _overlong(self, line: int) -> Fault:
        return Fault(f"it has more cells than the {len(self.names)} columns", line)


def open_sheet(
    source: Source,
    options: FileOptions,
    has_header: Callable[[TextLayout], bool],
    wanted: Collection[Hashable] = (),
    labels: Collection[Hashable] = (),
) -> Sheet:
    """`has_header` judges the first row, unless the user has. `wanted` columns help to find a header."""
    if options.decimal is not None:
        checks.choice("decimal", options.decimal, ".", ",")
    header = None if options.header is None else checks.flag("header", options.header)
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, options, wanted)
    path = Path(source).expanduser()
    separators = _separators(options)
    if path.suffix.lower() in files.PARQUET:
        return _from_frame(files.parquet_frame(path), options, wanted)
    if path.suffix.lower() in files.WORKBOOKS:
        text = files.workbook_text(path, options.sheet, options.decimal or ".")
        separators = ["\t"]
    else:
        text = files.text_of(path, options.encoding)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = _without(text, options.skip_lines)
    data = (text.rstrip("\n") if text.endswith("\n\n") else text).encode()
    names = [column for column in wanted if isinstance(column, str) and not column.isdecimal()]
    layout = find_layout(data, separators, names, header)
    if header is None:
        header = bool(names) or has_header(layout)
    return TextSheet(data, layout, header, options.decimal, labels)


def _separators(options: FileOptions) -> list[str]:
    if options.sep is None:
        return [separator for separator in SEPARATORS if separator != options.decimal]
    separator = SEPARATOR_NAMES.get(options.sep, options.sep)
    if (
        not isinstance(separator, str)
        or len(separator) != 1
        or separator in '"\r\n'
        or not separator.isascii()
    ):
        raise ValueError(f"sep must be one character, such as ';', or 'tab', not {checks.brief(options.sep)}")
    return [separator]


def _likely_mark(layout: TextLayout) -> str:
    """Only speed depends on it: pandas parses numbers with this mark, and leaves the others as text."""
    marks = {spelling_of(cell).only_mark for row in layout.rest[:20] for cell in row.cells[:20]}
    return "," if "," in marks and "." not in marks and layout.separator != "," else "."


def _lines_to_skip(given: Iterable[int], lines: int) -> list[int]:
    listed = [given] if isinstance(given, int) else given
    skipped = [checks.whole("a line to skip", line, 1, lines) for line in listed]
    left_out("line", skipped, "as asked")
    return skipped


def _without(text: str, skip_lines: Iterable[int]) -> str:
    """Skipped lines are emptied, so that the others keep their numbers."""
    if isinstance(skip_lines, tuple | list) and not skip_lines:
        return text
    lines = text.split("\n")
    for line in _lines_to_skip(skip_lines, len(lines)):
        lines[line - 1] = ""
    return "\n".join(lines)


def _from_frame(frame: pd.DataFrame, options: FileOptions, wanted: Collection[Hashable]) -> Sheet:
    """Its rows count from 1, as lines do. Its index counts as a column if it is asked for by name."""
    if any(name in wanted and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    body = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(1, len(frame) + 1))
    return Sheet(list(frame.columns), body.drop(_lines_to_skip(options.skip_lines, len(frame))))
