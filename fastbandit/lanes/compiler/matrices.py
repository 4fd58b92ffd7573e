"""Variables and parameters of two or three dimensions: rows, laid end to end, with a tuple as index."""

import operator
from typing import Any

from llvmlite import ir
from numba import int64, types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_getattr, models, register_model

from .rows import RowsType, check_bounds, check_changeable, get_item, index_type, set_item
from .vector import ADDRESS, INT64, Builder, Context, LanesType, NumbaType, Value, define, from_lanes


class MatrixType(types.Type):
    def __init__(self, item: NumbaType, dimensions: int, shared: bool = False) -> None:
        self.item = item
        self.shared = shared
        self.dimensions = dimensions
        super().__init__(f"Matrix({item}, {dimensions}{', shared' if shared else ''})")

    def of(self, item: NumbaType) -> "MatrixType":
        return MatrixType(item, self.dimensions, self.shared)

    @property
    def flat(self) -> RowsType:
        return RowsType(self.item, self.shared)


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
    if isinstance(matrix, MatrixType):
        indices_type = _indices_type(matrix, indices)
        index = indices_type.dtype if any(isinstance(one, LanesType) for one in indices) else int64
        return matrix.flat.item_at(index)(matrix, indices_type)


def _type_set(matrix: NumbaType, indices: NumbaType, value: NumbaType) -> Any:
    if isinstance(matrix, MatrixType):
        check_changeable(matrix.flat, value)
        return types.none(matrix, _indices_type(matrix, indices), matrix.item)


def _get(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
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
