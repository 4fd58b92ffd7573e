"""Telling users' code from the library's, finding what it reads, and pointing at its lines."""

import dis
import linecache
from collections.abc import Callable
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType

# Numba knows these packages' functions by identity, if at all, so they are called as they are.
KNOWN_PACKAGES = ("fastbandit", "numba", "numpy", "scipy", "random", "math")


class UserCodeError(TypeError):
    """Code that cannot be compiled."""


def is_users(thing: object) -> bool:
    """Of a function, a class or a module."""
    return package_of(thing) not in KNOWN_PACKAGES


def package_of(thing: object) -> str:
    module = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None)
    return (module or "").partition(".")[0]


def place_of(function: Callable[..., object]) -> tuple[str, int]:
    return function.__code__.co_filename, function.__code__.co_firstlineno


def describe(problem: str, file: str, line: int) -> str:
    source = linecache.getline(file, line).strip()
    return f'{problem}\n  File "{file}", line {line}' + (f"\n    {source}" if source else "")


def names_in(code: CodeType) -> set[str]:
    """The globals and attributes that code mentions."""
    inner = (names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def outside_values(function: FunctionType) -> dict[str, object]:
    """The globals and enclosing variables that a function may read. Numba freezes them when it compiles."""
    code = function.__code__
    names = function.__globals__
    found = {name: names[name] for name in outside_reads(code) if name in names}
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    return found | dict(zip(code.co_freevars, cells, strict=True))


@lru_cache(maxsize=1024)
def outside_reads(code: CodeType) -> dict[str, int]:
    """The globals and enclosing variables that are read, each with a line that reads it."""
    lines = {}
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL" or (step.opname == "LOAD_DEREF" and step.argval in code.co_freevars):
            lines[step.argval] = (step.positions and step.positions.lineno) or code.co_firstlineno
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            found = outside_reads(inner)
            lines |= {name: line for name, line in found.items() if name not in code.co_cellvars}
    return lines
