"""Finding a part's method by its name."""

import inspect
from types import FunctionType
from typing import NamedTuple

INHERITED = "super:"  # the attribute "super:2:learn" is `learn`, as found from the third class of the MRO on


class Method(NamedTuple):
    function: FunctionType
    base: type  # the class that defines it


def inherited(owner: type, after: type, name: str) -> str:
    """The attribute that stands for `super(after, self).name`."""
    return f"{INHERITED}{owner.__mro__.index(after) + 1}:{name}"


def find_method(owner: type, name: str) -> Method | None:
    bases = owner.__mro__
    if name.startswith(INHERITED):
        _, first, name = name.split(":")
        bases = bases[int(first) :]
    for base in bases:
        if name in vars(base):
            return Method(vars(base)[name], base) if inspect.isfunction(vars(base)[name]) else None
    return None


def is_on_lanes(base: type) -> bool:
    return vars(base).get("_on_lanes", False)
