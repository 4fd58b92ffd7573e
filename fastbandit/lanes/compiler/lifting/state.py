"""Reading and changing a part's state. An idle run keeps its values, and its index is not used."""

import operator
from typing import Any

from numba import int32, types, uint64

from ..arithmetic import where
from ..helpers import inline
from ..layout import ViewType
from ..matrices import MatrixType
from ..narrowing import Typed, is_wide
from ..rows import RowsType
from ..vector import Lanes, LanesType, NumbaType, cast
from .moves import Move, Site
from .statements import Writer
from .varying import CannotLift, shaped

PAST_ANY_END = 2**31 - 1


def attribute(site: Site, lookup: Any) -> Move | None:
    owner = site.kind(lookup.value)
    if not isinstance(owner, ViewType | MatrixType):
        return None
    kind = _attribute_type(site, owner, lookup.attr)

    def write(writer: Writer) -> Typed:
        return _get_attribute(writer, writer.read(lookup.value), lookup.attr, kind)

    return Move(shaped(site.result, kind), write)


def set_attribute(site: Site) -> Move:
    statement = site.statement
    kind = _attribute_type(site, site.kind(statement.target), statement.attr)

    def write(writer: Writer) -> None:
        part = writer.read(statement.target)
        given = writer.convert(writer.read(statement.value), kind)
        new = writer.unless_idle(given, lambda: _get_attribute(writer, part, statement.attr, kind))
        store = writer.context.get_setattr(statement.attr, types.none(part.kind, kind))
        store(writer.builder, (part.value, new.value))

    return Move(types.none, write)


def _attribute_type(site: Site, owner: NumbaType, name: str) -> NumbaType:
    if isinstance(owner, ViewType) and owner.copies > 1 and name in owner.layout.fields:
        raise CannotLift(f"looks inside {owner.owner.__name__}, which keeps its runs apart")
    return site.code.context.typing_context.resolve_getattr(owner, name)


def _get_attribute(writer: Writer, owner: Typed, name: str, kind: NumbaType) -> Typed:
    if isinstance(kind, types.BoundFunction):
        return Typed(owner.value, kind)
    get = writer.context.get_getattr(owner.kind, name)
    return Typed(get(writer.context, writer.builder, owner.kind, owner.value, name), kind)


def item(site: Site, array: Any, index: Any) -> Move | None:
    if not isinstance(site.kind(array), RowsType | MatrixType):
        return None
    is_slice = isinstance(site.result, RowsType | MatrixType)
    if is_slice and is_wide(site.kind(index)):
        raise CannotLift("takes a row of an array, and the row differs between runs")

    def write(writer: Writer) -> Typed:
        return writer.apply(operator.getitem, writer.read(array), _safe(writer, writer.read(index)))

    return Move(site.kind(array).slice if is_slice else LanesType(site.result, site.width), write)


def set_item(site: Site, index: Any) -> Move | None:
    statement = site.statement
    kind = site.kind(statement.target)
    if not isinstance(kind, RowsType | MatrixType):
        return None

    def write(writer: Writer) -> None:
        array = writer.read(statement.target)
        place = _safe(writer, writer.read(index))
        given = writer.convert(writer.read(statement.value), kind.item)
        new = writer.unless_idle(given, lambda: writer.apply(operator.getitem, array, place))
        writer.apply(operator.setitem, array, place, new)

    return Move(types.none, write)


def _safe(writer: Writer, index: Typed) -> Typed:
    if not is_wide(index.kind):
        return index
    if isinstance(index.kind, types.BaseTuple):
        return writer.tuple_of(
            [writer.apply(_in_32_bits, one, writer.active) for one in writer.items_of(index)]
        )
    return writer.apply(_in_32_bits, index, writer.active)


@inline
def _in_32_bits(index: Lanes, active: Lanes) -> Lanes:
    """An index that is out of range stays so, and an idle run's becomes 0."""
    return where(active, cast(min(cast(index, uint64), PAST_ANY_END), int32), 0)
