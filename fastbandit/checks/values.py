"""Checks on single values."""

import difflib
import math
import numbers
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np

LARGEST = 1e50  # fourth powers of such numbers, and their sums, stay finite
SMALLEST = 1e-100
MOST_STEPS = 10**12


def brief(value: object, length: int = 60) -> str:
    text = " ".join(repr(value.item() if isinstance(value, np.generic) else value).split())
    return text if len(text) <= length else f"{text[: length - 3]}..."


def _is_real(value: object) -> bool:
    return isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool)


def _range(low: float, high: float, above: bool) -> str:
    return f"above {low:g} and at most {high:g}" if above else f"between {low:g} and {high:g}"


def number(name: str, value: Any, low: float = -LARGEST, high: float = LARGEST, above: bool = False) -> float:
    """`above` excludes `low` itself."""
    if not _is_real(value):
        raise TypeError(f"{name} must be a number, not {brief(value)}")
    if value != value or not low <= value <= high or (above and value == low):
        raise ValueError(f"{name} must be {_range(low, high, above)}, not {brief(value)}")
    return float(value)


def whole(name: str, value: Any, low: int = 1, high: float = math.inf) -> int:
    """Floats such as 1e6 count."""
    if not _is_real(value):
        raise TypeError(f"{name} must be a whole number, not {brief(value)}")
    if value != value or abs(value) == math.inf or value != int(value):
        raise ValueError(f"{name} must be a whole number, not {brief(value)}")
    if not low <= value <= high:
        limit = f"at least {low:,}" if value < low else f"at most {int(high):,}"
        raise ValueError(f"{name} must be {limit}, not {brief(value)}")
    return int(value)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def choice(name: str, value: object, *options: str) -> str:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be {' or '.join(map(repr, options))}, not {brief(value)}")
    return value


def known(what: str, names: Iterable[object], right: Iterable[str]) -> None:
    """Refuse a misspelt name, with the nearest right one."""
    right = list(right)
    for name in names:
        if name not in right:
            near = difflib.get_close_matches(str(name).casefold(), right, 1, 0.55)
            hint = f"did you mean {near[0]}?" if near else f"choose from {', '.join(right) or 'none'}"
            raise ValueError(f"there is no {what} {brief(name)}: {hint}")
