"""What a class of parts declares, and how much of it is a user's."""

import inspect
import numbers
from collections.abc import Callable
from functools import cache
from types import FunctionType

import numpy as np

from .fingerprints import Fingerprint, fingerprint
from .members import MOST_DIMENSIONS, Matrix, Numbers, PreparedMember, Variable
from .part import Apart, Part, fields_of
from .users import is_users


def _users_classes(owner: type) -> tuple[type, ...]:
    return tuple(base for base in owner.__mro__[:-1] if is_users(base))


users_classes: Callable[[type], tuple[type, ...]] = cache(_users_classes)


def _has_plain_methods(owner: type) -> bool:
    """Whether a class that is not written for lanes gives this part a method."""
    plain = [base for base in owner.__mro__[:-1] if not vars(base).get("_on_lanes", False)]
    methods = {name for base in plain for name, member in vars(base).items() if callable(member)}
    return any(not name.startswith("__") for name in methods - set(dir(Part)))


has_plain_methods: Callable[[type], bool] = cache(_has_plain_methods)


def is_lifted(owner: type) -> bool:
    return has_plain_methods(owner) and not issubclass(owner, Apart)


def members_of(part: Part) -> dict[str, object]:
    """Every member that kernels can see, in order of name: a declaration, another part, or a value."""
    owner: type = type(part)
    # A user's class can gain attributes, so it is looked at afresh.
    names = _member_names(owner) if users_classes(owner) else _library_member_names(owner)
    values = {name: getattr(part, name) for name in names}
    own = _users_names(owner)
    return {
        name: value
        for name, value in values.items()
        if isinstance(value, Variable | PreparedMember | Part)
        or is_numeric(value)
        or (name in own and isinstance(value, str | None))
    }


def _users_names(owner: type) -> set[str]:
    return {name for base in users_classes(owner) for name in [*vars(base), *inspect.get_annotations(base)]}


def _member_names(owner: type) -> list[str]:
    """Users' parameters, the library's that are annotated as numbers or parts, and class attributes."""
    fields = {field.name: field.type for field in fields_of(owner)}
    annotated_by_users = {name for base in users_classes(owner) for name in inspect.get_annotations(base)}
    library_fields = {field.name for base in owner.__mro__ if not is_users(base) for field in fields_of(base)}
    names = (annotated_by_users & fields.keys()) - library_fields
    names |= {name for name, annotation in fields.items() if _reaches_kernels(annotation)}
    for name in dir(owner):
        is_plain = not hasattr(inspect.getattr_static(owner, name), "__get__")
        if is_plain and not name.startswith("__") and not hasattr(Part, name) and name not in fields:
            names.add(name)
    return sorted(names)


_library_member_names = cache(_member_names)


def _reaches_kernels(annotation: object) -> bool:
    is_part = isinstance(annotation, type) and issubclass(annotation, Part)
    return is_part or annotation in (float, int, bool, Numbers, Matrix)


def is_numeric(value: object) -> bool:
    """Whether it is a number, or an array of them with up to three dimensions, which may be nested lists."""
    if isinstance(value, np.ndarray):
        return 1 <= value.ndim <= MOST_DIMENSIONS and value.dtype.kind in "fiub"
    if isinstance(value, tuple | list):
        if not value or not all(map(is_numeric, value)):
            return False
        shape, *others = {() if isinstance(item, numbers.Real) else np.shape(item) for item in value}
        return not others and len(shape) < MOST_DIMENSIONS
    return isinstance(value, numbers.Real | np.bool_)


def users_methods(owner: type) -> list[dict[str, FunctionType]]:
    """For each of the users' classes among its bases."""
    return [
        {
            name: member
            for name, member in vars(base).items()
            if isinstance(member, FunctionType) and is_users(member) and not hasattr(Part, name)
        }
        for base in users_classes(owner)
    ]


def users_code_of(owner: type) -> Fingerprint:
    return fingerprint(users_methods(owner)) if users_classes(owner) else Fingerprint("", set())


def users_values(part: Part) -> dict[str, object]:
    """The parameters, class attributes and first values that users declared."""
    own = _users_names(type(part))
    return {name: _comparable(value) for name, value in members_of(part).items() if name in own}


def _comparable(value: object) -> object:
    """What kernels see of a value, in a form that saving it and upgrading the library leave alone."""
    if isinstance(value, Variable):
        return value.dtype.name, value.shape, value.initial
    if isinstance(value, Part):
        return type(value).__name__, {name: _comparable(x) for name, x in value._recipe().arguments.items()}
    if isinstance(value, str):
        return value
    return np.asarray(value, np.float64) if is_numeric(value) else None


def users_code_mentions(part: Part, name: str) -> bool:
    """Whether a user's method of this part or of one within it, or a helper of theirs, uses this name."""
    within = (member for member in members_of(part).values() if isinstance(member, Part))
    return name in users_code_of(type(part)).names or any(users_code_mentions(one, name) for one in within)
