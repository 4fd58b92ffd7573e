"""`self.name` in compiled code: a load, a store or an address, at an offset known when compiling."""

from functools import reduce
from typing import Any

from numba import boolean, float64, int64
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr

from ...parts import Structure, Variable
from ...parts.members import ARMS
from ...parts.structure import Choice, Constant
from .layout import VIEW_WORDS, WORD, Field, ViewType, make_view, view_type
from .lookup import find_method
from .matrices import MatrixType
from .methods import MethodType
from .rows import RowsType, cell, load, make_rows, row, store
from .vector import ADDRESS, INT64, Builder, Context, LanesType, NumbaType, Value, is_float, llvm_type


def _visible_type(view: ViewType, name: str) -> NumbaType:
    """Code that is not written for lanes sees plain numbers."""
    member_type = view.layout.fields[name].type
    if not view.plain or getattr(member_type, "shared", False):
        return member_type
    if isinstance(member_type, LanesType):
        return member_type.dtype
    if isinstance(member_type, RowsType | MatrixType):
        return member_type.of(member_type.item.dtype)
    if isinstance(member_type, ViewType):
        return view_type(member_type.structure, member_type.target, plain=True)
    return member_type


@infer_getattr
class _Members(AttributeTemplate):
    key = ViewType

    def generic_resolve(self, view: ViewType, name: str) -> NumbaType:
        if name == "arms":
            return int64
        if name in view.layout.fields:
            if view.copies > 1:
                raise TypingError(
                    f"{view.owner.__name__} keeps its runs apart, so only its methods can be used"
                )
            return _visible_type(view, name)
        if find_method(view.owner, name):
            return MethodType(view, name)
        raise TypingError(no_member(view, name))


def no_member(view: ViewType, name: str) -> str:
    owner = view.owner
    problem = f"{owner.__name__} has no {name!r} that compiled code can use"
    if hasattr(owner, name):
        return (
            f"{problem}. That sees ordinary methods, but no property or static method; state; and parameters"
            " that are numbers, arrays, text, None or one policy"
        )
    if offered := getattr(owner, "_offers", None):
        return f"{problem}: it has {', '.join(offered)}"
    names = ", ".join(name for name in view.layout.fields if not name.startswith("_"))
    return f"{problem}: it has {names}. State is declared in the class, with PerRun, PerArm or Array"


def constant(builder: Builder, value: Value, field: Field, dtype: NumbaType, is_array: bool) -> Value:
    """A member's slot in the constants: a parameter's value, or a variable's first one."""
    slot = builder.gep(builder.extract_value(value, 0), [INT64(field.slot)])
    first = load(builder, cell(builder, slot, 0, int64 if is_array else stored_as(dtype)), constant=True)
    if is_array:
        length = load(builder, cell(builder, slot, WORD, int64), constant=True)
        return make_rows(builder, builder.gep(slot, [first]), length, INT64(WORD))
    return builder.icmp_unsigned("!=", first, INT64(0)) if dtype == boolean else first


def stored_as(dtype: NumbaType) -> NumbaType:
    return float64 if is_float(dtype) else int64


def variable(builder: Builder, value: Value, field: Field) -> Value:
    start = builder.gep(builder.extract_value(value, 1), [INT64(field.offset)])
    return cell(builder, start, _lane_offset(builder, value, field), field.type)


def _lane_offset(builder: Builder, value: Value, field: Field) -> Value:
    """The bytes from a variable's first lane to the one that the view shows."""
    if field.whole is None or not getattr(field.member, "per_run", False):
        return INT64(0)
    assert isinstance(field.member, Variable)
    return builder.mul(builder.extract_value(value, 5), INT64(field.member.dtype.bitwidth // 8))


def array_constant(builder: Builder, value: Value, field: Field, place: int) -> Value:
    """One of the words that describe an array: its first cell, then each size, then its first values."""
    words = constant(builder, value, field, int64, is_array=True)
    return load(builder, row(builder, words, INT64(place), int64), constant=True)


def member(builder: Builder, value: Value, field: Field) -> Value:
    constants, fixed, rows, arms, arrays, lane = cgutils.unpack_tuple(builder, value, VIEW_WORDS)
    rows = builder.gep(rows, [builder.mul(arms, INT64(field.row_offset))])
    if isinstance(field.member, Structure):
        constants = builder.gep(constants, [INT64(field.slot)])
        fixed = builder.gep(fixed, [INT64(field.offset)])
        part = make_view(builder, constants, fixed, rows, arms, arrays, lane)
        return part if field.whole is None else field.whole.one_run(builder, part, lane)
    if isinstance(field.member, Choice):
        return ADDRESS(None)  # its type says it all
    if isinstance(field.member, Constant):
        if field.member.frozen is not None:
            return llvm_type(field.type)(field.member.frozen)
        if field.member.dimensions > 1:
            return _shared_matrix(builder, value, field, field.member.dimensions)
        return constant(builder, value, field, field.type, is_array=bool(field.member.dimensions))
    if field.member.shape == ():
        return load(builder, variable(builder, value, field))
    lane_offset = _lane_offset(builder, value, field)
    if field.member.shape == ARMS:
        return make_rows(builder, builder.gep(rows, [lane_offset]), arms, INT64(field.size))
    dimensions = len(field.member.shape)
    first_cell, *sizes = (array_constant(builder, value, field, place) for place in range(1 + dimensions))
    start = builder.gep(arrays, [builder.add(builder.mul(first_cell, INT64(field.size)), lane_offset)])
    as_rows = [start, reduce(builder.mul, sizes), INT64(field.size)]
    return cgutils.make_anonymous_struct(builder, as_rows + sizes if dimensions > 1 else as_rows)


def _shared_matrix(builder: Builder, value: Value, field: Field, dimensions: int) -> Value:
    sizes = [array_constant(builder, value, field, place) for place in range(dimensions)]
    words = builder.extract_value(constant(builder, value, field, int64, is_array=True), 0)
    start = builder.gep(words, [INT64(WORD * dimensions)])
    return cgutils.make_anonymous_struct(builder, [start, reduce(builder.mul, sizes), INT64(WORD), *sizes])


@lower_getattr_generic(ViewType)
def _get(context: Context, builder: Builder, view: ViewType, value: Value, name: str) -> Value:
    if name == "arms":
        return builder.extract_value(value, 3)
    return member(builder, value, view.layout.fields[name])


@lower_setattr_generic(ViewType)
def _set(context: Context, builder: Builder, signature: Any, arguments: list[Value], name: str) -> None:
    view, source = signature.args
    field = view.layout.fields.get(name)
    if not field or field.shape != ():
        raise TypingError(f"cannot assign to {name!r}: only a variable declared with PerRun can be assigned")
    value = context.cast(builder, arguments[1], source, field.type)
    store(builder, value, variable(builder, arguments[0], field))
