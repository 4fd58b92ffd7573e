"""Calls from lifted code: to other plain code, which is lifted in turn, and to methods written for lanes."""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numba import int64, typeof, types
from numba.core import ir
from numba.core.errors import TypingError

from ..layout import ViewType
from ..narrowing import Typed
from ..plain_code import PlainLower, lowering_of
from ..vector import LanesType, NumbaType
from .moves import Move, Site, lane_by_lane
from .statements import Writer
from .varying import CannotLift, shaped

if TYPE_CHECKING:
    from .planning import Plan

Planner = Callable[[PlainLower, tuple[NumbaType, ...], bool, int], "Plan"]
Argument = Any  # a variable, or a constant with its type


def call(site: Site, expression: Any, plan_for: Planner) -> Move:
    function = site.kind(expression.func)
    name = name_of(site, expression)
    if expression.vararg:
        return lane_by_lane(site, name)
    try:
        if isinstance(getattr(function, "this", None), ViewType):
            return _method(site, expression, plan_for)
        if isinstance(function, types.Dispatcher):
            return _helper(site, expression, plan_for)
    except CannotLift as obstacle:
        name = f"{name}, which {obstacle}"
    return lane_by_lane(site, name)


def name_of(site: Site, expression: Any) -> str:
    function = site.kind(expression.func)
    known = getattr(function, "dispatcher", None) or getattr(function, "typing_key", function)
    name = getattr(known, "__name__", str(known)).rpartition(":")[2]
    owner = getattr(getattr(function, "this", None), "owner", None)
    return f"{owner.__name__}.{name}()" if owner and name == known else f"{name}()"


def _helper(site: Site, expression: Any, plan_for: Planner) -> Move:
    signature = site.code.fndesc.calltypes[expression]
    code = lowering_of(site.kind(expression.func).dispatcher.overloads[signature.args])
    if code is None or any(
        isinstance(kind, types.StarArgTuple | types.StarArgUniTuple) for kind in signature.args
    ):
        raise CannotLift("is compiled for one run")
    given = signature.pysig.bind(*expression.args, **dict(expression.kws))
    given.apply_defaults()
    arguments = [one if isinstance(one, ir.Var) else Typed(one, typeof(one)) for one in given.args]
    return _lifted(site, code, arguments, plan_for)


def _method(site: Site, expression: Any, plan_for: Planner) -> Move:
    method = site.kind(expression.func)
    if method.this.copies > 1:
        raise CannotLift("keeps its runs apart")
    for_one_run = site.plain(expression.func).call(site.code.fndesc.calltypes[expression].args)
    if for_one_run.plain:
        if for_one_run.lowering is None:
            raise CannotLift("is compiled for one run")
        arguments = [expression.func, *expression.args, *for_one_run.defaults]
        move = _lifted(site, for_one_run.lowering, arguments, plan_for)
        return (
            _checked(site, expression, move) if site.code.checks and not for_one_run.lowering.checks else move
        )
    can_leave_out = hasattr(method.this.owner, "_leave_out")
    if site.masked and not can_leave_out:
        raise CannotLift("needs all the runs, and only some of them call it")
    kinds = tuple(types.unliteral(site.kind(argument)) for argument in expression.args)
    try:
        on_lanes = method.call(kinds)
    except TypingError:
        raise CannotLift("takes a plain number where this gives it one for each run") from None

    def write(writer: Writer) -> Typed:
        part = writer.read(expression.func).value
        arguments = [*map(writer.read, expression.args)]
        if writer.mask is None:
            values = [part, *(argument.value for argument in arguments)]
            return Typed(on_lanes.emit(writer.context, writer.builder, values), on_lanes.result)
        return _draw(writer, on_lanes, part, arguments)

    return Move(shaped(site.result, on_lanes.result), write)


def _checked(site: Site, expression: Any, move: Move) -> Move:
    """A user's call of one of the library's plain methods."""
    call = site.kind(expression.func).call(tuple(map(site.kind, expression.args)))

    def write(writer: Writer) -> Typed:
        values = [writer.read(variable).value for variable in (expression.func, *expression.args)]
        call.check_arguments(writer.context, writer.builder, values, writer.mask)
        return move.write(writer)

    return move._replace(write=write)


def _draw(writer: Writer, draw: Any, stream: Any, arguments: list[Typed]) -> Typed:
    """All lanes draw, and then the idle ones take it back."""

    def emit(call: Any, *given: Typed) -> Typed:
        values = [stream, *(one.value for one in given)]
        return Typed(call.emit(writer.context, writer.builder, values), call.result)

    idle = writer.apply(operator.invert, writer.active)
    saved = emit(draw.beside("_leave_out", idle.kind), idle)
    drawn = emit(draw, *(_harmless(writer, argument) for argument in arguments))
    emit(draw.beside("_take_back", idle.kind, saved.kind), idle, saved)
    return drawn


def _harmless(writer: Writer, argument: Typed) -> Typed:
    """Every draw takes 1 for any of its numbers."""
    if not isinstance(argument.kind, LanesType):
        return argument
    return writer.unless_idle(argument, lambda: writer.convert(writer.constant(1, int64), argument.kind))


def _lifted(site: Site, code: PlainLower, arguments: list[Argument], plan_for: Planner) -> Move:
    """Its statements are written here, under this statement's mask."""

    def kind_of(argument: Argument) -> NumbaType:
        kind = argument.kind if isinstance(argument, Typed) else site.kind(argument)
        return kind.this if isinstance(kind, types.BoundFunction) else kind  # a method stands for its `self`

    plan = plan_for(code, tuple(map(kind_of, arguments)), site.masked, site.width)

    def write(writer: Writer) -> Typed:
        values = [
            writer.context.get_constant_generic(writer.builder, one.kind, one.value)
            if isinstance(one, Typed)
            else writer.read(one).value
            for one in arguments
        ]
        return writer.inline(plan, values)

    return Move(shaped(site.result, plan.result), write, callee=plan)
