"""Opening any source as a sheet."""

from collections.abc import Callable, Collection, Hashable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import checks
from . import files
from .layout import SEPARATORS, SPACES, TextLayout, find_layout
from .messages import Source, left_out
from .sheets import Sheet, TextSheet

SEPARATOR_NAMES = {"\\t": "\t", "tab": "\t", "\\s+": SPACES, "space": SPACES}


class FileOptions(NamedTuple):
    """What every reader takes, to settle doubts about a file."""

    header: bool | None
    decimal: str | None
    sep: str | None
    encoding: str | None
    sheet: str | None
    skip_lines: Iterable[int]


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
        return _from_frame(source, options, [*wanted, *labels])
    path = Path(source).expanduser()
    separators = _separators(options)
    if path.suffix.lower() in files.PARQUET:
        return _from_frame(files.parquet_frame(path), options, [*wanted, *labels])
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
    layout = find_layout(data, separators, names, header, options.decimal)
    if header is None:
        header = bool(names) or has_header(layout)
    return TextSheet(data, layout, header, options.decimal, labels)


def _separators(options: FileOptions) -> list[str]:
    if options.sep is None:
        return list(SEPARATORS)
    separator = SEPARATOR_NAMES.get(options.sep, options.sep)
    if (
        not isinstance(separator, str)
        or len(separator) != 1
        or separator in '"\r\n'
        or not separator.isascii()
    ):
        raise ValueError(f"sep must be one character, such as ';', or 'tab', not {checks.brief(options.sep)}")
    return [separator]


def _lines_to_skip(given: Iterable[int], lines: int) -> list[int]:
    listed = [given] if isinstance(given, int | np.integer) else given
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
    asked_for = [column for column in wanted if isinstance(column, str)]
    if any(name in asked_for and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    body = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(1, len(frame) + 1))
    return Sheet(list(frame.columns), body.drop(_lines_to_skip(options.skip_lines, len(frame))))
