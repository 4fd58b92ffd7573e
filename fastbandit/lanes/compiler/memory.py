"""A process's life in a kernel: attached to its memory, reset for new runs, and put away between calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import int64, types
from numba.core import cgutils
from numba.extending import intrinsic

from ...parts import Variable
from ...parts.members import ARMS
from .fields import constant, member, stored_as, variable
from .layout import WORD, Field, ViewType, make_view
from .lookup import find_method
from .methods import method_call
from .rows import load, row, store
from .vector import ADDRESS, INT64, Builder, Context, NumbaType, Value


def _variables(
    builder: Builder, view: ViewType, *values: Value, streams: bool = True
) -> Iterator[tuple[Field, list[Value]]]:
    """Every variable within a part that has a first value, with `values` narrowed to the part that has it."""
    if not streams and find_method(view.owner, "_seed"):
        return
    for field in view.layout.fields.values():
        if isinstance(field.member, Variable) and field.member.initial is not None:
            yield field, list(values)
        elif isinstance(field.type, ViewType):
            with _each_copy(
                builder, field.type, *(member(builder, value, field) for value in values)
            ) as parts:
                yield from _variables(builder, field.type, *parts, streams=streams)


@contextmanager
def _each_copy(builder: Builder, view: ViewType, *values: Value) -> Iterator[list[Value]]:
    if view.copies == 1:
        yield list(values)
    else:
        with cgutils.for_range(builder, INT64(view.copies)) as loop:
            yield [view.one_run(builder, value, loop.index) for value in values]


def each_arm(builder: Builder, rows: NumbaType, arms: Value) -> Iterator[Value]:
    """Rows in registers are spelt out, and others are looped over."""
    if getattr(rows, "registers", 0):
        yield from map(INT64, range(rows.registers))
    else:
        with cgutils.for_range(builder, arms) as loop:
            yield loop.index


def _transfer(builder: Builder, view: ViewType, source: Value, target: Value) -> None:
    """Copy the state that a kernel keeps in registers."""
    for field, (old, new) in _variables(builder, view, source, target):
        if field.shape == ():
            store(builder, load(builder, variable(builder, old, field)), variable(builder, new, field))
        elif field.shape == ARMS and field.type.registers:
            old = member(builder, old, field)
            new = member(builder, new, field)
            item = field.type.item
            for arm in each_arm(builder, field.type, None):
                store(builder, load(builder, row(builder, old, arm, item)), row(builder, new, arm, item))


def _stack(builder: Builder, size: int) -> Value:
    space = cgutils.alloca_once(builder, ir.ArrayType(INT64, size // WORD))
    space.align = 64
    return builder.bitcast(space, ADDRESS)


def _in_memory(builder: Builder, view: ViewType, constants: Value, state: Value, arms: Value) -> Value:
    """Rows come first, since they gain most from being aligned."""
    arms = INT64(view.target.registers) if view.target.registers else arms
    constants = builder.bitcast(constants, ADDRESS)
    rows = builder.bitcast(state, ADDRESS)
    fixed = builder.gep(rows, [builder.mul(arms, INT64(view.layout.size_per_arm))])
    arrays = builder.gep(fixed, [INT64(view.layout.size)])
    return make_view(builder, constants, fixed, rows, arms, arrays, INT64(0))


@intrinsic
def attach(_: Context, process: NumbaType, constants: NumbaType, state: NumbaType, arms: NumbaType) -> Any:
    """View memory as a process. Its fixed-size state moves to the stack, and so into registers."""
    view = process.instance_type
    registers = process.instance_type.target.registers

    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
        _, constants, state, arms = arguments
        stored = _in_memory(builder, view, constants, state, arms)
        working = builder.insert_value(stored, _stack(builder, view.layout.size), 1)
        if registers:
            working = builder.insert_value(working, _stack(builder, registers * view.layout.size_per_arm), 2)
        _transfer(builder, view, stored, working)
        return working

    return view(process, constants, state, int64), emit


@intrinsic
def align_stack(_: Context) -> Any:
    """Call in a kernel, or half of the vectors that it spills straddle two cache lines."""

    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> None:
        builder.function.attributes.alignstack = 64
        builder.function.attributes.add("noinline")  # llvmlite prints the alignment only beside another

    return types.none(), emit


@intrinsic
def detach(_: Context, view: NumbaType, state: NumbaType) -> Any:
    """Write the state back, so that a later call can resume."""

    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> None:
        working, state = arguments
        constants = builder.extract_value(working, 0)
        arms = builder.extract_value(working, 3)
        _transfer(builder, view, working, _in_memory(builder, view, constants, state, arms))

    return types.none(view, state), emit


def _set_first_values(context: Context, builder: Builder, field: Field, part: Value) -> None:
    if not field.shape:
        dtype = stored_as(field.type)
        first = constant(builder, part, field, field.type, is_array=False)
        store(builder, context.cast(builder, first, dtype, field.type), variable(builder, part, field))
        return
    item = field.type.item
    dtype = stored_as(item)
    given = constant(builder, part, field, item, is_array=True)
    skipped = 1 + len(field.shape) if field.is_array else 0  # the words before an array's first values
    same_for_all = builder.icmp_signed("==", builder.extract_value(given, 1), INT64(skipped + 1))
    rows = member(builder, part, field)
    for index in each_arm(builder, field.type, builder.extract_value(rows, 1)):
        place = builder.add(builder.select(same_for_all, INT64(0), index), INT64(skipped))
        first = load(builder, row(builder, given, place, dtype), constant=True)
        store(builder, context.cast(builder, first, dtype, item), row(builder, rows, index, item))


def _call_all(
    context: Context, builder: Builder, view: ViewType, value: Value, name: str, *run: Value
) -> None:
    """Call a method on every part that has it, inner parts first. `run` is the number of the first lane's."""
    for field in view.layout.fields.values():
        inner = field.type
        if isinstance(inner, ViewType):
            part = member(builder, value, field)
            if inner.copies == 1:
                _call_all(context, builder, inner, part, name, *run)
                continue
            with cgutils.for_range(builder, INT64(inner.copies)) as loop:
                own = [builder.add(first, loop.index) for first in run]
                _call_all(context, builder, inner.one(), inner.one_run(builder, part, loop.index), name, *own)
    if find_method(view.owner, name):
        method_call(view, name, (int64,) * len(run)).emit(context, builder, [value, *run])


@intrinsic
def begin(
    _: Context, kind: NumbaType, constants: NumbaType, state: NumbaType, arms: NumbaType, run: NumbaType
) -> Any:
    """Start the runs numbered from `run`: give variables their first values, seed streams, call `start`."""
    view = kind.instance_type

    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> None:
        process = _in_memory(builder, view, *arguments[1:4])
        run = arguments[4]
        for field, [part] in _variables(builder, view, process):
            _set_first_values(context, builder, field, part)
        _call_all(context, builder, view, process, "_seed", run)
        _call_all(context, builder, view, process, "start")

    return types.none(kind, constants, state, int64, int64), emit


@intrinsic
def begin_again(_: Context, view: NumbaType) -> Any:
    """Give a part's variables their first values, and call `start`. Its streams go on."""

    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> None:
        for field, [part] in _variables(builder, view, *arguments, streams=False):
            _set_first_values(context, builder, field, part)
        _call_all(context, builder, view, arguments[0], "start")

    return types.none(view), emit
