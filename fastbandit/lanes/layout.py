"""Where a part's members lie in memory, and the Numba type that says so.

A process has four regions: its constants; its rows, whose size is proportional to the number of arms;
its fixed-size state; and its buffers, which the constants place. Each nested part has a stretch of the
first three.
"""

import hashlib
from functools import cache
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from ..version import SOURCE_DIGEST
from .binding import Parameter, Structure
from .parts import Part, Variable
from .rows import RowsType
from .vector import ADDRESS, INT64, Builder, Kind, LanesType, Value

WORD = 8
SLOT = 2 * WORD  # each member's share of the constants


class Target(NamedTuple):
    """How the runs are laid side by side."""

    width: int  # runs in a vector
    registers: int = 0  # the number of arms, if it is compiled in and rows are held in registers
    interleave: int = 1  # GPU threads whose state alternates word by word, so that their accesses coalesce
    block: int = 0  # the runs in memory, where a narrow part lies within a wider one

    @property
    def buffer_pitch(self) -> int:
        return WORD * (self.block or self.width) * self.interleave


class Field(NamedTuple):
    kind: Kind
    slot: int  # bytes into the constants
    offset: int  # bytes into the fixed-size state
    row_offset: int  # bytes into the rows, for each arm
    size: int = 0  # of a variable, or of one of its rows; 0 for parameters and parts
    lasting: bool = False  # whether it is a variable whose value outlives a step
    frozen: bool | None = None  # the value of a flag that is compiled in
    buffer_pitch: int = 0


class Layout(NamedTuple):
    fields: dict[str, Field]
    constants_size: int
    size: int
    size_per_arm: int


class ViewType(types.Type):
    """What `self` is inside a part's methods.

    A part that is not written for lanes is laid out once for each lane: its view has width 1, and `copies`
    says how many lie end to end. Methods of such a class get a `plain` view, whose variables are numbers.
    """

    def __init__(self, structure: Structure, target: Target, copies: int = 1, plain: bool = False) -> None:
        self.structure, self.target, self.copies, self.plain = structure, target, copies, plain
        self.owner, self.width = structure.owner, target.width
        self.layout = _layout(structure, target)
        # Symbols are named after this, and kernels from the disk cache must not share any that differ.
        text = f"{structure} {target} {copies} {plain} {SOURCE_DIGEST}"
        super().__init__(f"{self.owner.__name__}_{hashlib.sha256(text.encode()).hexdigest()[:16]}")

    @property
    def key(self) -> Any:
        return self.structure, self.target, self.copies, self.plain

    def one(self) -> "ViewType":
        """The type of one of the copies."""
        return view_type(self.structure, self.target)

    def copy(self, builder: Builder, value: Value, index: Value) -> Value:
        """The view of one of the copies."""
        constants, fixed, rows, arms, buffers = cgutils.unpack_tuple(builder, value, 5)
        buffers = builder.gep(buffers, [builder.mul(index, INT64(WORD))])
        fixed = builder.gep(fixed, [builder.mul(index, INT64(self.layout.size))])
        rows = builder.gep(rows, [builder.mul(index, builder.mul(arms, INT64(self.layout.size_per_arm)))])
        return cgutils.make_anonymous_struct(builder, [constants, fixed, rows, arms, buffers])

    def words(self, arms: int, buffer_rows: int) -> int:
        """The size of the state of one block of runs."""
        return (
            self.layout.size + arms * self.layout.size_per_arm + buffer_rows * self.target.buffer_pitch
        ) // WORD


@register_model(ViewType)
class _ViewModel(models.PrimitiveModel):
    """The constants, the fixed-size state, the rows, the number of arms, and the buffers."""

    def __init__(self, manager: Any, kind: ViewType) -> None:
        super().__init__(manager, kind, ir.LiteralStructType([ADDRESS, ADDRESS, ADDRESS, INT64, ADDRESS]))


@cache
def view_type(structure: Structure, target: Target, copies: int = 1, plain: bool = False) -> ViewType:
    return ViewType(structure, target, copies, plain)


def runs_on_lanes(owner: type) -> bool:
    """Whether every class that gives this part a method is written for lanes."""
    return all(vars(base).get("on_lanes", False) or not _has_methods(base) for base in owner.__mro__[:-1])


def _has_methods(base: type) -> bool:
    ours = {name for name, member in vars(base).items() if callable(member) and not name.startswith("__")}
    return bool(ours - set(dir(Part)))


@cache
def _layout(structure: Structure, target: Target) -> Layout:
    fields, slot, offset, row_offset = {}, 0, 0, 0
    for name, member in structure.members:
        kind: Kind
        if isinstance(member, Parameter):
            kind = RowsType(member.dtype, shared=True) if member.is_array else member.dtype
            fields[name] = Field(kind, slot, offset, row_offset, frozen=member.frozen)
            slot += SLOT
        elif isinstance(member, Variable) and member.buffer:
            kind = RowsType(LanesType(member.dtype, target.width))
            fields[name] = Field(kind, slot, offset, row_offset, buffer_pitch=target.buffer_pitch)
            slot += SLOT
        elif isinstance(member, Variable):
            kind = LanesType(member.dtype, target.width) if member.per_run else member.dtype
            size = max(WORD, member.dtype.bitwidth // 8 * getattr(kind, "width", 1)) * target.interleave
            kind = RowsType(kind, registers=target.registers) if member.per_arm else kind
            fields[name] = Field(kind, slot, offset, row_offset, size, member.lasting)
            slot += SLOT
            offset, row_offset = (
                (offset, row_offset + size) if member.per_arm else (offset + size, row_offset)
            )
        else:
            copies = 1 if runs_on_lanes(member.owner) else target.width
            kind = view_type(
                member, target if copies == 1 else target._replace(width=1, block=copies), copies
            )
            fields[name] = Field(kind, slot, offset, row_offset)
            slot += kind.layout.constants_size
            offset += copies * kind.layout.size
            row_offset += copies * kind.layout.size_per_arm
    return Layout(fields, slot, offset, row_offset)
