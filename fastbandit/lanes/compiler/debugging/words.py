"""Values pass between a kernel and Python as 8-byte words in memory."""

import ctypes
import numbers
import struct
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numba import boolean, float64, from_dtype, int64, types
from numba.np.numpy_support import as_dtype

from ..layout import VIEW_WORDS, ViewType
from ..matrices import MatrixType
from ..rows import RowsType
from ..vector import NumbaType, is_float, is_number

Words = tuple[int, ...]


class State(np.ndarray):
    """An array over a run's memory. One item at a time, it behaves as it does in compiled code."""

    def __getitem__(self, index: Any) -> Any:
        value = super().__getitem__(_checked(index))
        return value.item() if isinstance(value, np.generic) else value

    def __setitem__(self, index: Any, value: Any) -> None:
        if self.dtype.kind != "f" and isinstance(value, float):
            raise TypeError(
                "this would cut a float to a whole number: declare it as float, or write int(...)"
            )
        super().__setitem__(_checked(index), value)

    def __iter__(self) -> Iterator[Any]:
        return (self[place] for place in range(len(self)))

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __str__(self) -> str:
        return str(np.asarray(self))

    def __array_function__(self, function: Any, _: Any, arguments: Any, keywords: Any) -> Any:
        """NumPy's own code may count from the end."""
        plain = [np.asarray(one) if isinstance(one, State) else one for one in arguments]
        return super().__array_function__(function, (np.ndarray,), tuple(plain), keywords)

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from state is an ordinary array, or a number."""
        return np.asarray(result)[()] if return_scalar else np.asarray(result)


def _checked(index: Any) -> Any:
    if any(isinstance(one, int) and one < 0 for one in (index if isinstance(index, tuple) else [index])):
        raise IndexError("index out of range (it counts from 0)")
    return index


def in_words(kind: NumbaType) -> NumbaType:
    """The type in which a value crosses: all of its pieces are whole words."""
    if isinstance(kind, types.BaseTuple):
        return types.Tuple([in_words(item) for item in kind])
    if is_number(kind):
        return float64 if is_float(kind) else int64
    return kind


def count(kind: NumbaType) -> int:
    """Of the words that it takes."""
    if isinstance(kind, types.BaseTuple):
        return sum(map(count, kind))
    if isinstance(kind, MatrixType):
        return 3 + kind.dimensions
    return VIEW_WORDS if isinstance(kind, ViewType) else 3 if isinstance(kind, RowsType) else 1


def read(address: int, kind: NumbaType, make_part: Callable[[ViewType, Words], object]) -> Any:
    """The Python value of what lies there."""
    return _value(iter((ctypes.c_int64 * count(kind)).from_address(address)), kind, make_part)


def _value(words: Iterator[int], kind: NumbaType, make_part: Callable[[ViewType, Words], object]) -> Any:
    if isinstance(kind, types.BaseTuple):
        return tuple(_value(words, item, make_part) for item in kind)
    own = tuple(next(words) for _ in range(count(kind)))
    if isinstance(kind, ViewType):
        return make_part(kind, own)
    if isinstance(kind, RowsType | MatrixType):
        return _array(kind, *own)
    if not is_number(kind):
        return None
    if is_float(kind):
        return struct.unpack("d", struct.pack("q", *own))[0]
    return bool(own[0]) if getattr(kind, "dtype", kind) == boolean else own[0]


def _array(kind: NumbaType, address: int, cells: int, pitch: int, *sizes: int) -> State:
    memory = (ctypes.c_char * (cells * pitch)).from_address(address)
    dtype = as_dtype(getattr(kind.item, "dtype", kind.item))
    array: np.ndarray = np.ndarray(cells, dtype, memoryview(memory), strides=pitch).reshape(sizes or cells)
    array.flags.writeable = not (kind.shared or kind.read_only)
    return array.view(State)


def words_of(value: Any) -> tuple[NumbaType, Words]:
    """A number or an array, as an argument of a compiled method. The caller keeps the array alive."""
    if isinstance(value, np.ndarray) and value.ndim and value.dtype.kind in "fi":
        item = from_dtype(value.dtype)
        as_rows = value.ctypes.data, value.size, value.strides[-1]
        if value.ndim == 1:
            return RowsType(item), as_rows
        return MatrixType(item, value.ndim), (*as_rows, *value.shape)
    if isinstance(value, numbers.Integral | np.bool_):
        return int64, (int(value),)
    if isinstance(value, numbers.Real):
        return float64, struct.unpack("q", struct.pack("d", value))
    raise TypeError(f"this method takes numbers, or state with one for each arm, not {type(value).__name__}")
