"""`self.name(...)` in compiled code, and the crossing between lanes and plain numbers.

Lane code that calls a method written for plain numbers runs it once for each lane. Plain code that calls a
method written for lanes runs it at width 1.
"""

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from numba import boolean, float64, int64, types
from numba.core import cgutils
from numba.core.datamodel.models import handle_bound_function
from numba.core.errors import TypingError
from numba.core.typing.templates import AbstractTemplate, Signature
from numba.extending import intrinsic, lower_builtin, register_model

from ...parts import UserCodeError, is_users
from ...parts.users import describe, place_of
from .helpers import inline, outline
from .layout import ViewType, view_type
from .matrices import MatrixType
from .rows import RowsType, load, one_lane_of, store
from .users_code import compile_users
from .vector import (
    INT64,
    PLAIN,
    Builder,
    Context,
    LanesType,
    NumbaType,
    Value,
    from_lanes,
    is_float,
    is_number,
    llvm_type,
)


def find_method(owner: type, name: str) -> tuple[Callable[..., Any], type] | None:
    """The function, and the class that defines it."""
    for base in owner.__mro__:
        if name in vars(base):
            return (vars(base)[name], base) if inspect.isfunction(vars(base)[name]) else None
    return None


@cache
def _compile_ours(function: Callable[..., Any], plain: bool) -> Any:
    return outline(function) if plain else inline(function)


def _is_per_run(kind: NumbaType) -> bool:
    """Whether it is state with a shape, and not a parameter's numbers."""
    return isinstance(kind, MatrixType) or (isinstance(kind, RowsType) and not kind.shared)


def _retype(kind: NumbaType, plain: bool, width: int = 1) -> NumbaType:
    """The type that a value takes on the other side. Plain numbers are as wide as Python's own."""
    if isinstance(kind, types.BaseTuple):
        return types.BaseTuple.from_types([_retype(item, plain, width) for item in kind])
    if isinstance(kind, ViewType):
        return view_type(kind.structure, kind.target, plain=plain)
    if _is_per_run(kind):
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


def _convert(context: Context, builder: Builder, value: Value, source: NumbaType, target: NumbaType) -> Value:
    """Between the two types of one run's value."""
    if isinstance(source, types.BaseTuple):
        items = zip(cgutils.unpack_tuple(builder, value), source, target, strict=True)
        return context.make_tuple(builder, target, [_convert(context, builder, *item) for item in items])
    if is_number(source) and source != target:
        return context.cast(
            builder, value, getattr(source, "dtype", source), getattr(target, "dtype", target)
        )
    return value


