"""The calls in each direction: from a kernel to a user's method, and from that to the library's."""

import ctypes
import inspect
import math
import numbers
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba import float64, int64, njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from ....parts import is_users
from ....parts.structure import Choice
from ....parts.users import describe, place_of
from ..fields import member, no_member, variable
from ..helpers import KERNEL_OPTIONS
from ..interpreter import call_python, pass_on_error, remembered
from ..layout import ViewType, view_type
from ..lookup import find_method, inherited, is_on_lanes
from ..methods import RETURNS_NOTHING, Call, method_call
from ..narrowing import Typed, convert
from ..rows import RowsType, make_rows
from ..vector import INT64, Builder, Context, NumbaType, Value
from . import words
from .functions import interpreted

ARMS_WORD = 3  # of a view


class InterpretedCall(Call):
    """Nothing has typed the method, so its result is taken as a float, unless it names an arm."""

    def _compile(self, base: type) -> NumbaType:
        self.callback = self._answer  # kernels hold its address
        return int64 if self.name in ("choose", "winner") else float64

    def _once(self, context: Context, builder: Builder, values: list[Value]) -> Typed:
        arguments = _store(context, builder, list(map(Typed, values, self.inner)))
        result = cgutils.alloca_once(builder, context.get_value_type(self.returned))

        def addresses(python: Any) -> list[Value]:
            return [python.long_from_longlong(builder.ptrtoint(one, INT64)) for one in (arguments, result)]

        pass_on_error(context, builder, call_python(context, builder, self.callback, addresses))
        return Typed(builder.load(result), self.returned)

    def _answer(self, arguments: int, result: int) -> None:
        value = interpreted(self.function)(*words.read(arguments, types.Tuple(self.inner), _part_at))
        if self.name == "show" and value is not None:
            raise TypeError(describe(RETURNS_NOTHING, *place_of(self.function)))
        if self.returned == float64:
            ctypes.c_double.from_address(result).value = math.nan if value is None else value
        elif isinstance(value, numbers.Integral | np.bool_):
            ctypes.c_int64.from_address(result).value = min(max(int(value), -1), 2**62)  # no arm stays none
        else:
            problem = f"{self.name}() must return a whole number, not {value!r}"
            raise TypeError(describe(problem, *place_of(self.function)))


class Run:
    """What `self` is in the interpreter: one run's view of a part."""

    __slots__ = ("_members", "_variables", "_view", "_words")
    _members: dict[str, Any]
    _variables: set[str]  # those of the members that are `PerRun`, each an array of one
    _view: ViewType
    _words: words.Words

    def __init__(self, view: ViewType, own: words.Words) -> None:
        fields = view.layout.fields
        members = dict(zip(fields, _members_reader(view)(own), strict=True))
        members |= {
            name: field.member.value for name, field in fields.items() if isinstance(field.member, Choice)
        }
        object.__setattr__(self, "_members", members | {"arms": own[ARMS_WORD]})
        object.__setattr__(self, "_variables", {name for name, field in fields.items() if field.shape == ()})
        object.__setattr__(self, "_view", view)
        object.__setattr__(self, "_words", own)

    def __getattr__(self, name: str) -> Any:
        if name in self._members:
            return self._members[name][0] if name in self._variables else self._members[name]
        found = find_method(self._view.owner, name)
        if found is None:
            raise AttributeError(no_member(self._view, name))
        function, base = found
        if is_users(function) and not is_on_lanes(base):
            return lambda *arguments, **named: interpreted(function)(self, *arguments, **named)
        return lambda *arguments, **named: self._call_compiled(name, _by_position(function, arguments, named))

    def __setattr__(self, name: str, value: float) -> None:
        if name not in self._variables:
            raise TypeError(
                f"cannot assign to {name!r}: only a variable declared with PerRun can be assigned"
            )
        self._members[name][0] = value

    def __dir__(self) -> list[str]:
        return list(self._members)

    def __repr__(self) -> str:
        shown = (
            f"{name}={getattr(self, name)!r}"
            for name, value in self._members.items()
            if not isinstance(value, Run)
        )
        return f"{self._view.owner.__name__}({', '.join(shown)})"

    def _inherited(self, after: type, name: str) -> Any:
        """What `super()` finds."""
        return getattr(self, inherited(self._view.owner, after, name))

    def _call_compiled(self, name: str, arguments: tuple[Any, ...]) -> Any:
        arguments = tuple(np.asarray(one) if isinstance(one, list) else one for one in arguments)
        given = [words.words_of(argument) for argument in arguments]
        caller = _method_caller(self._view, name, tuple(kind for kind, _ in given))
        return caller(self._words + tuple(word for _, own in given for word in own))


