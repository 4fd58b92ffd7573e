"""Splitting a part into its structure, which a kernel is compiled for, and the numbers that it runs with."""

import math
from typing import NamedTuple

import numpy as np

from .. import checks
from .declarations import (
    is_lifted,
    is_numeric,
    members_of,
    users_classes,
    users_code_of,
    users_methods,
    users_values,
)
from .fingerprints import fingerprint
from .members import ARMS, CompiledIn, PreparedMember, Variable
from .outputs import ArmCurve, Tally
from .part import Part, fields_of
from .setting import Setting
from .structure import Choice, Constant, Member, Structure

MOST_USERS_CELLS = 2**26  # in one array of one run: lanes index 32 runs' worth with 32 bits
SLOT_WORDS = 2


class Bound(NamedTuple):
    structure: Structure
    constants: np.ndarray  # int64: a slot for each member that is not a part, and then the arrays
    array_cells: int  # in all the `Array` variables of one run
    users_work: str  # a fingerprint of users' code and of the values in their classes, or empty


def bind(part: Part, setting: Setting, freeze_flags: bool = False) -> Bound:
    """`freeze_flags` compiles flags in, so that the state behind unused ones takes no registers."""
    binder = _Binder(setting, freeze_flags)
    structure = binder.bind(part, _Place())
    users_work = fingerprint(structure.users_code, binder.users_values).digest if binder.users_values else ""
    return Bound(structure, _packed(binder.values), binder.array_cells, users_work)


def _packed(values: list[np.ndarray]) -> np.ndarray:
    """One array without pointers, so that it can be copied to a GPU.

    Each value has a slot of two words. A number is stored in its slot. An array is stored after all the
    slots, and its own slot holds the bytes from there to the array, and the array's length.
    """
    slots = np.zeros((len(values), SLOT_WORDS), np.int64)
    end = slots.size
    for place, value in enumerate(values):
        if value.ndim:
            slots[place] = slots.itemsize * (end - SLOT_WORDS * place), len(value)
            end += len(value)
        else:
            slots[place, 0] = value.view(np.int64)
    arrays = [value.view(np.int64) for value in values if value.ndim]
    return np.concatenate([slots.ravel(), *arrays])


class _Place(NamedTuple):
    """Where a part lies within its process."""

    path: str = ""  # such as ".policy.random", which keys its streams
    in_lifted_part: bool = False
    under_users_methods: bool = False


class _Binder:
    def __init__(self, setting: Setting, freeze_flags: bool) -> None:
        self.setting = setting
        self.freeze_flags = freeze_flags
        self.values: list[np.ndarray] = []  # one for each slot
        self.array_cells = 0
        self.users_values: list[dict[str, object]] = []

    def bind(self, part: Part, place: _Place) -> Structure:
        owner = type(part)
        place = place._replace(
            in_lifted_part=place.in_lifted_part or is_lifted(owner),
            under_users_methods=place.under_users_methods or any(users_methods(owner)),
        )
        # A user's method may hand the library's any reward, whatever the environment pays.
        binary = self.setting.binary and not place.under_users_methods
        declared = members_of(part)
        supplied = _supplied(part, declared, self.setting._replace(path=place.path, binary=binary))
        if users_classes(owner):
            self.users_values.append(users_values(part))
        if users_classes(owner) or is_lifted(owner):
            declared.setdefault("horizon", self.setting.horizon)
            if self.setting.risk is not None:
                declared.setdefault("risk", self.setting.risk)
        members = tuple((name, self.member(part, name, declared, supplied, place)) for name in declared)
        _check_outputs(owner, declared)
        code = users_code_of(owner)
        within = [member for _, member in members if isinstance(member, Structure)]
        users_code = code.digest + "".join(member.users_code for member in within)
        prints = "print" in code.names or any(member.prints for member in within)
        structure = Structure(owner, members, users_code, prints)
        return structure._replace(own_outputs=part._recorded(structure))

    def member(
        self, part: Part, name: str, declared: dict[str, object], supplied: dict[str, object], place: _Place
    ) -> Member:
        declaration = declared[name]
        if isinstance(declaration, Variable):
            variable = declaration._replace(initial=supplied[name]) if name in supplied else declaration
            return self.variable(part, name, variable, declared | supplied)
        value = supplied.get(name, declaration)
        if isinstance(value, Part):
            inner = value._for_plain_code() if place.in_lifted_part or users_classes(type(part)) else value
            path = place.path if name == part._wraps else f"{place.path}.{name}"
            return self.bind(inner, place._replace(path=path))
        if value is None or isinstance(value, str):
            self.values.append(np.array(0))  # every member has a slot
            return Choice(None if value is None else str(value))
        return self.constant(value, _type_of(part, name, declaration))

    def constant(self, value: object, number_type: type) -> Constant:
        array = np.asarray(value, np.float64 if number_type is float else np.int64, order="C")
        if array.ndim > 1:  # a matrix's constants are its sizes, and then its cells
            self.values.append(np.concatenate([array.shape, array.view(np.int64).ravel()]))
        else:
            self.values.append(array)
        if array.ndim:
            return Constant(float if number_type is float else int, array.ndim)
        is_frozen = isinstance(value, CompiledIn) or (self.freeze_flags and number_type is bool)
        return Constant(number_type, frozen=int(array) if is_frozen else None)

    def variable(self, part: Part, name: str, variable: Variable, values: dict[str, object]) -> Variable:
        described = f"{type(part).__name__}.{name}"
        if variable.shape == ARMS and hasattr(variable.initial, "keys"):
            variable = variable._replace(
                initial=checks.for_each_arm(described, variable.initial, self.setting.names)
            )
        sizes = tuple(self.size(described, size, values) for size in variable.shape)
        cells = math.prod(sizes)
        if users_classes(type(part)) and cells > MOST_USERS_CELLS:
            raise ValueError(f"{described} has {cells:,} cells, and may have at most {MOST_USERS_CELLS:,}")
        first = _first_values(described, variable, sizes)
        if variable.shape in ((), ARMS):
            self.values.append(first)
        else:  # an array's constants are where it starts, its sizes, and its first values
            self.values.append(np.concatenate([[self.array_cells, *sizes], first.view(np.int64)]))
            self.array_cells += cells
        initial = None if variable.initial is None else 0
        return Variable(variable.dtype, variable.shape, initial, variable.per_run)

    def size(self, described: str, size: str | int, values: dict[str, object]) -> int:
        if size == "arms":
            return self.setting.arms
        if size == "features" and size not in values and self.setting.features:
            return self.setting.features
        if isinstance(size, str):
            checks.known(
                f"size of {described} called",
                [size],
                ["arms", *filter(lambda x: is_numeric(values[x]), values)],
            )
            return checks.whole(f"{size}, the size of {described},", values[size])
        return checks.whole(f"a size of {described}", size)