class Call:
    """One call of a method with given argument types, ready to be emitted."""

    def __init__(self, view: ViewType, name: str, kinds: tuple[NumbaType, ...]) -> None:
        function, base = find_method(view.owner, name)  # type: ignore[misc]
        self.view = view
        self.name = name
        self.kinds = kinds
        self.plain = not vars(base).get("_on_lanes", False)
        try:
            arguments = inspect.signature(function).bind(view, *kinds)
        except TypeError as error:
            problem = f"{name}() is called with {len(kinds)} argument(s) after self: {error}"
            if view.plain:
                raise TypingError(problem) from None
            raise UserCodeError(describe(problem, *place_of(function))) from None
        arguments.apply_defaults()
        self.defaults = arguments.args[1 + len(kinds) :]
        given = [view, *kinds, *(float64 if isinstance(value, float) else int64 for value in self.defaults)]
        self.inner = [self._inner_type(kind) for kind in given]
        users = is_users(function)
        dispatcher = (
            compile_users(function, view.structure.users_code)
            if users
            else _compile_ours(function, self.plain)
        )
        dispatcher.compile(tuple(self.inner))
        self.compiled = dispatcher.overloads[tuple(self.inner)]
        self.returned = types.unliteral(self.compiled.signature.return_type)
        self.result = self.returned
        if self.plain != view.plain or view.copies > 1:
            self.result = _retype(self.returned, view.plain, view.copies)
        if isinstance(self.returned, types.Optional):
            problem = f"{name}() can reach its end without returning a value"
            raise UserCodeError(describe(problem, *place_of(function)))

    def _inner_type(self, kind: NumbaType) -> NumbaType:
        same_side = self.plain == self.view.plain and self.view.copies == 1
        if same_side or isinstance(kind, PLAIN):
            return kind
        return _retype(kind, self.plain)

    def emit(self, context: Context, builder: Builder, values: list[Value]) -> Value:
        if self.view.copies > 1:
            return self._for_each_lane(context, builder, values)
        return _convert(context, builder, self._once(context, builder, values), self.returned, self.result)

    def _once(self, context: Context, builder: Builder, values: list[Value]) -> Value:
        kinds = [self.view, *self.kinds]
        crossing = zip(values, kinds, self.inner, strict=False)
        values = [_convert(context, builder, *argument) for argument in crossing]
        values += map(context.get_constant, self.inner[len(kinds) :], self.defaults)
        context.add_linking_libs([self.compiled.library])
        call = builder, self.compiled.fndesc, self.compiled.signature, values
        if self.view.structure.users_code or not hasattr(builder, "place"):
            return context.call_internal(*call)
        status, result = context.call_internal_no_propagate(*call)  # raised again, to name the user's line
        needs = getattr(self.view.owner, "_needs", {}).get(self.name, "other values than these")
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_user_exc(builder, ValueError, (f"{self.name}() needs {needs}",))
        return result

    def _for_each_lane(self, context: Context, builder: Builder, values: list[Value]) -> Value:
        """Lanes go in and come out through arrays on the stack."""
        width = self.view.copies
        is_tuple = isinstance(self.result, types.BaseTuple)
        results = [
            kind for kind in (self.result if is_tuple else [self.result]) if isinstance(kind, LanesType)
        ]
        outputs = [cgutils.alloca_once(builder, llvm_type(kind.dtype), width) for kind in results]
        inputs = {}
        for i, kind in enumerate(self.kinds, 1):
            if getattr(kind, "width", 1) > 1:
                inputs[i] = cgutils.alloca_once(builder, llvm_type(kind.dtype), width)
                for lane in range(width):
                    one = builder.extract_element(values[i], INT64(lane))
                    store(builder, one, builder.gep(inputs[i], [INT64(lane)]))
        with cgutils.for_range(builder, INT64(width)) as loop:
            own = [self.view.copy(builder, values[0], loop.index), *values[1:]]
            for i, kind in enumerate(self.kinds, 1):
                if _is_per_run(kind):
                    own[i] = one_lane_of(builder, kind, values[i], loop.index)
            for i, array in inputs.items():
                own[i] = load(builder, builder.gep(array, [loop.index]))
            returned = self._once(context, builder, own)
            items = cgutils.unpack_tuple(builder, returned) if is_tuple else [returned]
            for item, array in zip(items, outputs, strict=False):
                store(builder, item, builder.gep(array, [loop.index]))
        lanes = [
            from_lanes(builder, [load(builder, builder.gep(array, [INT64(lane)])) for lane in range(width)])
            for array in outputs
        ]
        if is_tuple:
            return context.make_tuple(builder, self.result, lanes)
        return lanes[0] if lanes else context.get_constant_null(self.result)


method_call = cache(Call)


class MethodType(types.BoundFunction):
    def __init__(self, view: ViewType, name: str) -> None:
        super().__init__(type("Typing", (AbstractTemplate,), {"key": name, "generic": None}), view)

    @property
    def key(self) -> Any:
        return self.this, self.typing_key

    def get_call_type(
        self, context: Context, kinds: tuple[NumbaType, ...], keywords: dict[str, NumbaType]
    ) -> Any:
        if keywords:
            raise TypingError(f"pass the arguments of {self.typing_key}() by position, not by name")
        kinds = tuple(map(types.unliteral, kinds))
        return Signature(method_call(self.this, self.typing_key, kinds).result, kinds, self.this)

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
