"""Saying where a file is at fault, and what was left out of it."""

import logging
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import pandas as pd

from .. import checks

LOGGER = logging.getLogger("fastbandit.data")
MOST_LISTED = 12
REMOVE = "remove it, or pass skip_lines= (--skip-line)"

Source = str | os.PathLike[str] | pd.DataFrame


class Fault(ValueError):
    """Something wrong with the data. `naming` adds which data."""

    def __init__(self, problem: str, line: int | None = None) -> None:
        super().__init__(problem)
        self.line = line


@contextmanager
def naming(source: Source) -> Iterator[None]:
    if not isinstance(source, str | os.PathLike | pd.DataFrame):
        raise TypeError(f"the path of a file, or a DataFrame, is needed, not {checks.brief(source)}")
    try:
        yield
    except Fault as fault:
        if isinstance(source, pd.DataFrame):
            place = f"row {fault.line:,} of the DataFrame" if fault.line else "in the DataFrame"
        else:
            place = f"{os.fspath(source)}, line {fault.line:,}" if fault.line else os.fspath(source)
        raise ValueError(f"{place}: {fault}") from None


def left_out(what: str, items: Collection[object], reason: str) -> None:
    """Log that these lines or columns play no part. The command prints it."""
    if len(items):
        shown = [checks.brief(item, 40) for _, item in zip(range(MOST_LISTED), items, strict=False)]
        more = f" and {len(items) - MOST_LISTED:,} more" if len(items) > MOST_LISTED else ""
        plural = "s" if len(items) > 1 else ""
        LOGGER.info("left out %s%s %s%s: %s", what, plural, ", ".join(shown), more, reason)
