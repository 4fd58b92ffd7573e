"""Writing one lifted statement."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from numba import boolean, types
from numba.core import cgutils, ir
from numba.core.registry import cpu_target

from ..arithmetic import where
from ..narrowing import Typed, all_lanes, convert, for_each_lane
from ..plain_code import PlainLower
from ..vector import Builder, LanesType, NumbaType, Value, any_set

if TYPE_CHECKING:
    from .planning import Plan


@cache
def resolved(function: Any, *kinds: NumbaType) -> tuple[Any, Any]:
    """How Numba knows a function, or an operation by name, and its signature for these types."""
    typing = cpu_target.typing_context
    known = function if isinstance(function, str) else typing.resolve_value_type(function)
    return known, typing.resolve_function_type(known, kinds, {})


class Writer:
    """`mask` holds in the runs that have reached the statement, or is None if all have."""

    def __init__(
        self,
        code: PlainLower,
        builder: Builder,
        width: int,
        mask: Value | None,
        statement: Any,
        operands: list[Any],
        read: Callable[[Any], Typed],
    ) -> None:
        self.code = code
        self.context = code.context
        self.builder = builder
        self.width = width
        self.mask = mask
        self.statement = statement
        self.operands = operands
        self.read = read
        self.changed: dict[str, Typed] = {}  # variables other than the statement's target

    @property
    def active(self) -> Typed:
        return Typed(
            all_lanes(self.width) if self.mask is None else self.mask, LanesType(boolean, self.width)
        )

    def argument(self, place: int) -> Typed:
        """One of the function's own."""
        raise NotImplementedError

    def inline(self, plan: "Plan", arguments: list[Value]) -> Typed:
        """Write another function here, under this statement's mask."""
        raise NotImplementedError

    def constant(self, value: float, kind: NumbaType) -> Typed:
        return Typed(self.context.get_constant(kind, value), kind)

    def convert(self, given: Typed, kind: NumbaType) -> Typed:
        return Typed(convert(self.context, self.builder, given, kind), kind)

    def apply(self, function: Any, *arguments: Typed) -> Typed:
        """Call an operator, an intrinsic or a helper, as lane code would."""
        known, signature = resolved(function, *(types.unliteral(kind) for _, kind in arguments))
        values = [self.convert(*pair).value for pair in zip(arguments, signature.args, strict=True)]
        return Typed(self.context.get_function(known, signature)(self.builder, values), signature.return_type)

    def unless_idle(self, new: Typed, old: Callable[[], Typed]) -> Typed:
        """`new` in the runs that are here, and `old()` in the others."""
        return new if self.mask is None else self.apply(where, self.active, new, old())

    def tuple_of(self, items: list[Typed]) -> Typed:
        kind = types.BaseTuple.from_types([item.kind for item in items])
        return Typed(self.context.make_tuple(self.builder, kind, [item.value for item in items]), kind)

    def items_of(self, given: Typed) -> list[Typed]:
        kinds = [given.kind.first_type, boolean] if isinstance(given.kind, types.Pair) else given.kind
        return [*map(Typed, cgutils.unpack_tuple(self.builder, given.value, len(kinds)), kinds)]

    def plainly(self, values: list[Value] | None = None) -> Typed:
        """Leave the statement to Numba, with these values for its operands, or their own."""
        names = [operand.name for operand in self.operands]
        values = [self.read(operand).value for operand in self.operands] if values is None else values
        lower = self.code.moved_to(self.builder, dict(zip(names, values, strict=True)))
        lower.loc = self.statement.loc
        if not isinstance(self.statement, ir.Assign):
            return Typed(lower.lower_inst(self.statement), types.none)
        kind = lower.typeof(self.statement.target.name)
        return Typed(lower.lower_assign(kind, self.statement), kind)

    def lane_by_lane(self, result: NumbaType, lanes: Value | None = None) -> Typed:
        """Leave it to Numba in each of these lanes, or of the active ones. There must be at least one."""
        arguments = [(self.read(operand), self.code.typeof(operand.name)) for operand in self.operands]
        mask = self.active.value if lanes is None else lanes
        return Typed(for_each_lane(self.context, self.builder, mask, arguments, self.plainly, result), result)

    def redo_where(self, doubtful: Typed, usual: Typed, keep: bool) -> Typed:
        """Do the statement again, lane by lane, in the runs for which `usual` may not be Python's result.

        That raises any error as one run's code does. `keep` says whether it can also give a better value.
        """
        builder = self.builder
        lanes = builder.and_(self.active.value, self.convert(doubtful, self.active.kind).value)
        value = cgutils.alloca_once_value(builder, usual.value)
        with cgutils.if_unlikely(builder, any_set(builder, lanes)):
            redone = self.lane_by_lane(usual.kind if keep else types.none, lanes)
            if keep:
                builder.store(builder.select(lanes, redone.value, usual.value), value)
        return Typed(builder.load(value), usual.kind)
