"""Digests of users' code and values, which change when they do.

Comments, docstrings, line numbers and the order of methods make no difference.
"""

import dis
import hashlib
import re
import sys
from collections.abc import Mapping, Set
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numba.extending import is_jitted

from .users import is_users, names_in, outside_values

# Only fingerprints of one scheme can be compared. Raise the number whenever this file changes any digest.
SCHEME = f"2-{sys.implementation.cache_tag}"
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")  # in the repr of an object that has none of its own


class Fingerprint(NamedTuple):
    digest: str
    names: set[str]  # the globals and attributes that the code mentions


def fingerprint(*values: object) -> Fingerprint:
    """Of these values, and of all that the functions among them read: globals, helpers and modules."""
    walk = _Walk(set())
    walk.add(values)
    # A module can be handed from one function to another, so each is searched for the names in all of them.
    while walk.met_module and not walk.names_met <= walk.names:
        walk = _Walk(walk.names | walk.names_met)
        walk.add(values)
    return Fingerprint(walk.digest.hexdigest()[:16], walk.names_met)


class _Walk:
    def __init__(self, names: set[str]) -> None:
        self.names = names  # the attributes to look for in users' modules
        self.names_met: set[str] = set()
        self.met_module = False
        self.digest = hashlib.sha256()
        self.visited: dict[object, int] = {}

    def write(self, kind: str, content: object = "") -> None:
        """The length keeps neighbours apart, so that 1 then 11 differs from 11 then 1."""
        data = content if isinstance(content, bytes) else str(content).encode(errors="backslashreplace")
        self.digest.update(f"{kind} {len(data)} ".encode())
        self.digest.update(data)

    def add(self, value: Any) -> None:
        if is_jitted(value):
            self.add(value.py_func)
        elif isinstance(value, FunctionType | ModuleType) and is_users(value):
            self.add_once(value)
        elif isinstance(value, FunctionType | ModuleType | type):
            self.write("name", value.__name__)
        elif callable(value) and hasattr(value, "__wrapped__"):  # such as Numba's `vectorize` makes
            self.add(value.__wrapped__)
        elif isinstance(value, CodeType):
            self.add(_instructions(value))
        elif isinstance(value, tuple | list):
            self.write("sequence", (len(value), getattr(value, "_fields", ())))
            for item in value:
                self.add(item)
        elif isinstance(value, Mapping):
            self.add(sorted(value.items(), key=lambda item: repr(item[0])))
        elif isinstance(value, Set):
            self.add(sorted(value, key=repr))
        elif isinstance(value, pd.Series):
            self.add(value.to_dict())
        elif isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            self.write(f"array {value.dtype} {value.shape}", value.tobytes())
        else:
            self.write("value", ADDRESS.sub("", repr(value)))

    def add_once(self, value: FunctionType | ModuleType) -> None:
        if value in self.visited:
            self.write("again", self.visited[value])
            return
        self.visited[value] = len(self.visited)
        if isinstance(value, ModuleType):
            self.met_module = True
            self.add({name: vars(value)[name] for name in self.names & vars(value).keys()})
        else:
            self.names_met |= names_in(value.__code__)
            self.add((value.__code__, value.__defaults__, value.__kwdefaults__, outside_values(value)))


def _instructions(code: CodeType) -> tuple[object, ...]:
    """Constants stand by value, since a docstring would shift their places."""
    steps, places = _steps(code.co_code)
    arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return steps, [code.co_consts[place] for place in places], code.co_names, arguments


@lru_cache(maxsize=1024)
def _steps(bytecode: bytes) -> tuple[str, list[int]]:
    """The bytecode without its constants' places, and those places."""
    steps = []
    places = []
    high_bits = 0
    for operation, low_bits in zip(bytecode[::2], bytecode[1::2], strict=True):
        argument = high_bits | low_bits
        high_bits = argument << 8 if operation == dis.EXTENDED_ARG else 0
        if operation in dis.hasconst:
            places.append(argument)
        steps.append(f"{operation} {'' if operation in dis.hasconst else argument}")
    return ",".join(steps), places
