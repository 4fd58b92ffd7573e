"""Numbers for a person to read, rounded to what they can bear."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

USUAL_DIGITS = 3  # significant ones, of a number whose error is unknown
MOST_DIGITS = 12
# An error under 3 × 10ⁿ keeps a second digit, since it would lose too much to rounding.
SECOND_DIGIT_UNDER = 3
PLAIN_RANGE = (1e-6, 1e15)  # outside which a number gets an exponent
MOST_LISTED = 14  # numbers in a sentence
MISSING = "–"


def _place(value: float) -> int:
    """The power of ten of its first digit."""
    return math.floor(math.log10(abs(value)))


def _last_place(value: float, error: float, digits: int) -> int:
    if not 0 < error < math.inf:
        return min(_place(value or 1) - digits + 1, 0)
    return max(_place(error / SECOND_DIGIT_UNDER), _place(value or error) - MOST_DIGITS + 1)


def _to_place(value: float, place: int) -> str:
    rounded = round(value, -place) + 0.0  # which turns −0 into 0
    if rounded and not PLAIN_RANGE[0] <= abs(rounded) < PLAIN_RANGE[1]:
        return f"{rounded:.{MOST_DIGITS}g}".replace("-", "−")
    return f"{rounded:,.{max(-place, 0)}f}".replace("-", "−")


def number(value: float, error: float = math.nan, digits: int = USUAL_DIGITS) -> str:
    """To the digit that its standard error leaves in doubt; without one, to `digits`, or to the unit.

    >>> number(12345.6, error=70), number(0.012345), number(2.5), number(-1234.5)
    ('12,350', '0.0123', '2.5', '−1,234')
    """
    if not math.isfinite(value):
        return MISSING if math.isnan(value) else str(value)
    text = _to_place(float(value), _last_place(value, error, digits))
    is_padded = not error > 0 and "." in text and "e" not in text
    return text.rstrip("0").rstrip(".") if is_padded else text


def roughly(value: float, digits: int = 2) -> str:
    """To so many significant digits, however large it is.

    >>> roughly(12345.6), roughly(-0.456), roughly(3)
    ('12,000', '−0.46', '3')
    """
    return number(float(f"{value:.{digits}g}"), digits=digits)


def digits_to_part(low: float, high: float) -> int:
    """The fewest significant digits, from two up, that do justice to this range's width.

    >>> digits_to_part(310, 1900), digits_to_part(366_300, 367_100)
    (2, 4)
    """
    if not 0 < high - low < math.inf:
        return USUAL_DIGITS
    return min(max(_place(max(abs(low), abs(high))) - _place((high - low) / 2) + 1, 2), MOST_DIGITS)


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "day"), counted(1000, "step")
    ('1 day', '1,000 steps')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def stated(value: float) -> str:
    """A setting, with all the digits that anyone would type."""
    return f"{value:,.12g}".replace("-", "−")


def percent(share: float, error: float = math.nan) -> str:
    """
    >>> percent(0.04931, error=0.0015), percent(0.25)
    ('4.93%', '25%')
    """
    if math.isnan(share):
        return MISSING
    if 0 < share < 1 and error > 0:  # so that it does not round to 0% or to 100%
        error = min(error, share, 1 - share)
    return f"{number(100 * share, 100 * error)}%"


def chance(share: float) -> str:
    """To the whole percent, but never as certain: more runs might have shown an exception.

    >>> chance(0.456), chance(0.0), chance(0.998)
    ('46%', 'under 1%', 'over 99%')
    """
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def with_error(value: float, error: float, is_share: bool = False) -> str:
    """
    >>> with_error(112.345, 0.42), with_error(0.8, 0.004, is_share=True), with_error(7, 0)
    ('112.3 ± 0.4', '80.0% ± 0.4', '7')
    """
    text = percent(value, error) if is_share else number(value, error)
    if not (0 < error < math.inf and math.isfinite(value)):
        return text
    scale = 100 if is_share else 1
    return f"{text} ± {_to_place(float(scale * error), _place(scale * error / SECOND_DIGIT_UNDER))}"


def listed(words: Iterable[object], last: str = "and") -> str:
    """
    >>> listed([1, 2, 3])
    '1, 2 and 3'
    """
    *others, final = map(str, words)
    return f"{', '.join(others)} {last} {final}" if others else final


def several(values: Sequence[float] | np.ndarray, unit: str = "") -> str:
    """Settings in a row. Of many, only the first two and the last."""
    if len(values) <= MOST_LISTED:
        return listed(f"{stated(value)}{unit}" for value in values)
    return f"{stated(values[0])}{unit}, {stated(values[1])}{unit}, …, {stated(values[-1])}{unit}"


def as_cells(table: pd.DataFrame, shares: Sequence[str], labels: Sequence[str]) -> pd.DataFrame:
    """All text. A column of errors joins its means. `labels` are columns that keep every digit."""
    cells = {}
    for name, column in table.items():
        if str(name).endswith("_se") and str(name).removesuffix("_se") in table:
            continue
        if name in labels or column.dtype.kind not in "fi":
            cells[name] = [MISSING if value is None else str(value) for value in column]
        else:
            errors = table.get(f"{name}_se", np.zeros(len(table)))
            cells[name] = [with_error(*pair, name in shares) for pair in zip(column, errors, strict=True)]
    return pd.DataFrame(cells)
