"""Compiling code from outside the library: with checks, and with short errors that point at its lines."""

import builtins
import inspect
import random
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import float64, njit
from numba.core import callconv, cgutils, cpu, ir, typed_passes, untyped_passes
from numba.core.compiler_machinery import register_pass
from numba.core.errors import NumbaError, TypingError, UnsupportedBytecodeError
from numba.extending import is_jitted

from ...parts import UserCodeError, is_users
from ...parts.users import describe, names_in, outside_reads, outside_values, place_of
from . import interpreter, python_numbers
from .helpers import HELPER_OPTIONS, HelperCompiler, HelperLower
from .rows import check_assignable
from .vector import INT64

USUAL_ROUNDS = 20  # of a `for` loop. Left to guess, LLVM vectorises one only for over 32 arms


@cache
def compile_users(function: FunctionType, version: str) -> Any:
    """A compiled copy of `function`, and of the plain Python functions that it calls."""
    return _compile(function, ())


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
    options = HELPER_OPTIONS | {"boundscheck": True, "error_model": "python"}
    return njit(copy, pipeline_class=_UsersCompiler, **options)


def _callable_from(callers: tuple[FunctionType, ...], value: Any, within: tuple[ModuleType, ...] = ()) -> Any:
    """What the last of `callers` sees in place of `value`.

    Even a function that the user has compiled is compiled again, since that copy has frozen its globals.
    """
    value = value.py_func if is_jitted(value) and is_users(value.py_func) else value
    if inspect.isfunction(value) and is_users(value):
        return _compile(value, callers)
    if isinstance(value, ModuleType) and is_users(value) and value not in within:
        stand_in = ModuleType(value.__name__)
        vars(stand_in).update(vars(value))
        for name in names_in(callers[-1].__code__) & vars(value).keys():
            member = vars(value)[name]
            if isinstance(member, ModuleType) or (is_jitted(member) and member.py_func not in callers):
                setattr(stand_in, name, _callable_from(callers, member, (*within, value)))
        return stand_in
    return value


class _LocatingCallConvention(callconv.CPUCallConv):
    """Adds the line being compiled to the message of any error that it can raise."""

    def return_user_exc(
        self, builder: Any, exc: type, exc_args: Any = None, *rest: Any, **named: Any
    ) -> None:
        if place := getattr(builder, "place", None):
            exc_args = (describe(" ".join(map(str, exc_args or ())), place.filename, place.line),)
        super().return_user_exc(builder, exc, exc_args)


class _LocatingContext(cpu.CPUContext):
    call_conv = property(_LocatingCallConvention)


class _LocatingLower(HelperLower):
    context: Any

    def init(self) -> None:
        context = self.context.subtarget()
        context.__class__ = _LocatingContext
        context.error_model = callconv.create_error_model("python", context)
        self.context = context
        super().init()

    def pre_lower(self) -> None:
        super().pre_lower()
        self.loop_ends = interpreter.ends_of_unbounded_loops(self.func_ir)
        self.rounds = cgutils.alloca_once_value(self.builder, INT64(0))
        self.domain_errors = python_numbers.DomainErrors(self)

    def post_lower(self) -> None:
        self.domain_errors.finish()
        super().post_lower()

    def lower_block(self, block: Any) -> None:
        super().lower_block(block)
        if any(block.find_exprs("iternext")) and isinstance(block.terminator, ir.Branch):
            self.builder.block.terminator.set_weights([USUAL_ROUNDS, 1])

    def lower_inst(self, instruction: Any) -> None:
        self.builder.place = instruction.loc
        try:
            if isinstance(instruction, ir.Return | ir.Print) or id(instruction) in self.loop_ends:
                self.domain_errors.raise_any()
            if id(instruction) in self.loop_ends:
                interpreter.count_round(self.context, self.builder, self.rounds)
            if isinstance(instruction, ir.SetAttr):  # Numba would convert the value without a word
                check_assignable(
                    self.fndesc.calltypes[instruction].args[1], self.typeof(instruction.value.name)
                )
            super().lower_inst(instruction)
        except NumbaError as error:
            raise UserCodeError(describe(_cause(error), self.loc.filename, self.loc.line)) from None

    def lower_call(self, result: Any, call: Any) -> Any:
        # Numba would compile these, and draw from a generator that the study's seed does not reach.
        function = getattr(self.typeof(call.func.name), "typing_key", None)
        if isinstance(getattr(function, "__self__", None), random.Random | np.random.RandomState):
            raise TypingError("this draw would ignore the seed: draw from self.random, the run's own stream")
        if function is print:
            raise TypingError("print takes only values here, and no keywords")
        value = super().lower_call(result, call)
        python_numbers.check_call(self, function, call, value)
        return value

    def lower_binop(self, result: Any, expression: Any, operator: Any) -> Any:
        checked = python_numbers.whole_operation(self, result, expression)
        if checked is not None:
            return checked
        value = super().lower_binop(result, expression, operator)
        if result == float64:
            python_numbers.check_power(self, expression, value)
        return value

    def lower_print(self, instruction: Any) -> None:
        interpreter.emit_print(self, instruction)


@register_pass(mutates_CFG=True, analysis_only=False)
class _LocatingLowering(typed_passes.NativeLowering):
    _name = "fastbandit_locating_lowering"
    lowering_class = _LocatingLower


class _UsersCompiler(HelperCompiler):
    lowering = _LocatingLowering

    def define_pipelines(self) -> list[Any]:
        [pipeline] = super().define_pipelines()
        pipeline.add_pass_after(python_numbers.NegativePowers, untyped_passes.IRProcessing)
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        try:
            return super().compile_extra(function)
        except (NumbaError, UnsupportedBytecodeError) as error:
            file, line = place_of(function)
            lines = re.findall(rf'File "[^"]*{re.escape(Path(file).name)}", line (\d+)', str(error))
            raise UserCodeError(describe(_cause(error), file, int(lines[0]) if lines else line)) from None


def _cause(error: Exception) -> str:
    """The one line of Numba's report that says what is wrong."""
    text = re.sub(r"\x1b\[\d+m", "", str(error))
    if "NRT required" in text:
        return "compiled code cannot make lists, arrays or text: declare a PerArm variable, or an Array"
    if re.search(r"function (truth|not_)>|class 'bool'>", text) and "Lanes" in text:
        return "`if`, `while`, `and`, `or` and `not` cannot test lanes: use where(), any_lane(), &, | and ~"
    if specific := re.search(r"raised a specific error:\s+TypingError: (?!Failed)(.*)", text):
        return specific[1]
    if call := re.search(r"No implementation of function .*\s+>>> (.*)", text):
        if call[1].startswith("argmax"):
            return f"cannot compile {call[1]}: use self.random.argmax(), which breaks ties fairly"
        return f"cannot compile {call[1]}"
    return next(line for line in text.splitlines() if line.strip() and not line.startswith("Failed in"))
