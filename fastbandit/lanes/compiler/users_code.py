"""Compiling code from outside the library: with checks, and with short errors that point at its lines."""

import random
import re
from collections.abc import Mapping
from pathlib import Path
from types import FunctionType
from typing import Any, Self

import numpy as np
from numba import float64
from numba.core import callconv, cgutils, cpu, ir, typed_passes
from numba.core.compiler_machinery import register_pass
from numba.core.errors import NumbaError, TypingError, UnsupportedBytecodeError

from ...parts import UserCodeError
from ...parts.users import describe, place_of
from . import interpreter, python_numbers
from .mistakes import cause_of
from .plain_code import PlainCompiler, PlainLower
from .rewriting import ResolveMembers
from .rows import check_assignable
from .unassigned import GuardUnassigned
from .vector import INT64, Builder, Value, is_float

USUAL_ROUNDS = 20  # of a `for` loop. Left to guess, LLVM vectorises one only for over 32 arms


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


class _LocatingLower(PlainLower):
    context: Any
    checks = True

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
        self.domain_errors: Any = python_numbers.DomainErrors(self)

    def post_lower(self) -> None:
        self.domain_errors.finish()
        super().post_lower()

    def moved_to(self, builder: Builder, values: Mapping[str, Value]) -> Self:
        moved = super().moved_to(builder, values)
        moved.domain_errors = python_numbers.ImmediateErrors(moved)
        return moved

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
            cause = cause_of(error, self.func_ir.func_id.func, self.loc.line)
            raise UserCodeError(describe(cause, self.loc.filename, self.loc.line)) from None

    def lower_call(self, result: Any, call: Any) -> Any:
        # Numba would compile these, and draw from a generator that the study's seed does not reach.
        function = self.callee(call)
        if isinstance(getattr(function, "__self__", None), random.Random | np.random.RandomState):
            raise TypingError("this draw would ignore the seed: draw from `random`, the run's own stream")
        if function is range and any(is_float(self.typeof(argument.name)) for argument in call.args):
            raise TypingError("range() takes whole numbers, and this is a float: write int(...) around it")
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


class UsersCompiler(PlainCompiler):
    lowering = _LocatingLowering

    def define_pipelines(self) -> list[Any]:
        [pipeline] = super().define_pipelines()
        pipeline.add_pass_after(GuardUnassigned, ResolveMembers)
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: FunctionType) -> Any:
        try:
            return super().compile_extra(function)
        except (NumbaError, UnsupportedBytecodeError) as error:
            file, line = place_of(function)
            lines = re.findall(rf'File "[^"]*{re.escape(Path(file).name)}", line (\d+)', str(error))
            line = int(lines[0]) if lines else line
            raise UserCodeError(describe(cause_of(error, function, line), file, line)) from None
