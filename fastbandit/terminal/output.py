"""Tables as text, for the terminal and for files."""

import io
import json
import logging
import re
import sys
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

import click
import pandas as pd

USUAL_DIGITS = 6

# Where a spreadsheet could see a cell begin with a formula. Some split lines at semicolons or tabs instead
# of commas, and then ignore our quotation marks.
FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])")


def as_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    table = table.rename(columns=_inert)
    for name, column in table.items():
        if column.dtype.kind == "O" and any(_inert(label) is not label for label in column.unique()):
            table[name] = column.map(_inert)
    return table.to_csv(index=False, lineterminator="\n")


def _inert(label: Hashable) -> Hashable:
    if pd.api.types.is_number(label):
        return label
    # Python's CSV writer does not quote a lone carriage return, which then starts a row.
    text = FORMULA.sub(r"\1'", re.sub(r"\r\n?", "\n", str(label)))
    return label if text == str(label) else text


def formatted(table: pd.DataFrame, style: str) -> str:
    if style == "csv":
        return as_csv(table).removesuffix("\n")
    if style == "json":  # pandas would round to 15 digits
        return json.dumps(table.astype(object).where(table.notna(), None).to_dict("records"), indent=2)
    digits = table.attrs.get("digits", USUAL_DIGITS)
    return table.to_string(index=False, float_format=lambda value: f"{value:.{digits}g}")


def print_table(table: pd.DataFrame, style: str) -> None:
    """CSV is always UTF-8. For a person to read, a letter that the terminal lacks is escaped."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = "utf-8" if style == "csv" else sys.stdout.encoding
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    click.echo(formatted(table, style))


def print_notes(*notes: str) -> None:
    """On standard error, so that the table stays bare."""
    for note in filter(None, notes):
        click.echo(note, err=True)


@contextmanager
def telling_what_is_left_out() -> Iterator[None]:
    """Print what readers left out of their files, at the end. An error stays the only line."""
    logger = logging.getLogger("fastbandit")
    notes = io.StringIO()
    level = logger.level
    handler = logging.StreamHandler(notes)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
    click.echo(notes.getvalue(), nl=False, err=True)
