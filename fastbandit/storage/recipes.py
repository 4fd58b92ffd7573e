"""Values as JSON. A part is stored as the call that builds it, so loading checks it like any other input."""

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from types import FunctionType
from typing import Any, TypeAlias

import numpy as np

from .. import checks
from ..parts import Part, is_users

CONSTRUCTORS = ("random", "schedule", "uncertain", "_encoded")  # the class methods that a file may call

Json: TypeAlias = Any  # whatever a file holds, which is checked as it is used


class Encoder:
    """Arrays are set aside in `arrays`, each only once."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self._names: dict[int, str] = {}

    def encode(self, value: object) -> Json:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, checks.DefaultNumber):  # a file states every value, since defaults can change
            value = float(value)
        if value is None or type(value) in (bool, int, float, str):
            return value
        if isinstance(value, np.ndarray) and value.dtype.kind in "fiub":
            name = self._names.setdefault(id(value), f"array_{len(self._names)}")
            self.arrays[name] = value
            return {"array": name}
        if isinstance(value, Part):
            arguments, constructor = value._recipe()
            call = f"{_name_of(type(value))}.{constructor}" if constructor else _name_of(type(value))
            return {"call": call, "with": {name: self.encode(item) for name, item in arguments.items()}}
        if isinstance(value, Mapping):
            return {"dict": [[self.encode(key), self.encode(item)] for key, item in value.items()]}
        if isinstance(value, list | tuple | range):
            items = [self.encode(item) for item in value]
            return items if isinstance(value, list) else {"tuple": items}
        return {"function": _name_of(value)} if inspect.isfunction(value) else str(value)


def _name_of(thing: type | FunctionType) -> str:
    return f"{thing.__module__}:{thing.__qualname__}" if is_users(thing) else thing.__qualname__


def decode(value: Json, arrays: Mapping[str, np.ndarray]) -> Json:
    if isinstance(value, list):
        return [decode(item, arrays) for item in value]
    match value:
        case {"array": name}:
            return arrays[name]
        case {"tuple": items}:
            return tuple(decode(items, arrays))
        case {"dict": pairs}:
            return dict(decode(pairs, arrays))
        case {"call": name, "with": arguments}:
            return _constructor(name)(**{key: decode(item, arrays) for key, item in arguments.items()})
        case {"function": name}:
            return _function(name)
    return value


def _function(name: str) -> FunctionType:
    module, _, path = name.partition(":")
    found: object = sys.modules.get(module)
    for attribute in path.split("."):
        found = getattr(found, attribute, None)
    if not isinstance(found, FunctionType):
        raise _missing(name)
    return found


def _constructor(name: str) -> Callable[..., Part]:
    """Only parts that are already defined: a file never makes anything be imported or run."""
    for cls in reversed(list(_subclasses(Part))):  # a class that was defined again comes first
        if name == _name_of(cls):
            return cls
        for constructor in CONSTRUCTORS:
            if name == f"{_name_of(cls)}.{constructor}":
                return getattr(cls, constructor)
    raise _missing(name)


def _subclasses(cls: type[Part]) -> Iterator[type]:
    for subclass in cls.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)


def _missing(name: str) -> ValueError:
    return ValueError(f"the code of {name} is missing: define or import it to play these runs again")
