"""Where Numba's arithmetic silently differs from Python's, users' code gets Python's result or an error.

Each `lower` here is Numba's lowering of a user's function, so the errors name the user's line.
"""

import math
import operator
from typing import Any

from llvmlite import ir as llvm
from numba import boolean, float64, int64, types
from numba.core import cgutils, ir, ir_utils
from numba.core.compiler_machinery import FunctionPass, register_pass

from .vector import INT64, NumbaType, Value, is_float

DOUBLE = llvm.DoubleType()
TOO_LARGE = "this whole number passes 9.2e18: use floats, as in float(step) ** 4"
NEGATIVE_POWER = "this power of a whole number is negative: use floats, as in 2.0 ** -step"

ROUNDINGS = (int, round, math.floor, math.ceil, math.trunc)
LOGARITHMS = (math.log, math.log2, math.log10, math.log1p)
PARTIAL_FUNCTIONS = (*LOGARITHMS, math.sqrt, math.pow, pow, math.asin, math.acos, math.acosh, math.atanh)


@register_pass(mutates_CFG=False, analysis_only=False)
class NegativePowers(FunctionPass):
    """`step ** -1` is a float in Python. Its base is multiplied by 1.0, before any types are inferred."""

    _name = "fastbandit_negative_powers"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        code = state.func_ir
        for block in code.blocks.values():
            for statement in list(block.find_insts(ir.Assign)):
                power = statement.value
                if operation_of(power) is operator.pow and _is_negative_whole(code, power.rhs):
                    one = block.scope.redefine("$one", power.loc)
                    base = block.scope.redefine("$base", power.loc)
                    product = ir.Expr.binop(operator.mul, power.lhs, one, power.loc)
                    place = next(i for i, other in enumerate(block.body) if other is statement)
                    block.body[place:place] = [
                        ir.Assign(ir.Const(1.0, power.loc), one, power.loc),
                        ir.Assign(product, base, power.loc),
                    ]
                    power.lhs = base
        code._definitions = ir_utils.build_definitions(code.blocks)
        return True


def operation_of(expression: Any) -> Any:
    """The operator of `x + y` and of `x += y` alike, or None for anything else."""
    if not isinstance(expression, ir.Expr) or expression.op not in ("binop", "inplace_binop"):
        return None
    return expression.fn if expression.op == "binop" else expression.immutable_fn


def _is_negative_whole(code: Any, variable: Any) -> bool:
    value = ir_utils.guard(ir_utils.find_const, code, variable)
    return isinstance(value, int) and value < 0


def whole_operation(lower: Any, result: NumbaType, expression: Any) -> Value | None:
    """An operation on whole numbers that could overflow, with its check. None for any other."""
    operands = expression.lhs, expression.rhs
    emit = WHOLE_OPERATIONS.get(operation_of(expression))
    if not emit or not all(_is_whole(lower.typeof(operand.name)) for operand in operands):
        return None
    if lower.fndesc.calltypes[expression].return_type != int64:
        return None
    value = emit(lower, *(_loaded(lower, operand, int64) for operand in operands))
    return lower.context.cast(lower.builder, value, int64, result)


class DomainErrors:
    """One function's. They wait for it to return, since an exit would keep a loop from being vectorised."""

    def __init__(self, lower: Any) -> None:
        self.lower = lower
        self.calls: list[tuple[Value, Any, str]] = []  # for each that can fail: a flag, its line, a message
        self.exits: list[tuple[Any, Any]] = []  # an empty block for the checks, and the block after it

    def note(self, failed: Value, problem: str) -> None:
        builder = self.lower.builder
        with builder.goto_entry_block():
            flag = builder.alloca(cgutils.bool_t)
            builder.store(cgutils.false_bit, flag)
        builder.store(builder.or_(builder.load(flag), failed), flag)
        self.calls.append((flag, builder.place, problem))

    def raise_any(self) -> None:
        builder = self.lower.builder
        checks = builder.append_basic_block()
        after = builder.append_basic_block()
        builder.branch(checks)
        builder.position_at_end(after)
        self.exits.append((checks, after))

    def finish(self) -> None:
        """Write the checks, now that all the function's calls are known."""
        builder = self.lower.builder
        for checks, after in self.exits:
            with builder.goto_block(checks):
                for flag, place, problem in self.calls:
                    builder.place = place
                    _raise_if(self.lower, builder.load(flag), ValueError, problem)
                builder.branch(after)


class ImmediateErrors:
    """In place of `DomainErrors`, for a statement that is written on its own."""

    def __init__(self, lower: Any) -> None:
        self.lower = lower

    def note(self, failed: Value, problem: str) -> None:
        _raise_if(self.lower, failed, ValueError, problem)


def check_power(lower: Any, expression: Any, value: Value) -> None:
    """A negative float to a fractional power is NaN here, and a complex number in Python."""
    if (
        operation_of(expression) is operator.pow
        and value.type == DOUBLE
        and is_float(lower.typeof(expression.rhs.name))
    ):
        lower.domain_errors.note(
            lower.builder.fcmp_unordered("uno", value, value), "this power is not a real number"
        )


