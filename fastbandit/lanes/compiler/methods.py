"""`self.name(...)` in compiled code, and the crossing between lanes and plain numbers.

Lane code that calls a method written for plain numbers has it lifted or, failing that, runs it once for each
lane. Plain code that calls a method written for lanes runs it at width 1.
"""

import inspect
from functools import cache, partial
from types import FunctionType
from typing import Any

from numba import boolean, float64, int64, typeof, types
from numba.core import cgutils
from numba.core.datamodel.models import handle_bound_function
from numba.core.errors import TypingError
from numba.core.typing.templates import AbstractTemplate, Signature
from numba.extending import intrinsic, lower_builtin, register_model

from ...parts import Apart, UserCodeError, is_users
from ...parts.users import describe, place_of
from . import lifting
from .functions import compile_plain
from .helpers import inline, outline
from .layout import ViewType, view_type
from .lookup import find_method, is_on_lanes
from .matrices import MatrixType
from .narrowing import Typed, all_lanes, convert, for_each_lane
from .plain_code import lowering_of
from .rows import RowsType
from .vector import PLAIN, Builder, Context, LanesType, NumbaType, Value, any_set, is_float, is_number

RETURNS_NOTHING = "show() must return nothing: write into the context, as in self.context[0] = 1"


@cache
def _compile_ours(function: FunctionType, base: type) -> Any:
    if is_on_lanes(base) or getattr(base, "_is_inlined", False):
        return inline(function)
    return outline(function) if issubclass(base, Apart) else compile_plain(function)


def retype(kind: NumbaType, plain: bool, width: int = 1) -> NumbaType:
    """The type that a value takes on the other side. Plain numbers are as wide as Python's own."""
    if isinstance(kind, types.BaseTuple):
        return types.BaseTuple.from_types([retype(item, plain, width) for item in kind])
    if isinstance(kind, ViewType):
        return view_type(kind.structure, kind.one().target, plain=plain)
    if isinstance(kind, MatrixType | RowsType) and not kind.shared:
        dtype = getattr(kind.item, "dtype", kind.item)
        return kind.of(dtype if plain else LanesType(dtype, 1))
    if not is_number(kind):
        return kind
    dtype = getattr(kind, "dtype", kind)
    if not plain:
        return LanesType(dtype, width)
    if is_float(dtype):
        return float64
    return boolean if dtype == boolean else int64


