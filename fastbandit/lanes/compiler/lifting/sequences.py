"""Tuples, and loops over ranges and over state.

A range that differs between runs becomes the tuple (next, stop, step), of which `next` often stays plain.
"""

import operator
from typing import Any

from numba import boolean, int64, types

from ...extremes import largest, smallest
from ..arithmetic import where
from ..helpers import inline
from ..matrices import MatrixType
from ..narrowing import Typed, is_wide
from ..rows import RowsType
from ..vector import Lanes, LanesType
from .moves import Move, Site
from .statements import Writer, resolved
from .varying import shaped, widened

OVER_ROWS = {len: len, sum: sum, max: largest, min: smallest}


def on_sequences(site: Site, expression: Any) -> Move | None:
    """None if it is no operation on one, or has no rule."""
    operation = expression.op
    if operation == "build_tuple":
        kind = types.BaseTuple.from_types([site.kind(one) for one in expression.items])
        return Move(
            shaped(site.result, kind), lambda writer: writer.tuple_of([*map(writer.read, expression.items)])
        )
    if operation == "call":
        return _call(site, expression)
    if operation in ("pair_first", "pair_second"):
        return _item(site, expression.value, 0 if operation == "pair_first" else 1)
    if operation == "getiter":
        return _iterator(site, expression.value)
    if operation == "iternext":
        is_range = isinstance(site.kind(expression.value), types.BaseTuple)
        return (
            _next_in_range(site, expression.value)
            if is_range
            else _as_on_lanes(site, "iternext", [expression.value])
        )
    if operation in ("static_getitem", "exhaust_iter") and isinstance(
        site.plain(expression.value), types.BaseTuple
    ):
        if operation == "exhaust_iter":
            return copied(site, expression.value)
        return _item(site, expression.value, expression.index) if isinstance(expression.index, int) else None
    return None


def copied(site: Site, variable: Any) -> Move:
    return Move(shaped(site.result, site.kind(variable)), lambda writer: writer.read(variable))


def _item(site: Site, variable: Any, place: int) -> Move:
    kind = site.kind(variable)
    kinds = [kind.first_type, boolean] if isinstance(kind, types.Pair) else kind
    return Move(
        shaped(site.result, kinds[place]), lambda writer: writer.items_of(writer.read(variable))[place]
    )


def _call(site: Site, call: Any) -> Move | None:
    function = site.code.callee(call)
    if call.kws or call.vararg:
        return None
    kinds = [site.kind(argument) for argument in call.args]
    if function is range:
        return _range(site, call.args)
    if function in OVER_ROWS and len(kinds) == 1 and isinstance(kinds[0], RowsType | MatrixType):
        return _as_on_lanes(site, OVER_ROWS[function], call.args)
    if function in (enumerate, zip) and all(
        isinstance(kind, RowsType | types.IteratorType) or not is_wide(kind) for kind in kinds
    ):
        return _as_on_lanes(site, function, call.args)
    return None


def _as_on_lanes(site: Site, function: Any, operands: list[Any]) -> Move:
    """Lane code does the same with it."""
    _, signature = resolved(function, *(types.unliteral(site.kind(operand)) for operand in operands))
    return Move(
        shaped(site.result, signature.return_type),
        lambda writer: writer.apply(function, *map(writer.read, operands)),
    )


def _iterator(site: Site, variable: Any) -> Move:
    if isinstance(site.plain(variable), types.RangeType):
        return copied(site, variable)
    if not isinstance(site.plain(variable), types.BaseTuple):
        return _as_on_lanes(site, "getiter", [variable])
    wide = widened(site.kind(variable), site.width)
    return Move(
        resolved("getiter", wide)[1].return_type,
        lambda writer: writer.apply("getiter", writer.convert(writer.read(variable), wide)),
    )


def _range(site: Site, arguments: list[Any]) -> Move:
    given = [shaped(int64, site.kind(argument)) for argument in arguments]
    kind = types.BaseTuple.from_types(_with_defaults(given, int64, int64))

    def write(writer: Writer) -> Typed:
        ends = _with_defaults(
            [*map(writer.read, arguments)], writer.constant(0, int64), writer.constant(1, int64)
        )
        whole = writer.convert(writer.tuple_of(ends), kind)
        step = writer.items_of(whole)[2]
        return writer.redo_where(
            writer.apply(operator.eq, step, writer.constant(0, int64)), whole, keep=False
        )

    return Move(kind, write)


def _with_defaults(arguments: list[Any], start: Any, step: Any) -> list[Any]:
    """The start, stop and step of `range(*arguments)`."""
    return [start, *arguments, step] if len(arguments) == 1 else [*arguments, step][:3]


def _next_in_range(site: Site, variable: Any) -> Move:
    start, stop, step = site.kind(variable)
    following = step if is_wide(step) else start

    def write(writer: Writer) -> Typed:
        value, stop, step = writer.items_of(writer.read(variable))
        writer.changed[variable.name] = writer.tuple_of([writer.apply(operator.add, value, step), stop, step])
        return writer.tuple_of([value, writer.apply(_is_before, value, stop, step)])

    result = types.BaseTuple.from_types([start, LanesType(boolean, site.width)])
    return Move(result, write, changes={variable.name: types.BaseTuple.from_types([following, stop, step])})


@inline
def _is_before(value: Lanes, stop: Lanes, step: Lanes) -> Lanes:
    return where(step > 0, value < stop, value > stop)
