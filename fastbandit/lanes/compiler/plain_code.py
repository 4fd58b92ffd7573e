"""Compiling plain Python for one run. What Numba has worked out on the way is kept, for lifting it later."""

import copy
import operator
from collections.abc import Mapping
from typing import Any, Self

from numba import float64, int64, typeof, types
from numba.core import typed_passes, untyped_passes
from numba.core.compiler_machinery import register_pass

from .. import precise
from . import python_numbers
from .helpers import HelperCompiler, HelperLower
from .narrowing import Typed, convert
from .rewriting import ResolveMembers
from .vector import Builder, NumbaType, Value

LOWERING = "fastbandit.lowering"  # in a compiled function's metadata
# What a lowering holds of its own LLVM function, which is most of its memory.
FUNCTION_PARTS = (
    *("library", "module", "function", "builder", "entry_block", "fnargs", "call_helper", "metadata"),
    *("varmap", "blkmap", "_blk_local_varmap", "domain_errors", "rounds"),
)


class PlainLower(HelperLower):
    """Numba's lowering of one function, with the library's own logarithm and exponential."""

    checks = False  # whether it raises where Python would
    loop_ends: frozenset[int] = frozenset()  # the ids of the jumps at which a long loop may be stopped

    def post_lower(self) -> None:
        super().post_lower()
        kept = copy.copy(self)
        for name in FUNCTION_PARTS:
            kept.__dict__.pop(name, None)
        self.metadata[LOWERING] = kept

    def moved_to(self, builder: Builder, values: Mapping[str, Value]) -> Self:
        """A copy that writes single statements into another function, given the variables that they read."""
        moved = copy.copy(self)
        moved.__dict__.update(
            builder=builder, module=builder.module, function=builder.function, loadvar=values.__getitem__
        )
        return moved

    def lower_call(self, result: NumbaType, call: Any) -> Value:
        stand_in = precise.STAND_INS.get(self.callee(call))
        kinds = [types.unliteral(self.typeof(argument.name)) for argument in call.args]
        if stand_in and kinds in ([float64], [int64]):
            return self._call_stand_in(stand_in, call.args[0], result)
        return super().lower_call(result, call)

    def lower_binop(self, result: NumbaType, expression: Any, operation: Any) -> Value:
        if is_square_root(expression) and result == float64:
            return self._call_stand_in(precise.root, expression.lhs, result)
        return super().lower_binop(result, expression, operation)

    def callee(self, call: Any) -> object:
        """The function that is called, if Numba knows it by identity."""
        kind = self.typeof(call.func.name)
        return kind.typing_key if isinstance(kind, types.Function) else None

    def _call_stand_in(self, helper: Any, variable: Any, result: NumbaType) -> Value:
        argument = self.context.cast(
            self.builder, self.loadvar(variable.name), self.typeof(variable.name), float64
        )
        signature = typeof(helper).get_call_type(self.context.typing_context, (float64,), {})
        value = self.context.get_function(typeof(helper), signature)(self.builder, [argument])
        return convert(self.context, self.builder, Typed(value, signature.return_type), result)


def is_square_root(expression: Any) -> bool:
    return python_numbers.operation_of(expression) is operator.pow and expression.static_rhs == 0.5


@register_pass(mutates_CFG=True, analysis_only=False)
class _PlainLowering(typed_passes.NativeLowering):
    _name = "fastbandit_plain_lowering"
    lowering_class = PlainLower


class PlainCompiler(HelperCompiler):
    lowering: type = _PlainLowering

    def define_pipelines(self) -> list[Any]:
        [pipeline] = super().define_pipelines()
        pipeline.add_pass_after(python_numbers.NegativePowers, untyped_passes.IRProcessing)
        pipeline.add_pass_after(ResolveMembers, untyped_passes.IRProcessing)
        pipeline.finalize()
        return [pipeline]


def lowering_of(compiled: Any) -> PlainLower | None:
    """None unless it was compiled as plain code."""
    return (compiled.metadata or {}).get(LOWERING)
