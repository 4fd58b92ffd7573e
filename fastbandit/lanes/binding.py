"""Splitting a part into its structure, which a kernel is compiled for, and the numbers that it runs with."""

import inspect
import numbers
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import boolean, float64, int64

from .. import checks
from .fingerprints import Fingerprint, fingerprint
from .parts import Part, Variable
from .users import is_users


class Parameter(NamedTuple):
    dtype: Any
    is_array: bool
    frozen: bool | None = None  # the value of a flag that is compiled in


class Structure(NamedTuple):
    """All that compiled code depends on. Parts that differ only in their numbers have the same one."""

    owner: type[Part]
    members: tuple[tuple[str, "Parameter | Variable | Structure"], ...]
    users_code: str  # a fingerprint, or empty where this part and all within it are the library's
    prints: bool  # whether that code calls `print`


class Bound(NamedTuple):
    structure: Structure
    constants: np.ndarray  # int64: two words for each member that is not a part, then the arrays
    buffer_rows: int
    users_work: str  # a fingerprint of users' code and of the values in their classes, or empty


class Setting(NamedTuple):
    """What `Part.prepare` is told."""

    arms: int
    horizon: int
    seed: int
    environment: Any = None
    detailed: bool = False  # whether these runs are being played again, to be looked at closely
    freeze_flags: bool = False  # compile flags in, so that the state behind unused ones takes no registers
    lag: int = 0  # the steps by which the first outcome is learned late
    path: str = ""  # from the process to this part, such as ".policy.random"

    @property
    def names(self) -> checks.Names:
        return tuple(range(self.arms)) if self.environment is None else self.environment.names


def bind(part: Part, setting: Setting) -> Bound:
    values: list[np.ndarray] = []
    buffers: list[int] = []
    users_values: list[Any] = []
    structure = _bind(part, setting, values, buffers, users_values)
    users_work = fingerprint(structure.users_code, users_values).digest if users_values else ""
    header, end = np.empty((len(values), 2), np.int64), 2 * len(values)
    for i, value in enumerate(values):
        # An array is found by its distance from its own slot, so the whole can be copied to a device.
        header[i] = (8 * (end - 2 * i), len(value)) if value.ndim else (value.view(np.int64), 0)
        end += value.size * value.ndim
    arrays = [value.view(np.int64) for value in values if value.ndim]
    return Bound(structure, np.concatenate([header.ravel(), *arrays]), sum(buffers), users_work)


def _bind(
    part: Part, setting: Setting, values: list[np.ndarray], buffers: list[int], users_values: list[Any]
) -> Structure:
    owner: Any = type(part)
    prepared = part.prepare(setting)
    members: list[tuple[str, Any]] = []
    users = bool(_users_classes(owner))
    if users:
        users_values.append(_users_values(part))
    for name in sorted({*(_declared_names if users else _library_names)(owner), *prepared}):
        declared = getattr(part, name, None)
        value = prepared.get(name, declared)
        if isinstance(declared, Variable) and declared.buffer:
            values.append(np.asarray(sum(buffers), np.int64))  # its first row
            buffers.append(value)
            members.append((name, declared))
        elif isinstance(declared, Variable):
            values.append(_initial(owner, name, declared, prepared.get(name, declared.initial), setting))
            members.append((name, Variable(declared.dtype, None, *declared[2:])))
        elif isinstance(value, Part):
            path = f"{setting.path}.{name}"
            inner = part.setting_within(setting) if name == part.wraps else setting._replace(path=path)
            value = value.for_users() if users else value
            members.append((name, _bind(value, inner, values, buffers, users_values)))
        elif value is not None and (parameter := _parameter(value, _annotation(owner, name))):
            values.append(
                np.asarray(value, np.float64 if parameter.dtype == float64 else np.int64, order="C")
            )
            frozen = bool(value) if setting.freeze_flags and parameter.dtype == boolean else None
            members.append((name, Parameter(parameter.dtype, parameter.is_array, frozen)))
    nested = [member for _, member in members if isinstance(member, Structure)]
    own = fingerprint(_users_methods(owner)) if users else Fingerprint("", set())
    users_code = "".join([own.digest, *(member.users_code for member in nested)])
    prints = "print" in own.names or any(member.prints for member in nested)
    return Structure(owner, tuple(members), users_code, prints)


