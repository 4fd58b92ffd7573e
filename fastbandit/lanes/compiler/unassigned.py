"""Raising where a run reads a variable that it has not assigned, as Python does. Numba would read 0."""

from typing import Any

from numba.core import analysis, ir, ir_utils
from numba.core.compiler_machinery import FunctionPass, register_pass


@register_pass(mutates_CFG=True, analysis_only=False)
class GuardUnassigned(FunctionPass):
    """A variable that only some paths assign gets a flag, which is tested where it may be unassigned."""

    _name = "fastbandit_guard_unassigned"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        reads = _doubtful_reads(blocks)
        entry = blocks[min(blocks)]
        flags = {name: entry.scope.redefine(f"assigned_{name}", entry.loc) for _, name in reads}
        for block in blocks.values():
            for statement in list(block.find_insts(ir.Assign)):
                if flag := flags.get(statement.target.name):
                    block.insert_after(
                        ir.Assign(ir.Const(True, statement.loc), flag, statement.loc), statement
                    )
        for flag in flags.values():
            entry.prepend(ir.Assign(ir.Const(False, entry.loc), flag, entry.loc))
        for statement, name in reads:
            _guard(blocks, statement, name, flags[name])
        state.func_ir._definitions = ir_utils.build_definitions(blocks)
        return bool(reads)


def _doubtful_reads(blocks: dict[int, Any]) -> list[tuple[Any, str]]:
    """Each statement that may be reached before a variable that it reads is assigned, and that variable."""
    graph = analysis.compute_cfg_from_blocks(blocks)
    assigned_in = analysis.compute_use_defs(blocks).defmap
    unassigned: dict[int, set[str]] = {label: set() for label in blocks}  # perhaps, as each block starts
    unassigned[min(blocks)] = {name for names in assigned_in.values() for name in names if name[0] != "$"}
    pending = [min(blocks)]
    while pending:
        label = pending.pop()
        for successor, _ in graph.successors(label):
            if new := unassigned[label] - assigned_in[label] - unassigned[successor]:
                unassigned[successor] |= new
                pending.append(successor)
    reads = []
    for label, block in blocks.items():
        doubtful = unassigned[label]
        for statement in block.body:
            names = [variable.name for variable in statement.list_vars()]
            if isinstance(statement, ir.Assign):
                names.remove(statement.target.name)
            reads += [(statement, name) for name in sorted(doubtful.intersection(names))]
            doubtful = doubtful - {variable.name for variable in statement.list_vars()}
    return reads


def _guard(blocks: dict[int, Any], statement: Any, name: str, flag: Any) -> None:
    """Split its block before the statement, and go on only if the flag is set."""
    block, place = next(
        (block, place)
        for block in blocks.values()
        for place, one in enumerate(block.body)
        if one is statement
    )
    going_on = max(blocks) + 1
    failing = going_on + 1
    problem = f"{name.partition('.')[0]!r} has not been assigned in this call: give it a first value"
    for label, body in (
        (going_on, block.body[place:]),
        (failing, [ir.StaticRaise(UnboundLocalError, (problem,), statement.loc)]),
    ):
        blocks[label] = ir.Block(block.scope, statement.loc)
        blocks[label].body = body
    block.body = [*block.body[:place], ir.Branch(flag, going_on, failing, statement.loc)]
