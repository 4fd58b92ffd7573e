"""Calls from users' compiled code back into Python: to print, and to let a long loop be stopped."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from llvmlite import ir as llvm
from numba import boolean, types
from numba.core import analysis, cgutils, ir, ir_utils
from numba.core.errors import TypingError

from .vector import INT64, Builder, Context, NumbaType, Value, is_float, is_number

PAUSE = "fastbandit.pause"  # a function that returns whether Python raised
PAUSE_TYPE = llvm.FunctionType(cgutils.bool_t, [])
ROUNDS_BETWEEN_PAUSES = 2**16

_on_pause: ContextVar[Callable[[], None]] = ContextVar("on_pause", default=lambda: None)
_remembered: ContextVar[dict[object, Any]] = ContextVar("remembered")


@contextmanager
def kernel_running(on_pause: Callable[[], None]) -> Iterator[None]:
    """Wrap a call of a kernel. Long loops in users' code call `on_pause` now and then, and it may raise."""
    pause_token = _on_pause.set(on_pause)
    memory_token = _remembered.set({})
    try:
        yield
    finally:
        _on_pause.reset(pause_token)
        _remembered.reset(memory_token)


def remembered() -> dict[object, Any]:
    """Where Python code that a kernel calls may keep things, until that kernel returns."""
    return _remembered.get()


def _pause() -> None:
    """On the main thread, merely running Python code delivers a pending Ctrl-C."""
    _on_pause.get()()


def ends_of_unbounded_loops(code: Any) -> frozenset[int]:
    """The ids of the jumps back to the top of each loop, but for loops over the arms."""
    ends = set()
    for header, loop in analysis.compute_cfg_from_blocks(code.blocks).loops().items():
        if not ir_utils.guard(_is_over_arms, code, code.blocks[header]):
            jumps = (code.blocks[label].terminator for label in loop.body)
            ends |= {id(jump) for jump in jumps if header in jump.get_targets()}
    return frozenset(ends)


def _is_over_arms(code: Any, header: Any) -> bool:
    """Whether this block heads `for ... in range(self.arms)`."""
    nexts = list(header.find_exprs("iternext"))
    if not nexts:
        return False
    iterator = ir_utils.get_definition(code, nexts[0].value)
    iterable = ir_utils.get_definition(code, iterator.value) if _is(iterator, "getiter") else None
    if not iterable or not _is(iterable, "call") or len(iterable.args) != 1:
        return False
    end = ir_utils.get_definition(code, iterable.args[0])
    return _is(end, "getattr") and end.attr == "arms"


def _is(expression: Any, operation: str) -> bool:
    return isinstance(expression, ir.Expr) and expression.op == operation


def count_round(context: Context, builder: Builder, rounds: Value) -> None:
    """Count one more round of a function's loops, and pause after every so many."""
    count = builder.add(builder.load(rounds), INT64(1))
    builder.store(count, rounds)
    due = builder.icmp_unsigned("==", builder.urem(count, INT64(ROUNDS_BETWEEN_PAUSES)), INT64(0))
    with cgutils.if_unlikely(builder, due):
        pass_on_error(context, builder, builder.call(_pause_function(context, builder.module), []))


def _pause_function(context: Context, module: llvm.Module) -> llvm.Function:
    """It is a function of its own so that a GPU can put another in its place."""
    function = cgutils.get_or_insert_function(module, PAUSE_TYPE, PAUSE)
    if function.is_declaration:
        function.linkage = "linkonce"
        function.attributes.add("cold")
        builder = llvm.IRBuilder(function.append_basic_block())
        builder.ret(call_python(context, builder, _pause, lambda python: []))
    return function


def emit_print(lower: Any, instruction: Any) -> None:
    """Numba's own `print` needs a context that inlined functions lack."""
    context = lower.context
    builder = lower.builder
    if instruction.vararg:
        raise TypingError("print takes only single values here")

    def arguments(python: Any) -> list[Value]:
        names = [argument.name for argument in instruction.args]
        return [_as_object(context, python, lower.typeof(name), lower.loadvar(name)) for name in names]

    pass_on_error(context, builder, call_python(context, builder, _print, arguments))


def _print(*values: object) -> None:
    print(" ".join(map(str, values)) + "\n", end="")  # in one piece, in case other threads print too


def _as_object(context: Context, python: Any, kind: NumbaType, value: Value) -> Value:
    builder = python.builder
    if isinstance(kind, types.StringLiteral):
        return python.string_from_string(context.insert_const_string(builder.module, kind.literal_value))
    if isinstance(kind, types.BaseTuple):
        pairs = zip(kind, cgutils.unpack_tuple(builder, value, len(kind)), strict=True)
        items = [_as_object(context, python, *pair) for pair in pairs]
        packed = python.tuple_pack(items)
        for item in items:
            python.decref(item)
        return packed
    if not is_number(kind):
        raise TypingError("print takes numbers, tuples and fixed text here: print one arm's value at a time")
    dtype = types.unliteral(getattr(kind, "dtype", kind))  # code that prints runs on one lane
    if dtype == boolean:
        return python.bool_from_bool(value)
    if is_float(dtype):
        return python.float_from_double(context.cast(builder, value, dtype, types.float64))
    return python.long_from_longlong(context.cast(builder, value, dtype, types.int64))


def call_python(
    context: Context, builder: Builder, function: Callable[..., None], arguments: Callable[[Any], list[Value]]
) -> Value:
    """Returns whether it raised. Users' kernels are never kept on disk, so they may hold its address."""
    python = context.get_python_api(builder)
    lock = python.gil_ensure()
    objects = arguments(python)
    result = python.call_function_objargs(builder.inttoptr(INT64(id(function)), python.pyobj), objects)
    for item in (*objects, result):
        python.decref(item)
    python.gil_release(lock)
    return cgutils.is_null(builder, result)


def pass_on_error(context: Context, builder: Builder, raised: Value) -> None:
    with cgutils.if_unlikely(builder, raised):
        context.call_conv.return_exc(builder)
