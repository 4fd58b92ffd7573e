"""The lane type, and conversions to it.

One lane is one run. The width is part of the type, and width 1 lowers to scalars under the same typing
rules, so every width computes the same bits.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import boolean, float32, float64, int32, types
from numba.core import cgutils
from numba.core.imputils import lower_cast
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

# Numba checks compiled code when it compiles it; to a static checker these values are opaque.
Lanes: TypeAlias = Any  # a number for each run of a block
Rows: TypeAlias = Any  # `Lanes` for each arm
Pointer: TypeAlias = Any  # to numbers in memory
NumbaType: TypeAlias = Any
Value: TypeAlias = Any  # an LLVM value
Builder: TypeAlias = Any
Context: TypeAlias = Any

BYTE = ir.IntType(8)
INT32 = ir.IntType(32)
INT64 = ir.IntType(64)
ADDRESS = BYTE.as_pointer()
PLAIN = (types.Integer, types.Float, types.Boolean)


class LanesType(types.Type):
    def __init__(self, dtype: NumbaType, width: int) -> None:
        self.dtype = types.unliteral(dtype)
        self.width = width
        super().__init__(f"Lanes({self.dtype}, {width})")

    def unify(self, context: Context, other: NumbaType) -> NumbaType:
        """A variable may start as a plain number and become lanes later."""
        return common(self, other)


def is_float(kind: NumbaType) -> bool:
    return isinstance(getattr(kind, "dtype", kind), types.Float)


def is_number(kind: NumbaType) -> bool:
    return isinstance(kind, (LanesType, *PLAIN))


def bits_in(dtype: NumbaType) -> int:
    return getattr(dtype, "bitwidth", 1)


def llvm_type(kind: NumbaType) -> Any:
    dtype = getattr(kind, "dtype", kind)
    width = getattr(kind, "width", 1)
    scalar = {float32: ir.FloatType(), float64: ir.DoubleType()}.get(dtype) or ir.IntType(bits_in(dtype))
    return scalar if width == 1 else ir.VectorType(scalar, width)


def common(*kinds: NumbaType) -> NumbaType:
    """The type that operands are converted to, or None unless one is lanes and all are numbers.

    A plain number never widens lanes, which keeps float32 and uint32 arithmetic at 32 bits.
    """
    lanes = [kind for kind in kinds if isinstance(kind, LanesType)]
    if not lanes or not all(map(is_number, kinds)):
        return None
    dtype = max((kind.dtype for kind in lanes), key=lambda dtype: (is_float(dtype), bits_in(dtype)))
    if any(map(is_float, kinds)):
        has_integers = any(isinstance(kind.dtype, types.Integer) for kind in lanes)
        dtype = dtype if is_float(dtype) and not has_integers else float64
    elif dtype == boolean and any(isinstance(kind, types.Integer) for kind in kinds):
        dtype = int32
    return LanesType(dtype, max(kind.width for kind in lanes))


def define(
    function: Any, typer: Callable[..., Any], emit: Callable[..., Value], *patterns: NumbaType
) -> None:
    """Teach Numba a built-in function or operator on our types: `typer` gives its signature, or None."""
    template = type("Typing", (AbstractTemplate,), {"key": function, "generic": lambda _, a, k: typer(*a)})
    infer_global(function, types.Function(template))
    lower_builtin(function, *patterns)(emit)


def lane_of(builder: Builder, value: Value, index: int) -> Value:
    return builder.extract_element(value, INT32(index)) if isinstance(value.type, ir.VectorType) else value


def from_lanes(builder: Builder, values: list[Value]) -> Value:
    if len(values) == 1:
        return values[0]
    vector = ir.VectorType(values[0].type, len(values))(ir.Undefined)
    for index, value in enumerate(values):
        vector = builder.insert_element(vector, value, INT32(index))
    return vector


def any_set(builder: Builder, mask: Value) -> Value:
    bits = ir.IntType(getattr(mask.type, "count", 1))
    return builder.icmp_unsigned("!=", builder.bitcast(mask, bits), bits(0))


def first_set(builder: Builder, mask: Value) -> Value:
    """The number of the first lane in which it holds. There must be one."""
    bits = builder.bitcast(mask, ir.IntType(mask.type.count))
    return builder.cttz(bits, ir.IntType(1)(1))


def _broadcast(builder: Builder, value: Value, width: int) -> Value:
    if width == 1:
        return value
    first = builder.insert_element(ir.VectorType(value.type, width)(ir.Undefined), value, INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INT32, width)(None))


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, llvm_type(kind))


@lower_cast(types.Number, LanesType)
@lower_cast(types.Boolean, LanesType)
def _from_plain(
    context: Context, builder: Builder, source: NumbaType, target: NumbaType, value: Value
) -> Value:
    return _broadcast(builder, context.cast(builder, value, source, target.dtype), target.width)


@lower_cast(LanesType, LanesType)
def _from_lanes(
    context: Context, builder: Builder, source: NumbaType, target: NumbaType, value: Value
) -> Value:
    if source.width == 1:
        return _from_plain(context, builder, source.dtype, target, value)
    if target.dtype == boolean:
        compare = builder.fcmp_unordered if is_float(source) else builder.icmp_unsigned
        return compare("!=", value, cgutils.get_null_value(value.type))
    signed = getattr(source.dtype, "signed", False)
    wider = bits_in(source.dtype) < bits_in(target.dtype)
    if is_float(source) and is_float(target):
        emit = builder.fpext if wider else builder.fptrunc
    elif is_float(source):
        emit = builder.fptosi
    elif is_float(target):
        emit = builder.sitofp if signed else builder.uitofp
    elif wider:
        emit = builder.sext if signed else builder.zext
    else:
        emit = builder.trunc
    return emit(value, llvm_type(target))


def _first_argument(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
    return arguments[0]


@intrinsic
def cast(_: Context, x: NumbaType, dtype: NumbaType) -> Any:
    """`x` as lanes of another number type. A plain number becomes one lane, which meets any width."""
    if is_number(x):
        kind = LanesType(dtype.instance_type, getattr(x, "width", 1))
        return kind(kind, dtype), _first_argument


@intrinsic
def bits_as(_: Context, x: NumbaType, dtype: NumbaType) -> Any:
    """The same bits, read as another number type of the same size."""
    kind = LanesType(dtype.instance_type, x.width)
    return kind(x, dtype), lambda _, builder, __, arguments: builder.bitcast(arguments[0], llvm_type(kind))


@intrinsic
def lane(_: Context, x: NumbaType, index: NumbaType) -> Any:
    """One lane, as a plain number."""

    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
        return arguments[0] if x.width == 1 else builder.extract_element(*arguments)

    return x.dtype(x, int32), emit


@intrinsic
def lane_numbers(_: Context, like: NumbaType) -> Any:
    """0, 1, 2, ... in as many lanes as `like` has."""
    kind = LanesType(int32, like.width)
    return kind(like), lambda _, builder, *__: from_lanes(builder, [INT32(i) for i in range(like.width)])


@intrinsic
def as_lanes(_: Context, numbers: NumbaType) -> Any:
    """A tuple of plain numbers, side by side."""

    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
        return from_lanes(builder, cgutils.unpack_tuple(builder, arguments[0]))

    return LanesType(numbers.dtype, len(numbers))(numbers), emit
