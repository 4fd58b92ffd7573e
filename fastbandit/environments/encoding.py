"""From a table's columns to contexts."""

import numbers

import numpy as np
import pandas as pd

from .. import checks
from .contextual import MOST_FEATURES
from .table import MOST_CELLS

NUMERIC = "biuf"  # the kinds of dtype
MEND = "mend those rows and make it numbers, or call .astype('category') on it"
COPIES = 3  # of the contexts, while a study is being set up


def as_frame(features: object) -> pd.DataFrame:
    checks.whole("the number of cells", checks.count_numbers(features), 0, MOST_CELLS)
    try:
        frame = pd.DataFrame(features).infer_objects()  # type: ignore[call-overload]
    except (ValueError, TypeError) as error:
        raise ValueError(f"features must be a table, with a row for each example: {error}") from None
    if frame.empty:
        raise ValueError("features must have at least one row and one column")
    return frame


def refuse_missing(described: str, column: pd.Series) -> None:
    if column.hasnans:
        row = column.index[int(column.isna().argmax())]
        raise ValueError(f"{described} has no value in row {checks.brief(row)}: fill it in, or drop the row")


def encoded(frame: pd.DataFrame, scale: bool) -> np.ndarray:
    """A column of text becomes a 0/1 column for each of its values, in sorted order."""
    columns = [_read(f"column {checks.brief(name)}", column) for name, column in frame.items()]
    widths = [width or 1 for _, width in columns]
    features = sum(widths) + (1 if scale else 0)
    if features > MOST_FEATURES or features * len(frame) > MOST_CELLS:
        name = frame.columns[int(np.argmax(widths))]
        raise ValueError(
            f"{len(frame):,} rows of {features:,} features are too many. The widest column is"
            f" {checks.brief(name)}, with {max(widths):,} values"
        )
    checks.memory(COPIES * 8 * features * len(frame), "this table", "drop rows, or columns with many values")
    contexts = np.zeros((len(frame), features))
    for (values, width), start in zip(columns, np.cumsum([0, *widths]), strict=False):
        if width:
            contexts[np.arange(len(frame)), start + values] = 1
        else:
            contexts[:, start] = _standardised(values) if scale else values
    if scale:
        contexts[:, -1] = 1
    return contexts


def _read(described: str, column: pd.Series) -> tuple[np.ndarray, int]:
    """Its numbers, and 0. Or each row's place among its distinct values, and how many those are."""
    refuse_missing(described, column)
    if column.dtype.kind in NUMERIC:
        return checks.array(described, column.to_numpy(float)), 0
    if column.dtype.kind != "O":
        raise TypeError(f"{described} holds {column.dtype}: turn it into numbers or text")
    codes, distinct = pd.factorize(column, sort=True)
    if column.dtype == object and any(isinstance(value, numbers.Number) for value in distinct):
        raise TypeError(f"{described} mixes numbers with other values: {MEND}")
    if not isinstance(column.dtype, pd.CategoricalDtype):
        is_number = pd.to_numeric(pd.Series(distinct), errors="coerce").notna().to_numpy()
        if 0.5 < is_number[codes].mean() < 1:  # as pandas reads numbers among which "?" marks a gap
            stray = checks.brief(distinct[int(is_number.argmin())])
            raise ValueError(f"{described} holds numbers as text, and {stray} among them: {MEND}")
    return codes, len(distinct)


def _standardised(values: np.ndarray) -> np.ndarray:
    if values.min() == values.max():
        return np.zeros_like(values)
    deviations = values - values.mean()
    deviations /= abs(deviations).max()  # so that tiny ones have squares
    return deviations / deviations.std()