def _by_position(function: Any, arguments: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
    if not named:
        return arguments
    bound = inspect.signature(function).bind("self", *arguments, **named)
    bound.apply_defaults()
    return bound.args[1:]


def _part_at(view: ViewType, own: words.Words) -> Run:
    """Another study may come to use the same addresses, so a part is remembered only while a kernel runs."""
    known = remembered()
    if (view, own) not in known:
        known[view, own] = Run(view_type(view.structure, view.target, plain=True), own)
    return known[view, own]


Entry = Callable[[words.Words], Any]


@cache
def _members_reader(view: ViewType) -> Entry:
    """It gives the value of each member; or, for a `PerRun` variable, an array over it."""
    fields = view.layout.fields.values()
    kinds = [RowsType(field.type) if field.shape == () else field.type for field in fields]

    def emit(context: Context, builder: Builder, values: list[Value]) -> Value:
        [part] = values
        members = [
            make_rows(builder, variable(builder, part, field), INT64(1), INT64(field.size))
            if field.shape == ()
            else member(builder, part, field)
            for field in fields
        ]
        return context.make_tuple(builder, types.Tuple(kinds), members)

    return _entry([view], types.Tuple(kinds), emit)


@cache
def _method_caller(view: ViewType, name: str, kinds: tuple[NumbaType, ...]) -> Entry:
    call = method_call(view, name, kinds)

    def emit(context: Context, builder: Builder, values: list[Value]) -> Value:
        builder.place = True  # a user's call, whose line the traceback will show
        return call.emit(context, builder, values)

    return _entry([view, *kinds], call.result, emit)


def _entry(kinds: list[NumbaType], result: NumbaType, emit: Callable[..., Value]) -> Entry:
    """A Python function that runs what `emit` writes, on arguments that are given as words."""

    @intrinsic
    def run(_: Context, source: NumbaType, target: NumbaType) -> Any:
        def write(context: Context, builder: Builder, signature: Any, addresses: list[Value]) -> None:
            packed = context.get_value_type(types.Tuple(kinds)).as_pointer()
            values = cgutils.unpack_tuple(builder, builder.load(builder.inttoptr(addresses[0], packed)))
            value = convert(
                context, builder, Typed(emit(context, builder, values), result), words.in_words(result)
            )
            builder.store(value, builder.inttoptr(addresses[1], value.type.as_pointer()))

        return types.none(source, target), write

    compiled = njit(lambda source, target: run(source, target), **KERNEL_OPTIONS).compile((int64, int64))
    results = ctypes.c_int64 * words.count(result)

    def call(given: words.Words) -> Any:
        source = (ctypes.c_int64 * len(given))(*given)
        target = results()
        compiled(ctypes.addressof(source), ctypes.addressof(target))
        return words.read(ctypes.addressof(target), result, _part_at)

    return call


def _store(context: Context, builder: Builder, values: list[Typed]) -> Value:
    """Put values on the stack as words, and give their address."""
    crossing = [convert(context, builder, value, words.in_words(value.kind)) for value in values]
    return cgutils.alloca_once_value(builder, cgutils.make_anonymous_struct(builder, crossing))
