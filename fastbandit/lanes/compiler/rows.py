"""Memory that is indexed by arm: a row of lanes for each, or one number that all runs share."""

import operator
from typing import Any

from llvmlite import ir
from numba import float64, int32, int64, types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, overload, register_model

from .permutes import can_permute, look_up
from .vector import (
    ADDRESS,
    INT32,
    INT64,
    Builder,
    Context,
    LanesType,
    NumbaType,
    Value,
    any_set,
    define,
    from_lanes,
    is_float,
    is_number,
    lane_of,
    llvm_type,
)

UNBOUNDED = INT64(2**31 - 1)


class RowsType(types.IterableType):
    """Index it with a number, or with lanes that each name their own row.

    `item` is lanes, or a plain number in code that is not written for lanes. `shared` rows are parameters:
    one number for all runs, read-only. Where `registers` gives the number of rows, no address is computed
    at run time, which lets a GPU keep them in registers.
    """

    def __init__(
        self, item: NumbaType, shared: bool = False, registers: int = 0, read_only: bool = False
    ) -> None:
        self.item = item
        self.shared = shared
        self.registers = registers
        self.read_only = read_only
        self.dtype = item  # what Numba's own functions on sequences ask for
        place = f", {registers} in registers" if registers else ""
        super().__init__(f"Rows({item}{', shared' if shared else place}{', read only' if read_only else ''})")

    def of(self, item: NumbaType) -> "RowsType":
        return RowsType(item, self.shared, self.registers, self.read_only)

    def item_at(self, index: NumbaType) -> NumbaType:
        """A parameter gives lanes only to an index that is lanes."""
        per_lane = self.shared and isinstance(index, LanesType)
        return LanesType(self.item, index.width) if per_lane else self.item

    @property
    def iterator_type(self) -> "RowsIterator":
        return RowsIterator(self)


class RowsIterator(types.SimpleIteratorType):
    """For users' `for`, `sum`, `min`, `max` and `enumerate`."""

    def __init__(self, rows: RowsType) -> None:
        self.rows = rows
        super().__init__(f"iter({rows})", rows.item)


@register_model(RowsIterator)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, kind: RowsIterator) -> None:
        super().__init__(manager, kind, [("rows", kind.rows), ("next", types.EphemeralPointer(int64))])


@register_model(RowsType)
class _RowsModel(models.PrimitiveModel):
    """The address, the number of rows, and the bytes from one row to the next."""

    def __init__(self, manager: Any, kind: RowsType) -> None:
        super().__init__(manager, kind, ir.LiteralStructType([ADDRESS, INT64, INT64]))


def make_rows(builder: Builder, address: Value, length: Value, pitch: Value) -> Value:
    return cgutils.make_anonymous_struct(builder, [builder.bitcast(address, ADDRESS), length, pitch])


def cell(builder: Builder, address: Value, offset: Value, kind: NumbaType) -> Value:
    """A pointer to a value of `kind` that lies `offset` bytes past `address`."""
    offset = INT64(offset) if isinstance(offset, int) else offset
    return builder.bitcast(builder.gep(address, [offset]), llvm_type(kind).as_pointer())


def load(builder: Builder, pointer: Value, constant: bool = False) -> Value:
    value = builder.load(pointer, align=_alignment(pointer))
    if constant:  # lets LLVM keep it out of loops that write to other memory
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def store(builder: Builder, value: Value, pointer: Value) -> None:
    builder.store(value, pointer, align=_alignment(pointer))


def _alignment(pointer: Value) -> int:
    """That of one lane."""
    lane = getattr(pointer.type.pointee, "element", pointer.type.pointee)
    return {"double": 8, "i64": 8, "i1": 1}.get(str(lane), 4)


def row(builder: Builder, rows: Value, index: Value, kind: NumbaType) -> Value:
    offset = builder.mul(builder.zext(index, INT64), builder.extract_value(rows, 2))
    return cell(builder, builder.extract_value(rows, 0), offset, kind)