def _declared_names(owner: Any) -> list[str]:
    """Parameters and class attributes, less methods, properties and what the protocol itself needs."""
    attributes = (name for name in dir(owner) if not name.startswith("__") and not hasattr(Part, name))
    plain = [name for name in attributes if not hasattr(inspect.getattr_static(owner, name), "__get__")]
    return [*plain, *owner.__dataclass_fields__]


_library_names = cache(_declared_names)  # users' classes can gain attributes, so they are looked at afresh


def _users_classes(owner: type) -> list[type]:
    return list(filter(is_users, owner.__mro__[:-1]))


def _users_methods(owner: type) -> list[dict[str, Any]]:
    return [
        {
            name: member
            for name, member in vars(base).items()
            if inspect.isfunction(member) and is_users(member) and not hasattr(Part, name)
        }
        for base in _users_classes(owner)
    ]


def _users_values(part: Part) -> dict[str, Any]:
    """The parameters, class attributes and first values that users declared."""
    owner = type(part)
    own = {name for base in _users_classes(owner) for name in [*vars(base), *inspect.get_annotations(base)]}
    values = {name: getattr(part, name) for name in own.intersection(_declared_names(owner))}
    comparable = {name: _comparable(value) for name, value in values.items()}
    return {name: value for name, value in comparable.items() if value is not None}


def _comparable(value: Any) -> Any:
    """What kernels see of a value, in a form that saving it and upgrading the library leave alone."""
    if isinstance(value, Variable):
        return value.dtype.name, value.per_arm, value.initial
    if isinstance(value, Part):
        return type(value).__name__, {name: _comparable(x) for name, x in value.recipe()[1].items()}
    return np.asarray(value, np.float64) if _parameter(value, None) else None


def users_code_mentions(part: Part, name: str) -> bool:
    """Whether a user's method of this part or one within it, or a helper of theirs, uses this name."""
    members = (getattr(part, member) for member in _declared_names(type(part)))
    within = (member for member in members if isinstance(member, Part))
    own = fingerprint(_users_methods(type(part))).names
    return name in own or any(users_code_mentions(member, name) for member in within)


def _annotation(owner: Any, name: str) -> Any:
    return getattr(owner.__dataclass_fields__.get(name), "type", None)


def _parameter(value: Any, annotation: Any) -> Parameter | None:
    """None for what kernels cannot see, such as text."""
    if isinstance(value, tuple | list | np.ndarray):
        if not isinstance(value, np.ndarray) and not (
            value and all(isinstance(x, numbers.Real) for x in value)
        ):
            return None
        array = np.asarray(value)
        dtype = {"f": float64, "i": int64, "u": int64, "b": int64}.get(array.dtype.kind)
        return Parameter(dtype, True) if dtype and array.ndim == 1 else None
    if isinstance(value, bool | np.bool_):
        return Parameter(boolean, False)
    if isinstance(value, numbers.Integral) and annotation not in (float, "float"):
        return Parameter(int64, False)
    return Parameter(float64, False) if isinstance(value, numbers.Real) else None


def _initial(owner: type, name: str, variable: Variable, value: Any, setting: Setting) -> np.ndarray:
    described = f"{owner.__name__}.{name}"
    if variable.per_arm and hasattr(value, "keys"):
        value = checks.for_each_arm(described, value, setting.names)
    array = np.asarray(value)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{described} must start as a number, not {checks.brief(value)}")
    if array.shape != () and not (variable.per_arm and array.shape == (setting.arms,)):
        wanted = (
            f"one number, or one for each of the {setting.arms} arms" if variable.per_arm else "one number"
        )
        raise ValueError(f"{described} must start as {wanted}, not {array.size}")
    if "float" in variable.dtype.name:
        array = array.astype(np.float64)
    elif array.dtype.kind == "f" and not ((array == array.round()) & (abs(array) < 2.0**63)).all():
        raise ValueError(f"{described} holds whole numbers, so it cannot start as {checks.brief(value)}")
    else:
        array = array.astype(np.int64)
    return np.ascontiguousarray(array) if variable.per_arm else array
