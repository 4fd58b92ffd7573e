"""Choosing the rule for an operator, or for a function of numbers."""

import operator
from typing import Any

from numba import boolean, float64, int64, types

from ..narrowing import Typed, is_wide
from ..plain_code import is_square_root
from ..python_numbers import operation_of
from ..vector import LanesType, NumbaType
from .moves import Move, Site
from .operations import ON_BOOLEANS, ON_FLOATS, ON_WHOLE_NUMBERS, SQUARE_ROOT, Rule
from .statements import Writer

RULES = {boolean: ON_BOOLEANS, int64: ON_WHOLE_NUMBERS, float64: ON_FLOATS}  # by the widest operand


def on_numbers(site: Site, expression: Any) -> Move | None:
    """None if there is no rule for it."""
    function, operands = _taken_apart(site, expression)
    signature = site.code.fndesc.calltypes.get(expression)
    if signature is None or not operands:
        return None
    result = types.unliteral(signature.return_type)
    if any(types.unliteral(kind) not in RULES for kind in [result, site.result, *map(site.plain, operands)]):
        return None
    if function in (min, max):
        return _extreme(site, function, operands, result)
    dtypes = [types.unliteral(kind) for kind in signature.args]
    if len(dtypes) != len(operands) or any(dtype not in RULES for dtype in dtypes):
        return None
    if is_square_root(expression):
        return _by_rule(site, SQUARE_ROOT, operands[:1], [float64], result)
    if function is operator.pow and (dtypes[1] != int64 or is_wide(site.kind(operands[1]))):
        return None
    if expression.op == "call" and len(operands) > 1:
        return None
    rule = RULES[max(dtypes, key=list(RULES).index)].get(function)
    return rule and _by_rule(site, rule, operands, dtypes, result)


def _taken_apart(site: Site, expression: Any) -> tuple[Any, list[Any]]:
    if expression.op == "unary":
        return expression.fn, [expression.value]
    if expression.op == "call" and not expression.kws and not expression.vararg:
        return site.code.callee(expression), expression.args
    function = operation_of(expression)
    return function, [expression.lhs, expression.rhs] if function else []


def _operand(writer: Writer, variable: Any, dtype: NumbaType) -> Typed:
    given = writer.read(variable)
    return writer.convert(given, LanesType(dtype, writer.width) if is_wide(given.kind) else dtype)


def _by_rule(site: Site, rule: Rule, operands: list[Any], dtypes: list[NumbaType], result: NumbaType) -> Move:
    def write(writer: Writer) -> Typed:
        arguments = [_operand(writer, *pair) for pair in zip(operands, dtypes, strict=True)]
        usual = writer.convert(writer.apply(rule.usual, *arguments), LanesType(result, site.width))
        if rule.doubt is None or (rule.only_errors and not site.code.checks):
            return usual
        return writer.redo_where(writer.apply(rule.doubt, *arguments), usual, keep=not rule.only_errors)

    return Move(LanesType(site.result, site.width), write)


def _extreme(site: Site, function: Any, operands: list[Any], result: NumbaType) -> Move:
    def write(writer: Writer) -> Typed:
        lanes = LanesType(result, site.width)
        extreme, *others = (writer.convert(writer.read(operand), lanes) for operand in operands)
        for other in others:  # in this order, a tie or a NaN keeps the earlier one, as in Python
            extreme = writer.apply(function, other, extreme)
        return extreme

    return Move(LanesType(site.result, site.width), write)
