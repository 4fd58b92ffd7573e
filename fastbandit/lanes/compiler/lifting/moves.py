"""What every rule of lifting takes and gives, and the two ways of leaving a statement to Numba."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from numba import types
from numba.core import ir

from ..narrowing import is_wide
from ..plain_code import PlainLower
from ..vector import NumbaType
from .varying import CannotLift, widened

if TYPE_CHECKING:
    from .planning import Plan
    from .statements import Writer


class Site(NamedTuple):
    """A statement, with what is known where it stands."""

    code: PlainLower
    statement: Any
    kinds: dict[str, NumbaType]  # each variable's lifted type
    masked: bool  # whether some runs may be elsewhere
    width: int

    def kind(self, variable: Any) -> NumbaType:
        return self.kinds.get(variable.name) or self.plain(variable)

    def plain(self, variable: Any) -> NumbaType:
        return self.code.typeof(variable.name)

    @property
    def result(self) -> NumbaType:
        """Its type in one run."""
        return self.plain(self.statement.target) if isinstance(self.statement, ir.Assign) else types.none

    @property
    def operands(self) -> list[Any]:
        if not isinstance(self.statement, ir.Assign):
            return self.statement.list_vars()
        value = self.statement.value
        return (
            [value] if isinstance(value, ir.Var) else value.list_vars() if isinstance(value, ir.Expr) else []
        )


class Move(NamedTuple):
    """How one statement is carried out."""

    result: NumbaType
    write: Callable[["Writer"], Any]  # which returns a `Typed`, if the statement has a target
    lane_by_lane: str = ""  # what goes that way, if anything does
    callee: "Plan | None" = None
    changes: Mapping[str, NumbaType] = MappingProxyType({})  # variables other than its target


def plainly(site: Site) -> Move:
    """Once for all the runs, which agree on its operands."""
    return Move(site.result, lambda writer: writer.plainly())


def lane_by_lane(site: Site, what: str) -> Move:
    """Once for each run that has reached it."""
    for operand in site.operands:
        is_sequence = isinstance(site.plain(operand), types.IteratorType | types.RangeType)
        if is_sequence and is_wide(site.kind(operand)):
            raise CannotLift(f"gives {what} a range or an iterator that differs between runs")
    result = widened(site.result, site.width)
    return Move(result, lambda writer: writer.lane_by_lane(result), lane_by_lane=what)