def check_call(lower: Any, function: Any, call: Any, value: Value) -> None:
    """Raise where Python would have, once `function` has given `value`."""
    builder = lower.builder
    returned = lower.fndesc.calltypes[call].return_type if call in lower.fndesc.calltypes else None
    kinds = [types.unliteral(lower.typeof(argument.name)) for argument in call.args]
    if function in ROUNDINGS and returned == int64 and kinds == [float64]:
        number = lower.loadvar(call.args[0].name)
        outside = builder.or_(
            builder.fcmp_unordered(">=", number, DOUBLE(2.0**63)),
            builder.fcmp_ordered("<", number, DOUBLE(-(2.0**63))),
        )
        _raise_if(lower, outside, OverflowError, "NaN, infinity or a float past 9.2e18 is no whole number")
    elif function in PARTIAL_FUNCTIONS and returned == float64 and value.type == DOUBLE:
        invalid = builder.fcmp_unordered("uno", value, value)
        if function is math.sqrt:  # judged by its argument, which is known sooner
            invalid = builder.fcmp_ordered("<", _loaded(lower, call.args[0], float64), DOUBLE(0))
        elif function in LOGARITHMS:
            invalid = builder.fcmp_unordered("==", value, DOUBLE(-math.inf))
        lower.domain_errors.note(invalid, f"math domain error: {function.__name__}() has no value here")
    elif function is pow and returned == int64 and len(kinds) == 2:
        _power(lower, *(_loaded(lower, argument, int64) for argument in call.args))


def _is_whole(kind: NumbaType) -> bool:
    return kind == boolean or isinstance(kind, types.Integer)


def _loaded(lower: Any, variable: Any, kind: NumbaType) -> Value:
    return lower.context.cast(lower.builder, lower.loadvar(variable.name), lower.typeof(variable.name), kind)


def _raise_if(lower: Any, condition: Value, error: type[Exception], problem: str) -> None:
    with cgutils.if_unlikely(lower.builder, condition):
        lower.context.call_conv.return_user_exc(lower.builder, error, (problem,))


def _unless_overflowed(lower: Any, outcome: Value) -> Value:
    value, overflowed = cgutils.unpack_tuple(lower.builder, outcome, 2)
    _raise_if(lower, overflowed, OverflowError, TOO_LARGE)
    return value


def _add(lower: Any, x: Value, y: Value) -> Value:
    return _unless_overflowed(lower, lower.builder.sadd_with_overflow(x, y))


def _subtract(lower: Any, x: Value, y: Value) -> Value:
    return _unless_overflowed(lower, lower.builder.ssub_with_overflow(x, y))


def _multiply(lower: Any, x: Value, y: Value) -> Value:
    return _unless_overflowed(lower, lower.builder.smul_with_overflow(x, y))


def _power(lower: Any, base: Value, exponent: Value) -> Value:
    """By repeated squaring."""
    builder = lower.builder
    _raise_if(lower, builder.icmp_signed("<", exponent, INT64(0)), ValueError, NEGATIVE_POWER)
    product, square = (cgutils.alloca_once_value(builder, first) for first in (INT64(1), base))
    bits = builder.sub(INT64(64), builder.ctlz(exponent, cgutils.false_bit))
    with cgutils.for_range(builder, bits) as loop:
        with builder.if_then(builder.icmp_signed(">", loop.index, INT64(0))):
            builder.store(_multiply(lower, builder.load(square), builder.load(square)), square)
        with builder.if_then(builder.trunc(builder.lshr(exponent, loop.index), cgutils.bool_t)):
            builder.store(_multiply(lower, builder.load(product), builder.load(square)), product)
    return builder.load(product)


def _shift_count(lower: Any, count: Value) -> Value:
    """LLVM leaves a shift by 64 or more undefined."""
    builder = lower.builder
    _raise_if(lower, builder.icmp_signed("<", count, INT64(0)), ValueError, "negative shift count")
    return builder.select(builder.icmp_signed("<", count, INT64(63)), count, INT64(63))


def _shift_right(lower: Any, x: Value, count: Value) -> Value:
    return lower.builder.ashr(x, _shift_count(lower, count))


def _shift_left(lower: Any, x: Value, count: Value) -> Value:
    builder = lower.builder
    value = builder.shl(x, _shift_count(lower, count))
    lost = builder.icmp_signed("!=", _shift_right(lower, value, count), x)
    lowest = builder.icmp_signed("==", value, INT64(-(2**63)))  # which −1 reaches and keeps, however far
    _raise_if(lower, builder.or_(lost, lowest), OverflowError, TOO_LARGE)
    return value


WHOLE_OPERATIONS = {
    operator.add: _add,
    operator.sub: _subtract,
    operator.mul: _multiply,
    operator.pow: _power,
    operator.lshift: _shift_left,
    operator.rshift: _shift_right,
}
