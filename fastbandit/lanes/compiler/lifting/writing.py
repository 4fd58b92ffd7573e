"""Writing a planned function into its caller: the masks, the variables, and the jumps between blocks."""

from collections import defaultdict
from typing import Any

from llvmlite import ir as llvm
from numba import boolean
from numba.core import cgutils, ir, targetconfig

from .. import interpreter
from ..helpers import keep_rolled
from ..narrowing import Typed, all_lanes, convert
from ..vector import INT64, Builder, LanesType, NumbaType, Value, any_set, first_set
from .flow import EXIT, RETURNED
from .planning import Plan, target_of
from .statements import Writer
from .stragglers import are_few, go_alone, regions_of
from .varying import CannotLift, joined


def write(plan: Plan, builder: Builder, arguments: list[Value], mask: Value | None = None) -> Typed:
    """`mask` holds in the runs that make the call, or is None if all do."""
    callers_place = getattr(builder, "place", None)
    with targetconfig.ConfigStack().enter(plan.code.flags):
        result = _Function(plan, builder, arguments, mask).write()
    builder.place = callers_place
    return result


class _Function:
    """A variable has a slot on the stack for each type that it takes. LLVM removes the unread ones."""

    def __init__(self, plan: Plan, builder: Builder, arguments: list[Value], mask: Value | None) -> None:
        self.plan = plan
        self.flow = plan.flow
        self.context = plan.code.context
        self.builder = builder
        self.arguments = arguments
        self.mask = mask
        self.mask_type = LanesType(boolean, plan.width)
        self.labels = [label for label in self.flow.order if label in plan.kinds or label == EXIT]
        self.starts = {label: builder.append_basic_block() for label in self.labels}
        self.waiters = {label: self._slot(self.mask_type) for label in self.labels}
        self.regions = regions_of(plan)
        self.rounds = cgutils.alloca_once_value(builder, INT64(0))
        self.slots: dict[str, dict[NumbaType, Value]] = defaultdict(dict)
        for kinds in plan.kinds.values():
            for name, kind in kinds.items():
                if kind not in self.slots[name]:
                    self.slots[name][kind] = self._slot(kind)

    def _slot(self, kind: NumbaType) -> Value:
        return cgutils.alloca_once_value(self.builder, self.context.get_constant_null(kind))

    def write(self) -> Typed:
        self.builder.branch(self.starts[self.flow.entry])
        for label in self.labels[:-1]:
            self.builder.position_at_end(self.starts[label])
            self._block(label)
        self.builder.position_at_end(self.starts[EXIT])
        return self._load(RETURNED, self.plan.result)

    def _load(self, name: str, kind: NumbaType) -> Typed:
        slot = self.slots[name].get(kind)
        return Typed(self.builder.load(slot) if slot else self.context.get_constant_null(kind), kind)

    def _block(self, label: int) -> None:
        plan = self.plan
        builder = self.builder
        mask = builder.load(self.waiters[label]) if plan.waiting[label] else self.mask
        builder.store(self.context.get_constant_null(self.mask_type), self.waiters[label])
        if label in self.regions:
            with builder.if_then(are_few(builder, mask)):
                self._go_alone(label, mask)
        assigned: dict[str, Typed] = {}

        def read(variable: Any) -> Typed:
            name = variable.name
            return assigned.get(name) or self._load(
                name, plan.kinds[label].get(name) or plan.code.typeof(name)
            )

        for site, move in plan.moves[label]:
            builder.place = site.statement.loc if plan.code.checks else None
            writer = _InliningWriter(
                plan.code, builder, plan.width, mask, site.statement, site.operands, read
            )
            writer.function = self
            value = move.write(writer)
            assigned |= writer.changed
            for name in target_of(site.statement):
                assigned[name] = writer.convert(value, move.result)
        terminator = self.flow.blocks[label].terminator
        if targets := self.flow.targets(label):
            condition = read(terminator.cond) if isinstance(terminator, ir.Branch) else None
            for name in sorted(assigned.keys() & self.flow.live_at(targets)):
                self._store(
                    name, assigned[name], mask if name in self.flow.live_at(plan.waiting[label]) else None
                )
            if id(terminator) in plan.code.loop_ends:
                interpreter.count_round(self.context, builder, self.rounds)
            self._leave(label, all_lanes(plan.width) if mask is None else mask, condition)

    def _go_alone(self, label: int, mask: Value) -> None:
        plan = self.plan
        builder = self.builder
        region = self.regions[label]
        inputs = [
            self._load(name, plan.kinds[label].get(name) or plan.code.typeof(name)) for name in region.inputs
        ]
        arguments = list(map(Typed, self.arguments, plan.arguments))
        leaving, outputs = go_alone(plan, builder, region, mask, inputs, arguments)
        leaving = {target: runs for target, runs in leaving.items() if target in self.starts}
        for name, lanes in zip(region.outputs, outputs, strict=True):
            for kind, slot in self.slots[name].items():
                if isinstance(kind, LanesType):
                    builder.store(builder.select(mask, lanes, builder.load(slot)), slot)
                    continue
                for target, runs in leaving.items():
                    if plan.kinds[target].get(name) == kind:  # the runs that go there agree on it
                        with builder.if_then(any_set(builder, runs)):
                            builder.store(builder.extract_element(lanes, first_set(builder, runs)), slot)
        self._go_on(label, leaving)

    def _store(self, name: str, given: Typed, mask: Value | None) -> None:
        """Into each slot that can hold it. Runs outside `mask` keep what they have."""
        for kind, slot in self.slots[name].items():
            if _holds(kind, given.kind):
                value = convert(self.context, self.builder, given, kind)
                if mask is not None:
                    value = _blend(self.builder, mask, value, self.builder.load(slot))
                self.builder.store(value, slot)

    def _leave(self, label: int, mask: Value, condition: Typed | None) -> None:
        builder = self.builder
        targets = self.flow.targets(label)
        if condition is None:
            self._go_on(label, {targets[0]: mask})
        elif self.plan.diverges[label]:
            holds = convert(self.context, builder, condition, self.mask_type)
            taken = builder.and_(mask, holds)
            untaken = builder.and_(mask, builder.not_(holds))
            self._go_on(
                label,
                dict(zip(targets, [taken, untaken], strict=True))
                if len(set(targets)) > 1
                else {targets[0]: mask},
            )
        else:
            branches = [builder.append_basic_block() for _ in targets]
            builder.cbranch(convert(self.context, builder, condition, boolean), *branches)
            for branch, target in zip(branches, targets, strict=True):
                builder.position_at_end(branch)
                self._go_on(label, {target: mask})

    def _go_on(self, label: int, arrivals: dict[int, Value]) -> None:
        """Have runs wait at these blocks, and jump to the earliest at which any do."""
        builder = self.builder
        waiting = self.plan.waiting[label]
        for target, mask in arrivals.items():
            slot = self.waiters[target]
            builder.store(builder.or_(builder.load(slot), mask) if target in waiting else mask, slot)
        *earlier, last = self.flow.candidates(waiting, list(arrivals))
        for candidate in earlier:
            otherwise = builder.append_basic_block()
            anyone = any_set(builder, builder.load(self.waiters[candidate]))
            self._mark(label, candidate, builder.cbranch(anyone, self.starts[candidate], otherwise))
            builder.position_at_end(otherwise)
        self._mark(label, last, builder.branch(self.starts[last]))

    def _mark(self, source: int, target: int, jump: Any) -> None:
        if target in self.flow.loops and self.flow.place[target] <= self.flow.place[source]:
            keep_rolled(jump)


class _InliningWriter(Writer):
    function: _Function

    def argument(self, place: int) -> Typed:
        return Typed(self.function.arguments[place], self.function.plan.arguments[place])

    def inline(self, plan: Plan, arguments: list[Value]) -> Typed:
        return write(plan, self.builder, arguments, self.mask)


def _holds(slot: NumbaType, kind: NumbaType) -> bool:
    try:
        return joined(slot, kind) == slot
    except CannotLift:
        return False


def _blend(builder: Builder, mask: Value, new: Value, old: Value) -> Value:
    """Lanes, alone or in a tuple. Waiting runs never read a slot that is not all lanes."""
    if isinstance(new.type, llvm.VectorType):
        return builder.select(mask, new, old)
    if isinstance(new.type, llvm.Aggregate):
        for place in range(len(new.type.elements)):
            item = _blend(builder, mask, builder.extract_value(new, place), builder.extract_value(old, place))
            new = builder.insert_value(new, item, place)
    return new
