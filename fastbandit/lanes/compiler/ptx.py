"""Turning the LLVM code that the CPU runs into a kernel for NVIDIA GPUs."""

import re
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import int64
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from .cache import path_of
from .helpers import KEEP_ROLLED
from .interpreter import PAUSE, PAUSE_TYPE
from .vector import INT32, INT64, NumbaType

TRIPLE = "nvptx64-nvidia-cuda"
ARCHITECTURE = "sm_75"  # the driver compiles PTX for this and every later GPU
KERNEL_NAME = "kernel"
HOST_ADDRESS = "numba.dynamic.globals"  # how Numba names a pointer into this process
BLOCK = 64  # threads: small blocks let the most registers be used
MOST_UNROLLED = 32  # rounds: enough for a loop over rows in registers, and not for a search with a high cap

# LLVM has instructions for these; it leaves the other mathematical functions to a library.
FROM_LIBRARY = re.compile(r"llvm\.(exp|exp2|log|log2|log10|pow|a?sinh?|a?cosh?|a?tanh?|atan2)\.f(32|64)")


def ptx_path(name: str) -> Path:
    """Where a kernel of this name is kept."""
    return path_of(f"{name} for {ARCHITECTURE}", cpu_target.target_context)


@global_compiler_lock
def ptx_for(helper: Any, kinds: tuple[NumbaType, ...], unroll: bool) -> str:
    """A kernel in which each thread calls `helper(thread, *arguments)`.

    The kernel's first argument points at a number that is lowered to that of any thread which raises.
    No two pointers may reach the same memory. `unroll` spells out loops of known length, which rows in
    registers need.
    """
    helper.compile((int64, *kinds))
    compiled = helper.overloads[(int64, *kinds)]
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(TRIPLE).create_target_machine(cpu=ARCHITECTURE, opt=3)
    module = _parse(_entry(compiled), machine)
    module.link_in(_parse(compiled.library._get_module_for_linking(), machine))
    _link_mathematics(module, machine)
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and not symbol.name.startswith((KERNEL_NAME, HOST_ADDRESS, "llvm.")):
            symbol.linkage = "internal"
    _optimise(module, machine)
    if unroll:
        llvm.set_option("", f"--pragma-unroll-full-max-iterations={MOST_UNROLLED}")
        module = _parse(str(module).replace(KEEP_ROLLED, "llvm.loop.unroll.full"), machine)
        unroller = llvm.create_new_module_pass_manager()
        unroller.add_loop_unroll_pass()
        unroller.run(module, _pass_builder(machine))
        module = _parse(str(module).replace("llvm.loop.unroll.full", KEEP_ROLLED), machine)
        _optimise(module, machine)
    _refuse_host_code(module)
    return machine.emit_assembly(module)


def _parse(code: Any, machine: Any) -> Any:
    module = llvm.parse_assembly(str(code))
    module.triple = TRIPLE
    module.data_layout = str(machine.target_data)
    return module


def _entry(compiled: Any) -> ir.Module:
    context = compiled.target_context
    signature = compiled.signature
    module = ir.Module()
    kinds = [INT64.as_pointer(), *map(context.get_value_type, signature.args[1:])]
    kernel = ir.Function(module, ir.FunctionType(ir.VoidType(), kinds), KERNEL_NAME)
    kernel.calling_convention = "ptx_kernel"
    for argument in kernel.args:
        if isinstance(argument.type, ir.PointerType):
            argument.add_attribute("noalias")
    builder = ir.IRBuilder(kernel.append_basic_block())

    def register(name: str) -> Any:
        read = ir.Function(module, ir.FunctionType(INT32, []), f"llvm.nvvm.read.ptx.sreg.{name}.x")
        return builder.zext(builder.call(read, []), INT64)

    thread = builder.add(builder.mul(register("ctaid"), INT64(BLOCK)), register("tid"))
    status, _ = context.call_internal_no_propagate(
        builder, compiled.fndesc, signature, [thread, *kernel.args[1:]]
    )
    with builder.if_then(status.is_error, likely=False):
        builder.atomic_rmw("min", kernel.args[0], thread, "monotonic")
    builder.ret_void()
    never_interrupted = ir.Function(module, PAUSE_TYPE, PAUSE)  # which takes the place of the CPU's
    ir.IRBuilder(never_interrupted.append_basic_block()).ret(PAUSE_TYPE.return_type(False))
    return module


def _link_mathematics(module: Any, machine: Any) -> None:
    """Users' calls to `math` go to NVIDIA's libdevice. The library's own code makes none."""
    wanted = {}
    for function in module.functions:
        if function.is_declaration:
            if match := FROM_LIBRARY.fullmatch(function.name):
                wanted[function] = f"__nv_{match[1]}f" if match[2] == "32" else f"__nv_{match[1]}"
            elif not function.name.startswith("llvm."):
                name = function.name.removeprefix("numba_")
                wanted[function] = f"__nv_{'tgamma' if name == 'gamma' else name}"
    if not wanted:
        return
    from cuda.pathfinder import find_bitcode_lib

    library = llvm.parse_bitcode(Path(find_bitcode_lib("device")).read_bytes())
    library.triple = TRIPLE
    library.data_layout = str(machine.target_data)
    offered = {function.name for function in library.functions}
    text = str(module)
    for function, name in wanted.items():
        if name in offered and f"@{name}(" not in text:
            function.name = name
    module.link_in(library)


def _pass_builder(machine: Any) -> Any:
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization = False
    options.slp_vectorization = False
    return llvm.create_pass_builder(machine, options)


def _optimise(module: Any, machine: Any) -> None:
    builder = _pass_builder(machine)
    builder.getModulePassManager().run(module, builder)


def _refuse_host_code(module: Any) -> None:
    if any(variable.name.startswith(HOST_ADDRESS) for variable in module.global_variables):
        raise TypeError("a GPU cannot read a global array of over 1 MB: make it a parameter")
    for function in module.functions:
        if function.is_declaration and not function.name.startswith("llvm."):
            raise TypeError(f"this code calls {function.name}, which a GPU does not have: use device='cpu'")
