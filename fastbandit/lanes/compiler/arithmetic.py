"""Operators on lanes, each one IEEE or integer instruction.

Each signature asks for operands of one common type, so Numba inserts the conversions. Nothing carries a
fast-math flag: LLVM may not fuse or reorder, and every machine gives the same bits.
"""

import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import boolean, float64, int32
from numba.core import cgutils
from numba.extending import intrinsic

from .vector import (
    Builder,
    Context,
    LanesType,
    NumbaType,
    Value,
    any_set,
    common,
    define,
    is_float,
    is_number,
    lane_of,
    llvm_type,
)


def _as_numbers(dtype: NumbaType) -> NumbaType:
    return int32 if dtype == boolean else dtype


def _as_floats(dtype: NumbaType) -> NumbaType:
    return dtype if is_float(dtype) else float64


def _as_bits(dtype: NumbaType) -> NumbaType:
    return None if is_float(dtype) else dtype


def _elementwise(
    function: Any,
    arity: int,
    emit: Callable[..., Value],
    operands: NumbaType = _as_numbers,
    result: NumbaType = None,
) -> None:
    def typer(*kinds: NumbaType) -> Any:
        kind = common(*kinds) if len(kinds) == arity else None
        dtype = operands(kind.dtype) if kind else None
        if not kind or not dtype:
            return None
        operand = LanesType(dtype, kind.width)
        return LanesType(result or dtype, kind.width)(*[operand] * arity)

    def lower(_: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
        return emit(builder, signature.args[0], *arguments)

    define(function, typer, lower, *[LanesType] * arity)


def _instruction(name: str, builder: Builder, kind: NumbaType, *operands: Value) -> Value:
    return getattr(builder, f"f{name}" if is_float(kind) else name)(*operands)


def _llvm_function(name: str, builder: Builder, kind: NumbaType, *operands: Value) -> Value:
    suffix = f"f{kind.dtype.bitwidth}" if kind.width == 1 else f"v{kind.width}f{kind.dtype.bitwidth}"
    signature = ir.FunctionType(llvm_type(kind), [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, operands)


def _compare(symbol: str, builder: Builder, kind: NumbaType, x: Value, y: Value) -> Value:
    if is_float(kind):  # NaN differs from everything, and is in no order
        return (builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered)(symbol, x, y)
    return (builder.icmp_signed if kind.dtype.signed else builder.icmp_unsigned)(symbol, x, y)


def _pick(symbol: str, builder: Builder, kind: NumbaType, x: Value, y: Value) -> Value:
    return builder.select(_compare(symbol, builder, kind, x, y), x, y)


def _shift_right(builder: Builder, kind: NumbaType, x: Value, y: Value) -> Value:
    return (builder.ashr if kind.dtype.signed else builder.lshr)(x, y)


def _absolute(builder: Builder, kind: NumbaType, x: Value) -> Value:
    if is_float(kind):
        return _llvm_function("fabs", builder, kind, x)
    return _pick(">", builder, kind, x, builder.neg(x))


_emit: Any
for _name, _emit, _operands in [
    ("add", partial(_instruction, "add"), _as_numbers),
    ("sub", partial(_instruction, "sub"), _as_numbers),
    ("mul", partial(_instruction, "mul"), _as_numbers),
    ("truediv", partial(_instruction, "div"), _as_floats),
    ("and", partial(_instruction, "and_"), _as_bits),
    ("or", partial(_instruction, "or_"), _as_bits),
    ("xor", partial(_instruction, "xor"), _as_bits),
    ("lshift", partial(_instruction, "shl"), _as_bits),
    ("rshift", _shift_right, _as_bits),
]:
    _elementwise(getattr(operator, f"__{_name}__"), 2, _emit, _operands)
    _elementwise(getattr(operator, f"__i{_name}__"), 2, _emit, _operands)

for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _elementwise(getattr(operator, _name), 2, partial(_compare, _symbol), result=boolean)

_elementwise(operator.neg, 1, partial(_instruction, "neg"))
_elementwise(operator.invert, 1, partial(_instruction, "not_"), _as_bits)
_elementwise(abs, 1, _absolute)
_elementwise(max, 2, partial(_pick, ">"))
_elementwise(min, 2, partial(_pick, "<"))
_elementwise(math.sqrt, 1, partial(_llvm_function, "sqrt"), _as_floats)
_elementwise(np.rint, 1, partial(_llvm_function, "rint"), _as_floats)
_elementwise(math.floor, 1, partial(_llvm_function, "floor"), _as_floats)


@intrinsic
def where(_: Context, mask: NumbaType, x: NumbaType, y: NumbaType) -> Any:
    """`x` in the lanes where `mask` holds, and `y` in the others."""
    if all(map(is_number, (mask, x, y))):
        condition = LanesType(boolean, getattr(mask, "width", 1))
        kind = common(condition, x, y)
        signature = kind(LanesType(boolean, kind.width), kind, kind)
        return signature, lambda _, builder, __, arguments: builder.select(*arguments)


@intrinsic
def fma(_: Context, x: NumbaType, y: NumbaType, z: NumbaType) -> Any:
    """x·y + z, rounded once."""
    if kind := common(x, y, z, float64):
        signature = kind(kind, kind, kind)
        return signature, lambda _, builder, __, arguments: _llvm_function("fma", builder, kind, *arguments)


@intrinsic
def polynomial(_: Context, x: NumbaType, coefficients: NumbaType) -> Any:
    """Highest power first. A long one goes in x², which halves the chain that each step must wait for."""

    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
        plain = cgutils.unpack_tuple(builder, arguments[1])
        terms = [context.cast(builder, coefficient, float64, x) for coefficient in plain]
        point = arguments[0]

        def horner(terms: list[Value], point: Value) -> Value:
            return reduce(lambda total, term: _llvm_function("fma", builder, x, total, point, term), terms)

        if len(terms) < 10:
            return horner(terms, point)
        # The odd and the even powers are summed apart, so that the processor can overlap the two.
        square = builder.fmul(point, point)
        *high, constant = terms
        halves = [horner(high[-2::-2][::-1], square), horner(high[::-2][::-1], square)]
        return horner([*halves, constant], point)

    return x(x, coefficients), emit


@intrinsic
def sum_of_lanes(_: Context, x: NumbaType) -> Any:
    """A plain number, added up from the first lane to the last."""

    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
        return reduce(builder.fadd, (lane_of(builder, arguments[0], lane) for lane in range(x.width)))

    return x.dtype(x), emit


@intrinsic
def least_of_lanes(_: Context, x: NumbaType) -> Any:
    def emit(context: Context, builder: Builder, signature: Any, arguments: list[Value]) -> Value:
        lanes = (lane_of(builder, arguments[0], lane) for lane in range(x.width))
        return reduce(partial(_pick, "<", builder, x), lanes)

    return x.dtype(x), emit


@intrinsic
def any_lane(_: Context, mask: NumbaType) -> Any:
    """Whether `mask` holds in any run of the block: the one way from lanes to an `if` or a `while`."""
    if is_number(mask):
        signature = boolean(LanesType(boolean, getattr(mask, "width", 1)))
        return signature, lambda _, builder, __, arguments: any_set(builder, arguments[0])
