"""Checks on collections of numbers. Sizes are judged before anything is copied."""

import math
from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np

from .space import memory
from .values import LARGEST, brief, number, whole

MOST_NUMBERS = 2**31 - 1  # lanes index with 32 bits


def count_numbers(values: object) -> int:
    """How many numbers `values` holds, if all rows are as long as the first."""
    if isinstance(values, range):  # whose len() can overflow
        return (values[-1] - values[0]) // values.step + 1 if values else 0
    if isinstance(values, Mapping):
        return sum(map(count_numbers, values.values()))
    if isinstance(values, Sequence) and not isinstance(values, str):
        return len(values) * count_numbers(values[0]) if values else 0
    return math.prod(getattr(values, "shape", ()))


def array(
    name: str,
    values: Any,
    low: float = -LARGEST,
    high: float = LARGEST,
    above: bool = False,
    most: int = MOST_NUMBERS,
) -> np.ndarray:
    """A read-only float64 copy, of any shape, of at `most` so many numbers."""
    if isinstance(values, Mapping | Set):
        raise TypeError(f"{name} must be numbers in order, not a {type(values).__name__}")
    count = whole(f"the number of values in {name}", count_numbers(values), 0, most)
    memory(8 * count, f"a copy of {name}", "give fewer values")
    try:
        given = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths: {brief(values)}") from None
    if given.dtype.kind not in "fiub":
        for value in np.asarray(values, object).flat:
            number(name, value, low, high, above)
    result = np.array(given, np.float64, order="C")
    least = result.min(initial=math.inf)
    largest = result.max(initial=-math.inf)
    if not (least > low if above else least >= low) or largest > high:
        inside = (result > low if above else result >= low) & (result <= high)
        place = tuple(np.argwhere(~inside)[0])
        number(name + "".join(f"[{i}]" for i in place), result[place], low, high, above)
    result.flags.writeable = False
    return result
