"""Variables and parameters of two or three dimensions: rows, laid end to end, with a tuple as index."""

import operator
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import int64, types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_getattr, models, register_model

from .rows import RowsType, check_bounds, check_changeable, get_item, index_type, set_item
from .vector import (
    ADDRESS,
    INT64,
    Builder,
    Context,
    LanesType,
    NumbaType,
    Value,
    define,
    from_lanes,
    is_number,
)


class MatrixType(types.Type):
    def __init__(
        self, item: NumbaType, dimensions: int, shared: bool = False, read_only: bool = False
    ) -> None:
        self.item = item
        self.shared = shared
        self.dimensions = dimensions
        self.read_only = read_only
        notes = f"{', shared' if shared else ''}{', read only' if read_only else ''}"
        super().__init__(f"Matrix({item}, {dimensions}{notes})")

    def of(self, item: NumbaType) -> "MatrixType":
        return MatrixType(item, self.dimensions, self.shared, self.read_only)

    @property
    def flat(self) -> RowsType:
        return RowsType(self.item, self.shared, read_only=self.read_only)

    @property
    def slice(self) -> "RowsType | MatrixType":
        """What one index gives."""
        smaller = MatrixType(self.item, self.dimensions - 1, self.shared, self.read_only)
        return smaller if smaller.dimensions > 1 else self.flat


@register_model(MatrixType)
class _MatrixModel(models.PrimitiveModel):
    """As for rows: the address, the number of cells and their pitch. Then each size."""

    def __init__(self, manager: Any, matrix: MatrixType) -> None:
        super().__init__(manager, matrix, ir.LiteralStructType([ADDRESS, *[INT64] * (2 + matrix.dimensions)]))


def _indices_type(matrix: MatrixType, indices: NumbaType) -> NumbaType:
    """They all take the widest one's type."""
    if not isinstance(indices, types.BaseTuple) or len(indices) != matrix.dimensions:
        example = ", ".join("ijk"[: matrix.dimensions])
        raise TypingError(f"this array has {matrix.dimensions} dimensions: index it as x[{example}]")
    widest = max(map(index_type, indices), key=lambda lanes: lanes.width)
    return types.UniTuple(widest, matrix.dimensions)


def _flattened(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> list[Value]:
    """The same cells as rows, and the index into those."""
    address, cells, pitch, *sizes = cgutils.unpack_tuple(
        builder, arguments[0], 3 + signature.args[0].dimensions
    )
    flat = None
    for index, size in zip(cgutils.unpack_tuple(builder, arguments[1], len(sizes)), sizes, strict=True):
        check_bounds(context, builder, size, index)
        size = builder.trunc(size, getattr(index.type, "element", index.type))
        sizes_in_lanes = from_lanes(builder, [size] * getattr(index.type, "count", 1))
        flat = index if flat is None else builder.add(builder.mul(flat, sizes_in_lanes), index)
    return [cgutils.make_anonymous_struct(builder, [address, cells, pitch]), flat]


def _type_get(matrix: NumbaType, indices: NumbaType) -> Any:
    if isinstance(matrix, MatrixType) and is_number(indices) and index_type(indices).width == 1:
        return matrix.slice(matrix, index_type(indices))
    if isinstance(matrix, MatrixType):
        indices_type = _indices_type(matrix, indices)
        index = indices_type.dtype if any(isinstance(one, LanesType) for one in indices) else int64
        return matrix.flat.item_at(index)(matrix, indices_type)


def _type_set(matrix: NumbaType, indices: NumbaType, value: NumbaType) -> Any:
    if isinstance(matrix, MatrixType):
        check_changeable(matrix.flat, value)
        return types.none(matrix, _indices_type(matrix, indices), matrix.item)


def _slice(context: Context, builder: Builder, matrix: MatrixType, value: Value, index: Value) -> Value:
    address, _, pitch, count, *sizes = cgutils.unpack_tuple(builder, value, 3 + matrix.dimensions)
    check_bounds(context, builder, count, index)
    cells = reduce(builder.mul, sizes)
    as_rows = [builder.gep(address, [builder.mul(index, builder.mul(cells, pitch))]), cells, pitch]
    return cgutils.make_anonymous_struct(builder, as_rows + sizes if len(sizes) > 1 else as_rows)


def _get(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
    if is_number(signature.args[1]):
        return _slice(context, builder, signature.args[0], *arguments)
    rows, index = _flattened(context, builder, signature, arguments)
    return get_item(context, builder, signature.args[0].flat, rows, index)


def _set(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
    rows, index = _flattened(context, builder, signature, arguments)
    return set_item(context, builder, signature.args[0].flat, [rows, index, arguments[2]])


def _length(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
    return builder.extract_value(arguments[0], 3)


@infer_getattr
class _Shape(AttributeTemplate):
    key = MatrixType

    def resolve_shape(self, matrix: MatrixType) -> NumbaType:
        return types.UniTuple(int64, matrix.dimensions)


@lower_getattr(MatrixType, "shape")
def _shape(context: Context, builder: Builder, matrix: MatrixType, value: Value) -> Value:
    return cgutils.pack_array(builder, cgutils.unpack_tuple(builder, value, 3 + matrix.dimensions)[3:])


define(operator.getitem, _type_get, _get, MatrixType, types.Any)
define(operator.setitem, _type_set, _set, MatrixType, types.Any, types.Any)
define(len, lambda matrix: int64(matrix) if isinstance(matrix, MatrixType) else None, _length, MatrixType)


@intrinsic
def flat(_: Context, array: NumbaType) -> Any:
    """All the cells of an array of any shape, as rows."""

    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
        words = [builder.extract_value(arguments[0], place) for place in range(3)]
        return cgutils.make_anonymous_struct(builder, words)

    rows = array.flat if isinstance(array, MatrixType) else array
    return rows(array), emit


@intrinsic
def read_only(_: Context, array: NumbaType) -> Any:
    """The same array, for code that must not change it."""
    kind: NumbaType = RowsType(array.item, array.shared, read_only=True)
    if isinstance(array, MatrixType):
        kind = MatrixType(array.item, array.dimensions, array.shared, read_only=True)
    return kind(array), lambda _, __, ___, arguments: arguments[0]