class Call:
    """One call of a method with given argument types, ready to be emitted.

    Attributes:
        plain: Whether the method is written for plain numbers.
        plan: How it is lifted, if it is.
        obstacle: Why it could not be.
    """

    def __init__(self, view: ViewType, name: str, kinds: tuple[NumbaType, ...]) -> None:
        self.function, base = find_method(view.owner, name)  # type: ignore[misc]
        self.view = view
        self.name = name.rpartition(":")[2]
        self.kinds = kinds
        self.plain = not is_on_lanes(base)
        self.defaults = self._defaults()
        self.is_for_one_run = view.copies > 1 or (self.plain and view.width > 1)
        given = (view, *kinds, *(default.kind for default in self.defaults))
        self.inner = tuple(map(self._inner_type, given))
        self.returned = self._compile(base)
        if self.is_for_one_run and isinstance(self.returned, RowsType | MatrixType):
            raise UserCodeError(
                describe(f"{self.name}() cannot return an array here", *place_of(self.function))
            )
        self.result = self.returned
        if self.plain != view.plain or self.is_for_one_run:
            self.result = retype(self.returned, view.plain, view.runs)
        self.plan: lifting.Plan | None = None
        self.obstacle: lifting.CannotLift | None = None
        if self.plain and view.width > 1:
            try:
                self.plan = lifting.plan_for(self.lowering, given, False, view.width)
            except lifting.CannotLift as obstacle:
                self.obstacle = obstacle.with_traceback(None)

    def _defaults(self) -> list[Typed]:
        """The Python values of the arguments that are left out."""
        try:
            arguments = inspect.signature(self.function).bind(self.view, *self.kinds)
        except TypeError as error:
            problem = f"{self.name}() is called with {len(self.kinds)} argument(s) after self: {error}"
            if self.view.plain:
                raise TypingError(problem) from None
            raise UserCodeError(describe(problem, *place_of(self.function))) from None
        arguments.apply_defaults()
        return [Typed(value, typeof(value)) for value in arguments.args[1 + len(self.kinds) :]]

    def _inner_type(self, kind: NumbaType) -> NumbaType:
        same_side = self.plain == self.view.plain and not self.is_for_one_run
        return kind if same_side or isinstance(kind, PLAIN) else retype(kind, self.plain)

    def _compile(self, base: type) -> NumbaType:
        """Returns the type of its result."""
        if is_users(self.function):
            dispatcher = compile_plain(self.function, self.view.structure.users_code)
        else:
            dispatcher = _compile_ours(self.function, base)
        dispatcher.compile(self.inner)
        self.compiled = dispatcher.overloads[self.inner]
        self.lowering: Any = lowering_of(self.compiled)
        returned = types.unliteral(self.compiled.signature.return_type)
        if isinstance(returned, types.Optional):
            problem = f"{self.name}() can return None, or end without returning a value: use -1 for no arm"
            raise UserCodeError(describe(problem, *place_of(self.function)))
        return returned

    def beside(self, name: str, *kinds: NumbaType) -> "Call":
        """A call of another method of the same part."""
        return method_call(self.view, name, kinds)

    def emit(self, context: Context, builder: Builder, values: list[Value]) -> Value:
        """`values` are the part and the arguments."""
        defaults = [context.get_constant_generic(builder, kind, value) for value, kind in self.defaults]
        kinds = [self.view, *self.kinds, *(default.kind for default in self.defaults)]
        arguments = list(zip(map(Typed, [*values, *defaults], kinds), self.inner, strict=True))
        once = partial(self._once, context, builder)
        if self.plan:
            returned = lifting.write(self.plan, builder, [*values, *defaults])
        elif self.is_for_one_run:
            return for_each_lane(context, builder, all_lanes(self.view.runs), arguments, once, self.result)
        else:
            self.check_arguments(context, builder, values)
            returned = once([convert(context, builder, *argument) for argument in arguments])
        return convert(context, builder, returned, self.result)

    def _is_from_users_code(self, builder: Builder) -> bool:
        """Whether this is a user's call of one of the library's methods."""
        return bool(getattr(builder, "place", None)) and not is_users(self.function)

    def check_arguments(
        self, context: Context, builder: Builder, values: list[Value], mask: Value = None
    ) -> None:
        """The library's methods check nothing. So a user's call first asks the part what it must refuse."""
        check = f"_refuses_{self.name}"
        if not self._is_from_users_code(builder) or not find_method(self.view.owner, check):
            return
        call = self.beside(check, *self.kinds)
        refused = Typed(call.emit(context, builder, values), call.result)
        lanes = convert(context, builder, refused, LanesType(boolean, self.view.runs))
        with cgutils.if_unlikely(
            builder, any_set(builder, lanes if mask is None else builder.and_(lanes, mask))
        ):
            needs = self.view.owner._needs[check]  # type: ignore[attr-defined]
            context.call_conv.return_user_exc(builder, ValueError, (f"{self.view.owner.__name__}.{needs}",))

    def _once(self, context: Context, builder: Builder, values: list[Value]) -> Typed:
        context.add_linking_libs([self.compiled.library])
        call = builder, self.compiled.fndesc, self.compiled.signature, values
        needs = getattr(self.view.owner, "_needs", {}).get(self.name)
        if not needs or not self._is_from_users_code(builder):
            return Typed(context.call_internal(*call), self.returned)
        status, result = context.call_internal_no_propagate(*call)  # raised again, to name the user's line
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_user_exc(builder, ValueError, (needs,))
        return Typed(result, self.returned)


