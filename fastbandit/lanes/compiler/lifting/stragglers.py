"""Loops that only a few runs have reached. Each of those runs then goes through the loop alone.

A round on lanes costs as much for one run as for all, so without this a rare, long branch would be slower
lifted than lane by lane.
"""

from typing import Any, NamedTuple

from llvmlite import ir as llvm
from numba import boolean, int32, types
from numba.core import analysis, cgutils, ir

from .. import interpreter
from ..narrowing import Typed, convert, for_each_lane, is_wide
from ..vector import INT32, INT64, PLAIN, Builder, NumbaType, Value
from .moves import Site
from .planning import Plan
from .statements import Writer
from .varying import widened

MOST_STRAGGLERS = 3  # a round on lanes costs as much as four rounds of one run, or more


class Region(NamedTuple):
    """A loop, after the block that makes its iterator if it has one."""

    blocks: list[int]
    exits: list[int]
    inputs: list[str]  # the variables that it reads from before
    outputs: list[str]  # those that it assigns, and that are read after it


def regions_of(plan: Plan) -> dict[int, Region]:
    """The outermost loops that may start, or go on, without some of the runs; each by its first block."""
    regions: dict[int, Region] = {}
    for head in plan.flow.order:
        is_covered = any(head in region.blocks for region in regions.values())
        if head in plan.flow.loops and head in plan.kinds and not is_covered:
            region = _region(plan, head)
            if _can_go_alone(plan, region):
                regions[region.blocks[0]] = region
    return regions


def _region(plan: Plan, head: int) -> Region:
    flow = plan.flow
    loop = flow.loops[head]
    blocks = [label for label in flow.order if label in loop.body]
    if any(flow.blocks[head].find_exprs("iternext")):
        blocks = [*loop.entries, *blocks]
    exits = sorted({target for label in blocks for target in flow.targets(label)} - set(blocks))
    usage = analysis.compute_use_defs({label: flow.blocks[label] for label in blocks})
    assigned = set().union(*usage.defmap.values())
    outputs = assigned & flow.live_at(exits)
    read = set().union(*usage.usemap.values())
    return Region(blocks, exits, sorted((read | outputs) & flow.live[blocks[0]]), sorted(outputs))


def _can_go_alone(plan: Plan, region: Region) -> bool:
    first = region.blocks[0]
    waiting = plan.waiting[first]
    is_interrupted = any(plan.flow.place[label] <= plan.flow.place[region.blocks[-1]] for label in waiting)
    if not (plan.masked or waiting) or is_interrupted or not region.exits:
        return False
    typeof = plan.code.typeof
    for name in region.inputs:
        is_wide_range = isinstance(typeof(name), types.RangeType) and is_wide(plan.kinds[first].get(name))
        if is_wide_range or isinstance(typeof(name), types.IteratorType):
            return False
    return all(isinstance(typeof(name), PLAIN) for name in region.outputs)


def are_few(builder: Builder, mask: Value) -> Value:
    bits = builder.bitcast(mask, llvm.IntType(mask.type.count))
    return builder.icmp_unsigned("<=", builder.ctpop(bits), bits.type(MOST_STRAGGLERS))


def go_alone(
    plan: Plan, builder: Builder, region: Region, mask: Value, inputs: list[Typed], arguments: list[Typed]
) -> tuple[dict[int, Value], list[Value]]:
    """The runs that leave by each exit, and the lanes of each output. `arguments` are the function's."""
    code = plan.code
    narrow = [*map(code.typeof, region.inputs), *code.fndesc.argtypes]
    results = types.Tuple([int32, *(types.unliteral(code.typeof(name)) for name in region.outputs)])

    def once(values: list[Value]) -> Typed:
        return Typed(_OneRun(plan, builder, region, values).write(results), results)

    given = list(zip([*inputs, *arguments], narrow, strict=True))
    gathered = for_each_lane(code.context, builder, mask, given, once, widened(results, plan.width))
    exits, *outputs = cgutils.unpack_tuple(builder, gathered, len(results))
    leaving = {
        label: builder.and_(mask, builder.icmp_signed("==", exits, exits.type([place] * plan.width)))
        for place, label in enumerate(region.exits)
    }
    return leaving, outputs


class _OneRun:
    """Writes a region as Numba would for one run. `values` are its inputs, then the function's arguments."""

    def __init__(self, plan: Plan, builder: Builder, region: Region, values: list[Value]) -> None:
        self.plan = plan
        self.code = plan.code
        self.builder = builder
        self.region = region
        self.arguments = values[len(region.inputs) :]
        self.starts = {label: builder.append_basic_block() for label in region.blocks + region.exits}
        self.rounds = cgutils.alloca_once_value(builder, INT64(0))
        self.slots: dict[str, Value] = {}
        for name, value in zip(region.inputs, values, strict=False):
            builder.store(value, self._slot(name))

    def write(self, results: NumbaType) -> Value:
        """The place of the exit that the run took, and the outputs."""
        builder = self.builder
        exit_taken = cgutils.alloca_once(builder, INT32)
        done = builder.append_basic_block()
        builder.branch(self.starts[self.region.blocks[0]])
        for label in self.region.blocks:
            builder.position_at_end(self.starts[label])
            self._block(self.plan.flow.blocks[label])
        for place, label in enumerate(self.region.exits):
            builder.position_at_end(self.starts[label])
            builder.store(INT32(place), exit_taken)
            builder.branch(done)
        builder.position_at_end(done)
        pointers = [exit_taken, *map(self._slot, self.region.outputs)]
        return self.code.context.make_tuple(builder, results, [*map(builder.load, pointers)])

    def _slot(self, name: str) -> Value:
        if name not in self.slots:
            kind = self.code.context.get_value_type(self.code.typeof(name))
            self.slots[name] = cgutils.alloca_once(self.builder, kind)
        return self.slots[name]

    def _read(self, variable: Any) -> Typed:
        return Typed(self.builder.load(self._slot(variable.name)), self.code.typeof(variable.name))

    def _block(self, block: Any) -> None:
        builder = self.builder
        *statements, jump = block.body
        for statement in statements:
            if not isinstance(statement, ir.Del | ir.PopBlock):
                self._statement(statement)
        if id(jump) in self.code.loop_ends:
            interpreter.count_round(self.code.context, builder, self.rounds)
        targets = [self.starts[label] for label in jump.get_targets()]
        if isinstance(jump, ir.Branch):
            builder.cbranch(convert(self.code.context, builder, self._read(jump.cond), boolean), *targets)
        else:
            builder.branch(*targets)

    def _statement(self, statement: Any) -> None:
        code = self.code
        self.builder.place = statement.loc if code.checks else None
        if not isinstance(statement, ir.Assign) or not isinstance(statement.value, ir.Arg):
            operands = Site(code, statement, {}, masked=False, width=1).operands
            value = Writer(code, self.builder, 1, None, statement, operands, self._read).plainly()
        else:
            value = Typed(self.arguments[statement.value.index], code.fndesc.argtypes[statement.value.index])
        if isinstance(statement, ir.Assign):
            name = statement.target.name
            self.builder.store(
                convert(code.context, self.builder, value, code.typeof(name)), self._slot(name)
            )
