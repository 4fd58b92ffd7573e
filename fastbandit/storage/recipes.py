"""Values as JSON. A part is stored as the call that builds it, so loading checks it like any other input."""

import inspect
import sys
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any

import numpy as np

from .. import checks
from ..lanes import Part
from ..lanes.users import is_users


class Encoder:
    """Arrays are set aside in `arrays`, each only once."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self._names: dict[int, str] = {}

    def encode(self, value: Any) -> Any:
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
            method, arguments = value.recipe()
            return {
                "call": _name_of(type(value)) + method,
                "with": {k: self.encode(x) for k, x in arguments.items()},
            }
        if isinstance(value, Mapping):
            return {"dict": [[self.encode(key), self.encode(item)] for key, item in value.items()]}
        if isinstance(value, list | tuple | range):
            items = [self.encode(item) for item in value]
            return items if isinstance(value, list) else {"tuple": items}
        return {"function": _name_of(value)} if inspect.isfunction(value) else str(value)


def _name_of(thing: Any) -> str:
    return f"{thing.__module__}:{thing.__qualname__}" if is_users(thing) else thing.__qualname__


def decode(value: Any, arrays: Mapping[str, np.ndarray]) -> Any:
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
            module, _, path = name.partition(":")
            function = reduce(
                lambda owner, part: getattr(owner, part, None), path.split("."), sys.modules.get(module)
            )
            if not inspect.isfunction(function):
                raise _missing(name)
            return function
    return value


def _constructor(name: str) -> Any:
    """Only parts that are already defined: a file never makes anything be imported or run."""
    for cls in reversed(list(_subclasses(Part))):  # a class that was defined again comes first
        for method in "", ".random", ".schedule":
            if name == _name_of(cls) + method:
                return getattr(cls, method[1:]) if method else cls
    raise _missing(name)


def _subclasses(cls: type[Part]) -> Iterator[type]:
    for subclass in cls.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)


def _missing(name: str) -> ValueError:
    return ValueError(f"the code of {name} is missing: define or import it to play these runs again")
