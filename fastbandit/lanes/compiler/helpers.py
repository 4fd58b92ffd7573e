"""How helpers are compiled: as LLVM functions that are only ever inlined into a kernel."""

import copy
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import llvmlite.binding as llvm
from llvmlite import ir
from numba import njit, types
from numba.core import caching, codegen, compiler, lowering, sigutils, typed_passes
from numba.core.compiler_machinery import register_pass
from numba.core.registry import cpu_target

from ...parts import is_users
from . import cache

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, and follow IEEE 754 where Python would raise.
KERNEL_OPTIONS = {"no_cfunc_wrapper": True, "error_model": "numpy", "_nrt": False}
HELPER_OPTIONS = {**KERNEL_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
KEEP_ROLLED = "llvm.loop.unroll.runtime.disable"


class _LinkOnlyLibrary(codegen.JITCodeLibrary):
    """Skips optimising and machine code, which is most of the time that a helper takes to compile.

    Once finished it keeps only bitcode. A parsed module, with all its callees, takes many times the memory.
    """

    bitcode = b""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        if not self.bitcode:
            for function in self._final_module.functions:
                if not function.is_declaration and function.linkage == llvm.Linkage.external:
                    function.linkage = "linkonce_odr"  # since several callers may each bring a copy
            self.bitcode = self._final_module.as_bitcode()
        self._final_module.close()
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        self._ensure_finalized()
        return llvm.parse_bitcode(self.bitcode)


class HelperLower(lowering.Lower):
    """Keeps loops of unknown length rolled: lanes already fill the processor."""

    def lower_block(self, block: Any) -> None:
        super().lower_block(block)
        label = next(label for label, other in self.blocks.items() if other is block)
        if any(target <= label for target in block.terminator.get_targets()):
            keep_rolled(self.builder.block.terminator)


def keep_rolled(jump: Any) -> None:
    """Mark the jump back to the top of a loop."""
    module = jump.module
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = (loop, module.add_metadata([KEEP_ROLLED]))
    jump.set_metadata("llvm.loop", loop)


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

    def compile_extra(self, function: FunctionType) -> Any:
        result = super().compile_extra(function)
        result = result._replace(entry_point=_new_handle())
        result.target_context.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result


def _new_handle() -> Any:
    return [None].clear  # Numba files each compiled function under a distinct builtin


class _HelperFiles(caching.NullCache):
    """A user's kernel is compiled afresh in each process, but the library's helpers in it need not be."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.name = f"{function.__module__}.{function.__qualname__}"

    def _path(self, signature: Any, context: Any) -> Path | None:
        kinds, _ = sigutils.normalize_signature(signature)
        if "<locals>" in self.name or not all(map(_is_the_librarys, kinds)):
            return None
        return cache.path_of(f"{self.name}{kinds}", context, "helpers")

    def load_overload(self, signature: Any, context: Any) -> Any:
        path = self._path(signature, context)
        saved = path and cache.read(path)
        if not saved:
            return None
        bitcode, descriptor, whole_signature = saved
        library = _LinkOnlyLibrary(context.codegen(), self.name)
        library.bitcode = bitcode
        library._finalize_final_module()
        return compiler.compile_result(
            typing_context=context.typing_context,
            target_context=context,
            entry_point=_new_handle(),
            library=library,
            fndesc=descriptor,
            signature=whole_signature,
            objectmode=False,
            lifted=(),
        )

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if path := self._path(signature, compiled.target_context):
            descriptor = copy.copy(compiled.fndesc)
            descriptor.typemap = None
            descriptor.calltypes = None
            compiled.library._ensure_finalized()
            cache.write(path, (compiled.library.bitcode, descriptor, compiled.signature))


def _is_the_librarys(kind: Any) -> bool:
    """Whether a type's name says all about it, in any process."""
    if isinstance(kind, types.BaseTuple):
        return all(map(_is_the_librarys, kind))
    if isinstance(kind, types.TypeRef):
        return _is_the_librarys(kind.instance_type)
    if hasattr(kind, "structure"):
        return not kind.structure.users_code
    return not isinstance(kind, types.Callable | types.Omitted)


def inline(function: Function) -> Function:
    """Make one of the library's functions callable from kernels, and only from them."""
    return _helper(function, HELPER_OPTIONS)


def outline(function: Function) -> Function:
    """Make a long function of plain numbers callable from kernels. One copy compiles faster than many."""
    return _helper(function, HELPER_OPTIONS | {"forceinline": False})


def _helper(function: Function, options: dict[str, Any]) -> Function:
    helper = njit(function, pipeline_class=HelperCompiler, no_rewrites=True, **options)
    if not is_users(function):
        helper._cache = _HelperFiles(function)
    return helper


def has_avx512() -> bool:
    """Of the processor that Numba compiles for, which its settings can make another than this one."""
    return "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
