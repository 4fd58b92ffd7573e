"""How helpers are compiled: as LLVM functions that are only ever inlined into a kernel."""

from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import njit
from numba.core import codegen, compiler, lowering, typed_passes
from numba.core.compiler_machinery import register_pass
from numba.core.registry import cpu_target

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, and follow IEEE 754 where Python would raise.
KERNEL_OPTIONS = {"no_cfunc_wrapper": True, "error_model": "numpy", "_nrt": False}
HELPER_OPTIONS = {**KERNEL_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
KEEP_ROLLED = "llvm.loop.unroll.runtime.disable"


class _LinkOnlyLibrary(codegen.JITCodeLibrary):
    """Skips optimising and machine code, which is most of the time that a helper takes to compile."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class HelperLower(lowering.Lower):
    """Keeps loops of unknown length rolled: lanes already fill the processor."""

    def lower_block(self, block: Any) -> None:
        super().lower_block(block)
        label = next(label for label, other in self.blocks.items() if other is block)
        if any(target <= label for target in block.terminator.get_targets()):
            loop = ir.MDValue(self.module, [], name=str(len(self.module.metadata)))
            loop.operands = (loop, self.module.add_metadata([KEEP_ROLLED]))
            self.builder.block.terminator.set_metadata("llvm.loop", loop)


@register_pass(mutates_CFG=True, analysis_only=False)
class _HelperLowering(typed_passes.NativeLowering):
    _name = "fastbandit_helper_lowering"
    lowering_class = HelperLower


class HelperCompiler(compiler.Compiler):
    lowering: type = _HelperLowering

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.flags.no_compile = True
        state.library = _LinkOnlyLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        [pipeline] = super().define_pipelines()
        pipeline.passes = [
            (self.lowering if stage is typed_passes.NativeLowering else stage, description)
            for stage, description in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        result = super().compile_extra(function)
        handle = [None].clear  # Numba files each compiled function under a distinct builtin
        result.target_context.insert_user_function(handle, result.fndesc, [result.library])
        return result._replace(entry_point=handle)


def inline(function: Function) -> Function:
    """Make one of the library's functions callable from kernels, and only from them."""
    return njit(function, pipeline_class=HelperCompiler, no_rewrites=True, **HELPER_OPTIONS)


def outline(function: Function) -> Function:
    """Make a long function of plain numbers callable from kernels. One copy compiles faster than many."""
    options = HELPER_OPTIONS | {"forceinline": False}
    return njit(function, pipeline_class=HelperCompiler, no_rewrites=True, **options)


def has_avx512() -> bool:
    """Of the processor that Numba compiles for, which its settings can make another than this one."""
    return "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
