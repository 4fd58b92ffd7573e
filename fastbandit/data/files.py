"""From a file to its text or its DataFrame. Libraries do the decoding, unpacking and parsing."""

import csv
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from pandas.io.common import get_handle

from .. import checks
from .messages import Fault, left_out
from .spelling import AMBIGUOUS

LARGEST_FILE = 2**31  # bytes, once unpacked
ENCODINGS = ["utf-8", "windows-1252"]  # tried in turn, unless a byte-order mark names another
WORKBOOKS = {".xlsx": "openpyxl", ".xlsm": "openpyxl", ".xls": "xlrd", ".ods": "odfpy"}  # and what each needs
PARQUET = (".parquet", ".pq")


@contextmanager
def _opening(path: Path, package: str) -> Iterator[None]:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise Fault("the file is over 2 GB")
        yield
    except (Fault, MemoryError):
        raise
    except ImportError:
        raise Fault(f"a {path.suffix} file needs one more package: run `pip install {package}`") from None
    except Exception as error:  # each format's library has errors of its own
        raise Fault(f"cannot read it: {getattr(error, 'strerror', None) or error}") from None


def text_of(path: Path, encoding: str | None = None) -> str:
    """Of a plain or compressed file."""
    from bs4 import UnicodeDammit

    with _opening(path, "zstandard"), get_handle(path, "rb", compression="infer", is_text=False) as opened:
        data = opened.handle.read(path.stat().st_size)
        if more := opened.handle.read(1):  # it was compressed
            data += more + opened.handle.read(LARGEST_FILE - len(data))
        if len(data) > LARGEST_FILE:
            raise Fault("the file is over 2 GB")
        if encoding or not data:
            return data.decode(encoding or "utf-8").removeprefix("\ufeff")
    decoded = UnicodeDammit(data, user_encodings=ENCODINGS)
    text = decoded.unicode_markup
    expected = (decoded.original_encoding or "").startswith(("utf", *ENCODINGS))
    if text is None or "\0" in text or decoded.contains_replacement_characters or not expected:
        raise Fault("this is not text in UTF-8, UTF-16 or Windows-1252: save it as CSV, or pass encoding=")
    return text


def parquet_frame(path: Path) -> pd.DataFrame:
    with _opening(path, "pyarrow"):
        return pd.read_parquet(path)


def workbook_text(path: Path, sheet: str | None, decimal: str) -> str:
    """A sheet as tab-separated text, so that its titles and totals are found as in any other file."""
    with _opening(path, WORKBOOKS[path.suffix.lower()]):
        sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False)
    filled = [name for name, cells in sheets.items() if not cells.empty]
    if not filled:
        return ""
    if sheet not in filled and (sheet is not None or len(filled) > 1):
        raise Fault(f"its sheets are {checks.brief(filled, 300)}: pass sheet= (--sheet) to name one")
    chosen = sheet or filled[0]
    left_out("sheet", [name for name in filled if name != chosen], "not asked for")
    text = io.StringIO()
    rows = sheets[chosen].itertuples(index=False)
    csv.writer(text, "excel-tab").writerows([_spelt(cell, decimal) for cell in row] for row in rows)
    return text.getvalue()


def _spelt(cell: object, decimal: str) -> str:
    if not isinstance(cell, float):
        return str(cell)
    if math.isnan(cell):  # as pandas gives #DIV/0! and the like, while an empty cell is ""
        return "#ERROR"
    text = repr(cell).replace(".", decimal)
    return f"{text}0" if AMBIGUOUS.fullmatch(text) else text  # the workbook knows that 1.234 is not 1234
