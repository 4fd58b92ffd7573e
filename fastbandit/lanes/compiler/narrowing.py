"""Going lane by lane: one run's share of a wide value, and the loop that gathers the runs' results."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from llvmlite import ir
from numba import boolean, types, uint8
from numba.core import cgutils

from .layout import ViewType
from .matrices import MatrixType
from .rows import RowsType, one_lane_of
from .vector import INT64, Builder, Context, LanesType, NumbaType, Value, is_number, llvm_type


class Typed(NamedTuple):
    value: Value
    kind: NumbaType


def is_wide(kind: NumbaType) -> bool:
    """Whether a value of this type holds something for each of several runs."""
    if isinstance(kind, types.BaseTuple):
        return any(map(is_wide, kind))
    if isinstance(kind, types.BoundFunction):
        return is_wide(kind.this)
    if isinstance(kind, types.IteratorType):
        return is_wide(kind.yield_type)
    if isinstance(kind, types.Pair):
        return is_wide(kind.first_type)
    if isinstance(kind, RowsType | MatrixType):
        return is_wide(kind.item)
    if isinstance(kind, ViewType):
        return kind.runs > 1
    return isinstance(kind, LanesType) and kind.width > 1


def convert(context: Context, builder: Builder, given: Typed, target: NumbaType) -> Value:
    """As Numba's own cast, but one lane may become a plain number, and a view may change sides."""
    value, source = given
    if source == target:
        return value
    if isinstance(source, types.BaseTuple) and isinstance(target, types.BaseTuple):
        items = map(Typed, cgutils.unpack_tuple(builder, value, len(source)), source)
        converted = [convert(context, builder, *pair) for pair in zip(items, target, strict=True)]
        return context.make_tuple(builder, target, converted)
    if isinstance(source, ViewType | RowsType | MatrixType | types.BoundFunction):
        return value
    if is_number(source) and not is_wide(source):
        source = getattr(source, "dtype", source)
        target = target if is_wide(target) or not isinstance(target, LanesType) else target.dtype
    return context.cast(builder, value, source, target)


def for_each_lane(
    context: Context,
    builder: Builder,
    mask: Value,
    arguments: Sequence[tuple[Typed, NumbaType]],
    once: Callable[[list[Value]], Typed],
    result: NumbaType,
) -> Value:
    """Call `once` for each lane in `mask`, with each argument as the narrow type beside it.

    `result` is the wide type of what it returns. The other lanes of that are 0.
    """
    readers = [_reader(context, builder, *argument) for argument in arguments]
    gatherer = _Gatherer(context, builder, result)
    bits = ir.IntType(mask.type.count)
    left = cgutils.alloca_once_value(builder, builder.bitcast(mask, bits))
    body = builder.append_basic_block()
    done = builder.append_basic_block()
    builder.branch(body)
    builder.position_at_end(body)
    lanes = builder.load(left)
    lane = builder.zext(builder.cttz(lanes, cgutils.true_bit), INT64)
    gatherer.put(lane, once([read(lane) for read in readers]))
    others = builder.and_(lanes, builder.sub(lanes, bits(1)))
    builder.store(others, left)
    builder.cbranch(builder.icmp_unsigned("!=", others, bits(0)), body, done)
    builder.position_at_end(done)
    return gatherer.gathered()


def _reader(context: Context, builder: Builder, given: Typed, narrow: NumbaType) -> Callable[[Value], Value]:
    """A function from a lane's number to that run's value."""
    value, kind = given
    if not is_wide(kind):
        same = convert(context, builder, given, narrow)
        return lambda lane: same
    if isinstance(kind, types.BaseTuple):
        items = map(Typed, cgutils.unpack_tuple(builder, value, len(kind)), kind)
        readers = [_reader(context, builder, *pair) for pair in zip(items, narrow, strict=True)]
        return lambda lane: context.make_tuple(builder, narrow, [read(lane) for read in readers])
    if isinstance(kind, RowsType | MatrixType):
        return lambda lane: one_lane_of(builder, kind, value, lane)
    if isinstance(kind, ViewType | types.BoundFunction):
        view = kind.this if isinstance(kind, types.BoundFunction) else kind
        return lambda lane: view.one_run(builder, value, lane)
    lanes = _LanesOnStack(context, builder, kind)
    lanes.write(given)
    return lambda lane: convert(context, builder, lanes.read_lane(lane), narrow)


class _LanesOnStack:
    def __init__(self, context: Context, builder: Builder, kind: LanesType) -> None:
        self.context = context
        self.builder = builder
        self.kind = LanesType(
            uint8 if kind.dtype == boolean else kind.dtype, kind.width
        )  # a bit has no address
        self.first = cgutils.alloca_once(builder, llvm_type(self.kind.dtype), kind.width)
        self.whole = builder.bitcast(self.first, llvm_type(self.kind).as_pointer())

    def write(self, given: Typed) -> None:
        self.builder.store(convert(self.context, self.builder, given, self.kind), self.whole, align=1)

    def read(self) -> Typed:
        return Typed(self.builder.load(self.whole, align=1), self.kind)

    def write_lane(self, lane: Value, given: Typed) -> None:
        value = convert(self.context, self.builder, given, self.kind.dtype)
        self.builder.store(value, self.builder.gep(self.first, [lane]))

    def read_lane(self, lane: Value) -> Typed:
        return Typed(self.builder.load(self.builder.gep(self.first, [lane])), self.kind.dtype)


class _Gatherer:
    """Collects numbers, or tuples of them, into lanes. Anything else is dropped."""

    def __init__(self, context: Context, builder: Builder, kind: NumbaType) -> None:
        self.context = context
        self.builder = builder
        self.kind = kind
        if isinstance(kind, types.BaseTuple):
            self.items = [_Gatherer(context, builder, item) for item in kind]
        elif isinstance(kind, LanesType):
            self.lanes = _LanesOnStack(context, builder, kind)
            self.lanes.write(Typed(context.get_constant_null(kind), kind))

    def put(self, lane: Value, given: Typed) -> None:
        if isinstance(self.kind, types.BaseTuple):
            values = cgutils.unpack_tuple(self.builder, given.value, len(self.items))
            for item, value, kind in zip(self.items, values, given.kind, strict=True):
                item.put(lane, Typed(value, kind))
        elif isinstance(self.kind, LanesType):
            self.lanes.write_lane(lane, given)

    def gathered(self) -> Value:
        if isinstance(self.kind, types.BaseTuple):
            return self.context.make_tuple(self.builder, self.kind, [item.gathered() for item in self.items])
        if isinstance(self.kind, LanesType):
            return convert(self.context, self.builder, self.lanes.read(), self.kind)
        return self.context.get_constant_null(self.kind)


def all_lanes(width: int) -> Value:
    return llvm_type(LanesType(boolean, width))([True] * width)
