"""Where a part's members lie in memory, and the Numba type that says so.

A process has four regions: its constants; its rows, whose size is proportional to the number of arms;
its fixed-size state; and its other arrays, which the constants place. Each nested part has a stretch of the
first three.
"""

import hashlib
from functools import cache
from typing import Any, NamedTuple

from llvmlite import ir
from numba import boolean, float64, int64, types
from numba.core import cgutils
from numba.extending import models, register_model

from ...parts import Part, Structure, Variable
from ...parts.binding import SLOT_WORDS, Constant
from ...parts.members import ARMS, Shape
from ...version import SOURCE_DIGEST
from .matrices import MatrixType
from .rows import RowsType
from .vector import ADDRESS, INT64, Builder, LanesType, NumbaType, Value

WORD = 8
SLOT = SLOT_WORDS * WORD  # each member's share of the constants


class Target(NamedTuple):
    """How the runs are laid side by side."""

    width: int  # runs in a vector
    registers: int = 0  # the number of arms, if it is compiled in and rows are held in registers
    interleave: int = 1  # GPU threads whose state alternates word by word, so that their accesses coalesce
    block: int = 0  # the runs in memory, where a narrow part lies within a wider one

    @property
    def array_pitch(self) -> int:
        return WORD * (self.block or self.width) * self.interleave


class Field(NamedTuple):
    """Where a member lies. A part within another has all three places, since it has members of each sort."""

    member: Constant | Variable | Structure
    type: NumbaType
    slot: int  # bytes into the constants
    offset: int  # bytes into the fixed-size state
    row_offset: int  # bytes into the rows, for each arm
    size: int = 0  # the bytes of a `PerRun` variable, or from one row or cell of any other to the next

    @property
    def shape(self) -> Shape | None:
        """None unless it is a variable."""
        return self.member.shape if isinstance(self.member, Variable) else None

    @property
    def is_array(self) -> bool:
        """Whether it is a variable in the region of arrays."""
        return self.shape not in (None, (), ARMS)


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
        self.structure = structure
        self.target = target
        self.copies = copies
        self.plain = plain
        self.owner = structure.owner
        self.width = target.width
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
        constants, fixed, rows, arms, arrays = cgutils.unpack_tuple(builder, value, 5)
        arrays = builder.gep(arrays, [builder.mul(index, INT64(WORD))])
        fixed = builder.gep(fixed, [builder.mul(index, INT64(self.layout.size))])
        rows = builder.gep(rows, [builder.mul(index, builder.mul(arms, INT64(self.layout.size_per_arm)))])
        return cgutils.make_anonymous_struct(builder, [constants, fixed, rows, arms, arrays])

    def words(self, arms: int, array_cells: int) -> int:
        """The size of the state of one block of runs."""
        return (
            self.layout.size + arms * self.layout.size_per_arm + array_cells * self.target.array_pitch
        ) // WORD


@register_model(ViewType)
class _ViewModel(models.PrimitiveModel):
    """The constants, the fixed-size state, the rows, the number of arms, and the arrays."""

    def __init__(self, manager: Any, kind: ViewType) -> None:
        super().__init__(manager, kind, ir.LiteralStructType([ADDRESS, ADDRESS, ADDRESS, INT64, ADDRESS]))


@cache
def view_type(structure: Structure, target: Target, copies: int = 1, plain: bool = False) -> ViewType:
    return ViewType(structure, target, copies, plain)


def runs_on_lanes(owner: type) -> bool:
    """Whether every class that gives this part a method is written for lanes."""
    return all(vars(base).get("_on_lanes", False) or not _has_methods(base) for base in owner.__mro__[:-1])


def _has_methods(base: type) -> bool:
    ours = {name for name, member in vars(base).items() if callable(member) and not name.startswith("__")}
    return bool(ours - set(dir(Part)))


@cache
def _layout(structure: Structure, target: Target) -> Layout:
    fields = {}
    slot = 0
    offset = 0
    row_offset = 0
    for name, member in structure.members:
        field = Field(member, _type_of(member, target), slot, offset, row_offset)
        if isinstance(member, Structure):
            inner = field.type
            slot += inner.layout.constants_size
            offset += inner.copies * inner.layout.size
            row_offset += inner.copies * inner.layout.size_per_arm
        else:
            slot += SLOT
        if isinstance(member, Variable):
            field = field._replace(size=target.array_pitch if field.is_array else _size_of(member, target))
            offset += field.size if member.shape == () else 0
            row_offset += field.size if member.shape == ARMS else 0
        fields[name] = field
    return Layout(fields, slot, offset, row_offset)


def _type_of(member: Constant | Variable | Structure, target: Target) -> NumbaType:
    if isinstance(member, Constant):
        dtype = {float: float64, int: int64, bool: boolean}[member.type]
        return RowsType(dtype, shared=True) if member.is_array else dtype
    if isinstance(member, Structure):
        if runs_on_lanes(member.owner) or target.width == 1:
            return view_type(member, target, 1)
        return view_type(member, target._replace(width=1, block=target.width), target.width)
    item = LanesType(member.dtype, target.width) if member.per_run else member.dtype
    if member.shape == ():
        return item
    if len(member.shape) > 1:
        return MatrixType(item, len(member.shape))
    return RowsType(item, registers=target.registers if member.shape == ARMS else 0)


def _size_of(variable: Variable, target: Target) -> int:
    lanes = target.width if variable.per_run else 1
    return max(WORD, variable.dtype.bitwidth // 8 * lanes) * target.interleave