def _supplied(part: Part, declared: dict[str, object], setting: Setting) -> dict[str, object]:
    """What `_prepare` gives, held to the declarations."""
    supplied = part._prepare(setting)
    owner = type(part).__name__
    for name, declaration in declared.items():
        if isinstance(declaration, PreparedMember) and name not in supplied:
            raise TypeError(f"{owner}._prepare must supply {name!r}")
    for name, value in supplied.items():
        declaration = declared.get(name)
        if isinstance(declaration, Part):
            annotations = {field.name: field.type for field in fields_of(type(part))}
            annotation = annotations.get(name)
            declaration = PreparedMember(annotation) if isinstance(annotation, type) else None
        if not isinstance(declaration, PreparedMember | Variable):
            raise TypeError(
                f"{owner}._prepare supplies {name!r}, which is not declared as prepared or as state"
            )
        if isinstance(declaration, PreparedMember) and not _fits(value, declaration):
            wanted = (
                f"a flat array of {declaration.type.__name__}"
                if declaration.is_array
                else declaration.type.__name__
            )
            raise TypeError(f"{owner}._prepare must supply {name!r} as {wanted}, not {checks.brief(value)}")
    return supplied


def _fits(value: object, declaration: PreparedMember) -> bool:
    if issubclass(declaration.type, Part):
        return isinstance(value, declaration.type)
    array = np.asarray(value)
    kinds = {float: "fiu", int: "iu", bool: "b"}[declaration.type]
    return array.dtype.kind in kinds and array.ndim == (1 if declaration.is_array else 0)


def _type_of(part: Part, name: str, declaration: object) -> type:
    """As declared or, for a user's value, as it is. A whole number may be annotated as a float."""
    if isinstance(declaration, PreparedMember):
        return declaration.type
    if any(field.name == name and field.type in (float, "float") for field in fields_of(type(part))):
        return float
    return {"b": bool, "i": int, "u": int}.get(np.asarray(declaration).dtype.kind, float)


def _first_values(described: str, variable: Variable, sizes: tuple[int, ...]) -> np.ndarray:
    """One number; or, for a variable with a shape, a flat array of one or of all."""
    given = 0 if variable.initial is None else variable.initial
    first = np.asarray(given)
    if first.dtype.kind not in "fiub":
        raise TypeError(f"{described} must start as a number, not {checks.brief(given)}")
    if first.ndim:
        fits = first.ndim <= len(sizes) and first.shape == sizes[len(sizes) - first.ndim :]
        if not fits:
            wanted = f"one number, or with the shape {sizes}" if sizes else "one number"
            raise ValueError(f"{described} must start as {wanted}, not with the shape {first.shape}")
        first = np.broadcast_to(first, sizes)
    holds_floats = "float" in variable.dtype.name
    if (
        not holds_floats
        and first.dtype.kind == "f"
        and not ((first == first.round()) & (abs(first) < 2.0**63)).all()
    ):
        raise ValueError(f"{described} holds whole numbers, so it cannot start as {checks.brief(given)}")
    first = first.astype(np.float64 if holds_floats else np.int64, order="C")
    return first.reshape(-1) if sizes else first


def _check_outputs(owner: type[Part], declared: dict[str, object]) -> None:
    for output in owner._outputs:
        variable = declared.get(output.name)
        shape = ARMS if isinstance(output, ArmCurve | Tally) else ()
        if not isinstance(variable, Variable) or variable.shape != shape or not variable.per_run:
            wanted = "PerArm" if shape else "PerRun"
            raise TypeError(f"{owner.__name__} records {output.name!r}, so it must declare it with {wanted}")
