"""Compiling a plain function together with the plain functions that it calls."""

import builtins
import inspect
from contextlib import suppress
from functools import cache
from types import CellType, FunctionType, ModuleType
from typing import Any

from numba import njit
from numba.extending import is_jitted

from ...parts import UserCodeError, is_users
from ...parts.users import describe, names_in, outside_reads, outside_values, package_of, place_of
from .helpers import HELPER_OPTIONS
from .plain_code import PlainCompiler
from .users_code import UsersCompiler

USERS_OPTIONS = HELPER_OPTIONS | {"boundscheck": True, "error_model": "python"}


@cache
def compile_plain(function: FunctionType, version: str = "") -> Any:
    """`version` is a fingerprint of a user's function, and of all that it reads."""
    return _compile(function, ())


def is_plain(value: object) -> bool:
    """Whether it is a function or module that a user or the library wrote, and so may be looked into."""
    is_code = inspect.isfunction(value) or inspect.ismodule(value)
    return is_code and (is_users(value) or package_of(value) == "fastbandit")


def _compile(function: FunctionType, callers: tuple[FunctionType, ...]) -> Any:
    if function in callers:
        raise UserCodeError(describe("a compiled function cannot call itself", *place_of(function)))
    outside = outside_values(function)
    reads = outside_reads(function.__code__)
    for name in reads.keys() - outside.keys() - vars(builtins).keys():
        raise UserCodeError(describe(f"name {name!r} is not defined", place_of(function)[0], reads[name]))
    for name in outside.keys() & reads.keys():
        outside[name] = _callable_from((*callers, function), outside[name])
    cells = tuple(CellType(outside.pop(name)) for name in function.__code__.co_freevars)
    copy = FunctionType(function.__code__, function.__globals__ | outside, None, function.__defaults__, cells)
    if is_users(function):
        # Numba would import its module, which code from `exec` or from a file's path lacks.
        copy.__module__ = None  # type: ignore[assignment]
        return njit(copy, pipeline_class=UsersCompiler, **USERS_OPTIONS)
    return njit(copy, pipeline_class=PlainCompiler, **HELPER_OPTIONS)


def _callable_from(callers: tuple[FunctionType, ...], value: Any, within: tuple[ModuleType, ...] = ()) -> Any:
    """What the last of `callers` sees in place of `value`.

    Even a function that the user has compiled is compiled again, since that copy has frozen its globals.
    """
    value = value.py_func if is_jitted(value) and is_users(value.py_func) else value
    if not is_plain(value) or value in within:
        return value
    if inspect.isfunction(value):
        return _compile(value, callers) if is_users(value) else compile_plain(value)
    stand_in = ModuleType(value.__name__)
    vars(stand_in).update(vars(value))
    for name in names_in(callers[-1].__code__) & vars(value).keys():
        member = vars(value)[name]
        # The name may belong to something else, so a member that cannot be compiled fails only if it is used.
        with suppress(UserCodeError):
            setattr(stand_in, name, _callable_from(callers, member, (*within, value)))
    return stand_in