def one_lane_of(builder: Builder, kind: RowsType, rows: Value, lane: Value) -> Value:
    """The same rows, narrowed to one run."""
    offset = builder.mul(lane, INT64(kind.item.dtype.bitwidth // 8))
    return builder.insert_value(rows, builder.gep(builder.extract_value(rows, 0), [offset]), 0)


def _cells(builder: Builder, kind: RowsType, rows: Value, index: Value) -> list[Value]:
    """One pointer to a whole row, or one for each lane. Loads by lane beat gathers and masked sweeps."""
    if not isinstance(index.type, ir.VectorType):
        return [row(builder, rows, index, kind.item)]
    # Scaled as a vector, so that each lane's address costs nothing more. Wide rows are packed end to end.
    width = index.type.count
    start = row(builder, rows, INT64(0), getattr(kind.item, "dtype", kind.item))
    if not kind.shared:
        index = builder.mul(index, index.type([width] * width))
    starts = [builder.gep(start, [builder.zext(lane_of(builder, index, i), INT64)]) for i in range(width)]
    return starts if kind.shared else [builder.gep(starts[i], [INT32(i)]) for i in range(width)]


def check_bounds(context: Context, builder: Builder, length: Value, index: Value) -> None:
    if not context.enable_boundscheck:  # on in users' code
        return
    length = builder.trunc(length, getattr(index.type, "element", index.type))
    lengths = from_lanes(builder, [length] * getattr(index.type, "count", 1))
    with cgutils.if_unlikely(builder, any_set(builder, builder.icmp_unsigned(">=", index, lengths))):
        context.call_conv.return_user_exc(builder, IndexError, ("index out of range (it counts from 0)",))


def _get(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
    return get_item(context, builder, signature.args[0], *arguments)


def get_item(context: Context, builder: Builder, kind: RowsType, rows: Value, index: Value) -> Value:
    check_bounds(context, builder, builder.extract_value(rows, 1), index)

    def by_lane() -> Value:
        cells = _cells(builder, kind, rows, index)
        return from_lanes(builder, [load(builder, pointer, kind.shared) for pointer in cells])

    if kind.shared and kind.item == float64 and can_permute(index):
        table = row(builder, rows, INT64(0), float64)
        return look_up(builder, table, builder.extract_value(rows, 1), index, by_lane)
    if not kind.registers:
        return by_lane()
    value = load(builder, row(builder, rows, INT64(0), kind.item))
    for i in range(1, kind.registers):
        other = load(builder, row(builder, rows, INT64(i), kind.item))
        value = builder.select(builder.icmp_unsigned("==", index, index.type(i)), other, value)
    return value


def _update(context: Context, builder: Builder, kind: RowsType, arguments: list[Value], change: Any) -> Value:
    """Replace each indexed value with `change(old, given)`."""
    rows, index, value = arguments
    check_bounds(context, builder, builder.extract_value(rows, 1), index)
    for i in range(kind.registers):
        pointer = row(builder, rows, INT64(i), kind.item)
        old = load(builder, pointer)
        chosen = builder.icmp_unsigned("==", index, index.type(i))
        store(builder, builder.select(chosen, change(old, value), old), pointer)
    if not kind.registers:
        cells = _cells(builder, kind, rows, index)
        for lane, pointer in enumerate(cells):
            given = value if len(cells) == 1 else lane_of(builder, value, lane)
            store(builder, change(load(builder, pointer), given), pointer)
    return context.get_dummy_value()


def index_type(index: NumbaType) -> NumbaType:
    if not is_number(index) or is_float(index):
        raise TypingError(f"an index must be a whole number, not {getattr(index, 'dtype', index)}")
    return LanesType(int32, index.width) if getattr(index, "width", 1) > 1 else LanesType(int64, 1)


def _type_get(rows: NumbaType, index: NumbaType) -> Any:
    if isinstance(rows, RowsType):
        return rows.item_at(index)(rows, index_type(index))


def check_assignable(target: NumbaType, value: NumbaType) -> None:
    if not is_number(value):
        raise TypingError(f"a variable holds a number, not {value}: fill an array one entry at a time")
    if is_float(value) and not is_float(target):
        raise TypingError("this would cut a float to a whole number: declare it as float, or write int(...)")


def check_changeable(rows: RowsType, value: NumbaType) -> None:
    if rows.shared:
        raise TypingError("a parameter cannot change: declare a PerArm variable, or an Array")
    if rows.read_only:
        raise TypingError("the context is read-only: copy its numbers into a variable of your own")
    check_assignable(rows.item, value)


def _type_set(rows: NumbaType, index: NumbaType, value: NumbaType) -> Any:
    if isinstance(rows, RowsType):
        check_changeable(rows, value)
        return types.none(rows, index_type(index), rows.item)


def _set(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
    return set_item(context, builder, signature.args[0], arguments)


def set_item(context: Context, builder: Builder, kind: RowsType, arguments: list[Value]) -> Value:
    return _update(context, builder, kind, arguments, lambda old, given: given)


def _length(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
    return builder.extract_value(arguments[0], 1)


@lower_builtin("getiter", RowsType)
def _iterate(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
    return cgutils.make_anonymous_struct(
        builder, [arguments[0], cgutils.alloca_once_value(builder, INT64(0))]
    )


@lower_builtin("iternext", RowsIterator)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Context, builder: Builder, signature: Any, arguments: list[Value], result: Any) -> None:
    kind = signature.args[0].rows
    rows, counter = cgutils.unpack_tuple(builder, arguments[0], 2)
    index = builder.load(counter)
    more = builder.icmp_signed("<", index, builder.extract_value(rows, 1))
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(get_item(context, builder, kind, rows, index))
        builder.store(builder.add(index, INT64(1)), counter)


define(operator.getitem, _type_get, _get, RowsType, types.Any)
define(operator.setitem, _type_set, _set, RowsType, types.Any, types.Any)
define(len, lambda rows: int64(rows) if isinstance(rows, RowsType) else None, _length, RowsType)


@overload(sum)
def _sum(rows: NumbaType) -> Any:
    def add_up(rows: Any) -> Any:
        total = rows[0]
        for i in range(1, len(rows)):
            total += rows[i]
        return total

    return add_up if isinstance(rows, RowsType) else None


@intrinsic
def add_at(_: Context, rows: NumbaType, index: NumbaType, value: NumbaType) -> Any:
    """`rows[index] += value`, in half the instructions."""

    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
        return _update(
            context, builder, rows, arguments, builder.fadd if is_float(rows.item) else builder.add
        )

    return _type_set(rows, index, value), emit
