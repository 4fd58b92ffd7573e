"""Raw memory, as kernels are given it: pointers into it, and rows over it."""

from typing import Any

from numba import float64, int64, types
from numba.core import cgutils
from numba.extending import intrinsic

from .layout import LINE_WORDS, VIEW_WORDS, WORD
from .rows import UNBOUNDED, RowsType, make_rows
from .vector import INT64, Builder, Context, LanesType, NumbaType, Value


@intrinsic
def rows_at(_: Context, address: NumbaType, pitch: NumbaType, like: NumbaType) -> Any:
    """Rows over raw memory, `pitch` numbers apart, with as many lanes as `like`: a part, or a lane type."""

    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
        return make_rows(builder, arguments[0], UNBOUNDED, builder.mul(arguments[1], INT64(8)))

    width = (like.instance_type if isinstance(like, types.TypeRef) else like).width
    return RowsType(LanesType(address.dtype, width))(address, int64, like), emit


@intrinsic
def address_of(_: Context, memory: NumbaType, index: NumbaType) -> Any:
    """A pointer to an element of a contiguous array, or to one past another pointer."""

    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
        start = arguments[0]
        if isinstance(memory, types.Array):
            start = context.make_array(memory)(context, builder, start).data
        return builder.gep(start, [arguments[1]])

    return types.CPointer(memory.dtype)(memory, int64), emit


@intrinsic
def regrouped(_: Context, parameter: NumbaType, like: NumbaType) -> Any:
    """A parameter's numbers, taken a lane type's worth at a time."""
    item = like.instance_type

    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
        return builder.insert_value(arguments[0], INT64(8 * item.width), 2)

    return RowsType(item)(parameter, like), emit


@intrinsic
def own_memory(_: Context, part: NumbaType, array: NumbaType) -> Any:
    """The bytes of an `Array`, dealt out so that each run's lie together: a pointer to those of one run.

    It is rounded up to a cache line, so the array needs `LINE_WORDS` cells to spare.
    """

    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
        lane = builder.extract_value(arguments[0], VIEW_WORDS - 1)
        first_cell, cells, _ = cgutils.unpack_tuple(builder, arguments[1], 3)
        words_on = builder.mul(
            lane, builder.sub(cells, INT64(1))
        )  # its first cell is already `lane` words on
        start = builder.gep(first_cell, [builder.mul(words_on, INT64(WORD))])
        padding = builder.and_(builder.neg(builder.ptrtoint(start, INT64)), INT64(LINE_WORDS * WORD - 1))
        return builder.bitcast(builder.gep(start, [padding]), context.get_value_type(signature.return_type))

    return types.CPointer(float64)(part, array), emit
