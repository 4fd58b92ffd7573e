"""Declaring a part's members: its state, and the values that it is given once a study is known."""

from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
from numba import float32, float64, int64

T = TypeVar("T")

ARMS = ("arms",)
MOST_DIMENSIONS = 3

State: TypeAlias = Any  # what compiled code sees in a variable's place, which only Numba can check
Shape: TypeAlias = tuple[str | int, ...]
Numbers: TypeAlias = np.ndarray[tuple[int], np.dtype[np.float64]]  # annotates a parameter that kernels index
Matrix: TypeAlias = np.ndarray[tuple[int, int], np.dtype[np.float64]]  # likewise, with two indices
Supplied: TypeAlias = dict[str, object]  # by name: what `Part._validate` and `Part._prepare` return


class Variable(NamedTuple):
    """State. Each size in its shape is a number, "arms", or the name of a whole-number member of its part."""

    dtype: Any  # one of Numba's number types
    shape: Shape = ()
    initial: object = 0  # None if it is always written before it is read, within a step
    per_run: bool = True


class PreparedMember(NamedTuple):
    """A member that `Part._prepare` supplies."""

    type: type
    is_array: bool = False


class CompiledIn(int):
    """A size that `_prepare` supplies, and that loops are unrolled for. Each has its own kernel."""


def PerRun(dtype: object = float, initial: float = 0) -> State:
    """Declare one number for each run.

    Args:
        dtype: `float`, `int` or `bool`.
        initial: Its value when a run starts.
    """
    return Variable(_number_type(dtype), (), initial)


def PerArm(dtype: object = float, initial: object = 0) -> State:
    """Declare one number for each arm of each run, indexed as `x[arm]`.

    Args:
        dtype: `float`, `int` or `bool`.
        initial: Its value when a run starts: one number, a list with one for each arm, or a dict by name.
    """
    return Variable(_number_type(dtype), ARMS, initial)


def Array(dtype: object, shape: str | int | Shape, initial: object = 0) -> State:
    """Declare an array for each run, indexed as `x[i]`, `x[i, j]` or `x[i, j, k]`.

    Args:
        dtype: `float`, `int` or `bool`.
        shape: One size, or a tuple of up to three. Each is a number, "arms", "features" or a parameter.
        initial: Its value when a run starts: one number, or an array that broadcasts to the shape.
    """
    sizes = tuple(shape) if isinstance(shape, tuple | list) else (shape,)
    if not 1 <= len(sizes) <= MOST_DIMENSIONS or not all(isinstance(size, str | int) for size in sizes):
        raise TypeError(f"a shape is one, two or three sizes, each a number or a name, not {shape!r}")
    if _number_type(dtype).bitwidth != 64:
        raise TypeError(f"an Array holds float, int or bool, not {dtype!r}")
    return Variable(_number_type(dtype), sizes, initial)


def Scratch(dtype: object = float) -> State:
    """Declare one number for each arm, which is written before it is read in every step.

    Args:
        dtype: `float`, `int` or `bool`.
    """
    return Variable(_number_type(dtype), ARMS, initial=None)


def NarrowScratch(size: str) -> State:
    """Declare float32 numbers that are written before they are read, for lane code with plain indices."""
    return Variable(float32, (size,), initial=None)


def PerBlock(dtype: object) -> State:
    """Declare one plain number for a whole block, for a value that is always the same in each of its runs."""
    return Variable(_number_type(dtype), per_run=False)


def Prepared(type: type[T]) -> T:
    """Declare a `float`, an `int`, a `bool` or a part that `_prepare` supplies."""
    return cast(T, PreparedMember(type))


def PreparedArray(type: type) -> State:
    """Declare a flat array of `float` or `int` that `_prepare` supplies."""
    return PreparedMember(type, is_array=True)


def _number_type(dtype: object) -> Any:
    """Masks are not stored, so a `bool` is kept as 0 or 1."""
    if dtype is float:
        return float64
    if dtype is int or dtype is bool:
        return int64
    if getattr(dtype, "bitwidth", None) not in (32, 64):
        raise TypeError(f"a variable holds float, int or bool, not {dtype!r}; its first value comes second")
    return dtype
