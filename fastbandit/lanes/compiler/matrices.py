"""`Array` variables of two or three dimensions: rows, laid end to end, that take a tuple as their index."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import models, register_model

from .rows import RowsType, check_assignable, check_bounds, get_item, index_type, set_item
from .vector import ADDRESS, INT64, Builder, Context, NumbaType, Value, define, from_lanes


class MatrixType(types.Type):
    def __init__(self, item: NumbaType, dimensions: int) -> None:
        self.item = item
        self.dimensions = dimensions
        super().__init__(f"Matrix({item}, {dimensions})")

    def of(self, item: NumbaType) -> "MatrixType":
        return MatrixType(item, self.dimensions)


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
    return matrix.item(matrix, _indices_type(matrix, indices)) if isinstance(matrix, MatrixType) else None


def _type_set(matrix: NumbaType, indices: NumbaType, value: NumbaType) -> Any:
    if isinstance(matrix, MatrixType):
        check_assignable(matrix.item, value)
        return types.none(matrix, _indices_type(matrix, indices), matrix.item)


def _get(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
    rows, index = _flattened(context, builder, signature, arguments)
    return get_item(context, builder, RowsType(signature.args[0].item), rows, index)


def _set(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
    rows, index = _flattened(context, builder, signature, arguments)
    return set_item(context, builder, RowsType(signature.args[0].item), [rows, index, arguments[2]])


define(operator.getitem, _type_get, _get, MatrixType, types.Any)
define(operator.setitem, _type_set, _set, MatrixType, types.Any, types.Any)
