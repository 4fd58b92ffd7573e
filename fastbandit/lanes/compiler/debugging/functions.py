"""A user's function as the interpreter runs it: with the arithmetic that compiled code has."""

import dis
import inspect
import math
import operator
import sys
from collections.abc import Callable, Iterable
from functools import cache, partial, reduce
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import float64, njit
from numba.extending import is_jitted

from ....parts import is_users
from ....parts.users import outside_reads
from ... import precise
from ..functions import is_plain
from ..helpers import KERNEL_OPTIONS
from ..interpreter import remembered
from ..rewriting import defining_class
from ..vector import lane


def interpreted(function: FunctionType) -> Callable[..., Any]:
    known = remembered()
    if function not in known:
        known[function] = _Interpreted(function)
    return known[function]


class _Interpreted:
    """A copy that sees stand-ins among its globals. Those that it assigns are assigned in the original's."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function
        code = function.__code__
        self.assigns = {step.argval for step in dis.get_instructions(code) if step.opname == "STORE_GLOBAL"}
        self.names = {"sum": _sum, "super": self.parent} | function.__globals__
        cells = tuple(map(_cell_with_stand_in, function.__closure__ or ()))
        self.copy = FunctionType(code, self.names, None, function.__defaults__, cells)
        self.copy.__kwdefaults__ = function.__kwdefaults__

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        originals = self.function.__globals__
        for name in outside_reads(self.function.__code__):
            if name in originals:
                self.names[name] = _stand_in(originals[name])
        try:
            return self.copy(*arguments, **named)
        finally:
            originals.update({name: self.names[name] for name in self.assigns if name in self.names})

    def parent(self, after: type | None = None, own: Any = None) -> "_Parent":
        """In place of `super`, which takes only a true instance."""
        if after is None:
            caller = sys._getframe(1)
            return _Parent(defining_class(self.function), caller.f_locals[caller.f_code.co_varnames[0]])
        return _Parent(after, own)


class _Parent:
    def __init__(self, after: type, own: Any) -> None:
        self._find = partial(own._inherited, after)

    def __getattr__(self, name: str) -> Any:
        return self._find(name)


class _Module:
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return _stand_in(getattr(self._module, name))


def _stand_in(value: Any) -> Any:
    value = value.py_func if is_jitted(value) and is_users(value.py_func) else value
    if isinstance(value, ModuleType):
        return _Module(value) if value in (math, np) or is_plain(value) else value
    if inspect.isfunction(value):
        return (
            (lambda *arguments, **named: interpreted(value)(*arguments, **named))
            if is_plain(value)
            else value
        )
    if inspect.isbuiltin(value) or isinstance(value, np.ufunc):
        return partial(_precisely, value) if value in precise.STAND_INS else value
    return value


def _cell_with_stand_in(cell: CellType) -> CellType:
    """The same cell if it needs none, so that `nonlocal` works."""
    stand_in = _stand_in(cell.cell_contents)
    return cell if stand_in is cell.cell_contents else CellType(stand_in)


def _precisely(function: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    if named or len(arguments) != 1 or not isinstance(arguments[0], int | float):
        return function(*arguments, **named)
    if function is math.log:
        function(*arguments)  # for its errors
    return _compiled(precise.STAND_INS[function])(float(arguments[0]))


@cache
def _compiled(helper: Any) -> Callable[[float], float]:
    return njit(lambda x: lane(helper(x), 0), **KERNEL_OPTIONS).compile((float64,))


def _sum(values: Iterable[Any], start: Any = 0) -> Any:
    """From first to last. Python's own makes up for rounding, since 3.12."""
    return reduce(operator.add, values, start)