@cache
def method_call(view: ViewType, name: str, kinds: tuple[NumbaType, ...]) -> Call:
    function, base = find_method(view.owner, name)  # type: ignore[misc]
    if view.target.debug and is_users(function) and not is_on_lanes(base):
        from .debugging import InterpretedCall

        return InterpretedCall(view, name, kinds)
    return Call(view, name, kinds)


class MethodType(types.BoundFunction):
    def __init__(self, view: ViewType, name: str) -> None:
        super().__init__(type("Typing", (AbstractTemplate,), {"key": name, "generic": None}), view)

    @property
    def key(self) -> Any:
        return self.this, self.typing_key

    def call(self, kinds: tuple[NumbaType, ...]) -> Call:
        return method_call(self.this, self.typing_key, tuple(map(types.unliteral, kinds)))

    def get_call_type(
        self, context: Context, kinds: tuple[NumbaType, ...], keywords: dict[str, NumbaType]
    ) -> Any:
        if keywords:
            raise TypingError(f"pass the arguments of {self.typing_key}() by position, not by name")
        call = self.call(kinds)
        return Signature(call.result, call.kinds, self.this)

    def get_impl_key(self, signature: Any) -> Any:
        return _implementation_key(self.typing_key)


register_model(MethodType)(handle_bound_function)


@cache
def _implementation_key(name: str) -> str:
    key = f"fastbandit.{name}"

    @lower_builtin(key, ViewType, types.VarArg(types.Any))
    def lower(context: Context, builder: Builder, signature: Any, values: list[Value]) -> Value:
        return method_call(signature.args[0], name, signature.args[1:]).emit(context, builder, list(values))

    return key


@intrinsic(prefer_literal=True)
def answer(_: Context, view: NumbaType, method: NumbaType, value: NumbaType, dtype: NumbaType) -> Any:
    """What a part's `method` returned, as lanes of `dtype`. The method may be a user's, so it is checked."""
    whole = not is_float(dtype.instance_type)
    if not is_number(value) or (whole and is_float(value)):
        wanted = "a whole number" if whole else "a number"
        got = getattr(value, "dtype", value)
        problem = f"{method.literal_value}() must return {wanted}, not {got}"
        raise UserCodeError(describe(problem, *place_of(getattr(view.owner, method.literal_value))))
    # Whole numbers keep their size until their range has been checked.
    own = whole and isinstance(value, LanesType) and value.dtype != boolean
    kind = LanesType(value.dtype if own else dtype.instance_type, view.width * view.copies)
    return kind(view, method, kind, dtype), lambda _, __, ___, arguments: arguments[2]


@intrinsic(prefer_literal=True)
def no_answer(_: Context, view: NumbaType, method: NumbaType, value: NumbaType) -> Any:
    """Refuse a result from a method that should have written to its part. The debugger checks for itself."""
    if value != types.none and not view.target.debug:
        raise UserCodeError(describe(RETURNS_NOTHING, *place_of(getattr(view.owner, method.literal_value))))
    return types.none(view, method, value), lambda *_: None


@intrinsic(prefer_literal=True)
def blame(_: Context, view: NumbaType, method: NumbaType, problem: NumbaType) -> Any:
    """Stop the study with an error that points at a part's method."""
    message = describe(problem.literal_value, *place_of(getattr(view.owner, method.literal_value)))
    return types.none(view, method, problem), partial(_raise, message)


@intrinsic(prefer_literal=True)
def refuse(_: Context, problem: NumbaType) -> Any:
    """`raise ValueError(problem)`, for helpers."""
    return types.none(problem), partial(_raise, problem.literal_value)


def _raise(message: str, context: Context, builder: Builder, *_: Any) -> None:
    with builder.if_then(cgutils.true_bit):  # Numba goes on writing after the return
        context.call_conv.return_user_exc(builder, ValueError, (message,))
