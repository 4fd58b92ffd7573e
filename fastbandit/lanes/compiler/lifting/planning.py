"""Working out which values differ between runs, where runs wait, and how each statement is carried out."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from numba import types
from numba.core import ir
from numba.core.unsafe import eh
from numba.core.utils import OPERATORS_TO_BUILTINS

from ..narrowing import is_wide
from ..plain_code import PlainLower
from ..python_numbers import operation_of
from ..vector import NumbaType
from . import calls, state
from .flow import EXIT, RETURNED, Flow
from .moves import Move, Site, lane_by_lane, plainly
from .numbers import on_numbers
from .sequences import copied, on_sequences
from .varying import CannotLift, joined, shaped, widened

Kinds = dict[str, NumbaType]  # each variable's lifted type


class Plan:
    """For one function, given the types of its arguments, and whether some runs are elsewhere."""

    def __init__(self, code: PlainLower, arguments: tuple[NumbaType, ...], masked: bool, width: int) -> None:
        self.code = code
        self.arguments = arguments
        self.masked = masked
        self.width = width
        self.flow = Flow(code.func_ir.blocks)
        self.waiting: dict[int, set[int]] = {label: set() for label in self.flow.order}  # as each block runs
        self.kinds: dict[int, Kinds] = {self.flow.entry: {}}  # as each block starts
        self.moves: dict[int, list[tuple[Site, Move]]] = {}
        self.diverges: dict[int, bool] = {}  # whether runs may disagree about the block's last branch
        self._settled = False
        while not self._settled:
            self._settled = True
            for label in self.flow.order:
                if label in self.kinds and label != EXIT:
                    self._visit(label)

    @property
    def result(self) -> NumbaType:
        return self.kinds.get(EXIT, {}).get(RETURNED, self.code.fndesc.restype)

    def lane_by_lane(self) -> Iterator[tuple[str, Any]]:
        """What goes that way within it, each with its place in the source."""
        for moves in self.moves.values():
            for site, move in moves:
                if move.lane_by_lane:
                    yield move.lane_by_lane, site.statement.loc
                if move.callee:
                    yield from move.callee.lane_by_lane()

    def _visit(self, label: int) -> None:
        block = self.flow.blocks[label]
        kinds = dict(self.kinds[label])
        assigned: set[str] = set()
        masked = self.masked or bool(self.waiting[label])
        self.moves[label] = []
        statement = block.terminator
        try:
            for statement in block.body:
                if isinstance(statement, ir.Del | ir.PopBlock | ir.Jump | ir.Branch):
                    continue
                site = Site(self.code, statement, dict(kinds), masked, self.width)
                move = self._move(site)
                self.moves[label].append((site, move))
                changes = dict(move.changes) | dict.fromkeys(target_of(statement), move.result)
                kinds |= changes
                assigned |= changes.keys()
            # An iterator changes in place, so no run may be waiting to use it.
            assigned |= {step.value.name for step in block.find_exprs("iternext")}
            branch = block.terminator
            self.diverges[label] = isinstance(branch, ir.Branch) and is_wide(kinds.get(branch.cond.name))
            self._pass_on(label, kinds, assigned)
        except CannotLift as obstacle:
            obstacle.line = obstacle.line or statement.loc.line
            raise

    def _pass_on(self, label: int, kinds: Kinds, assigned: set[str]) -> None:
        flow = self.flow
        targets = flow.targets(label)
        for target in targets:
            self._meet(target, {name: kinds[name] for name in flow.live[target] & kinds.keys()})
        # Runs that wait keep their old values, so what is assigned meanwhile comes to differ between runs.
        kept = assigned & flow.live_at(targets)
        for waiting in self.waiting[label]:
            self._meet(
                waiting, {name: widened(kinds[name], self.width) for name in kept & flow.live[waiting]}
            )
        outcomes = [targets] if self.diverges[label] else [[target] for target in targets]
        for outcome in outcomes:
            for following, waiting_then in flow.successions(self.waiting[label], outcome):
                self._settled &= waiting_then <= self.waiting[following]
                self.waiting[following] |= waiting_then

    def _meet(self, label: int, arriving: Kinds) -> None:
        known = self.kinds.get(label)
        met = dict(known or {})
        for name, kind in arriving.items():
            met[name] = joined(met.get(name, kind), kind)
        self._settled &= met == known
        self.kinds[label] = met

    def _move(self, site: Site) -> Move:
        statement = site.statement
        _refuse_unliftable(site)
        if isinstance(statement, ir.Return):
            kind = shaped(self.code.fndesc.restype, site.kind(statement.value))
            return Move(kind, lambda writer: writer.read(statement.value))
        if isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Arg):
            place = statement.value.index
            return Move(shaped(site.result, self.arguments[place]), lambda writer: writer.argument(place))
        if not any(is_wide(site.kind(operand)) for operand in site.operands):
            return plainly(site)
        if isinstance(statement, ir.SetAttr):
            return state.set_attribute(site)
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            index = statement.index if isinstance(statement, ir.SetItem) else statement.index_var
            return state.set_item(site, index) or lane_by_lane(site, "changing an array")
        if not isinstance(statement, ir.Assign):
            raise CannotLift("has a statement with no rule for lanes")
        return _value(site, statement.value)


plan_for = cache(Plan)


def target_of(statement: Any) -> list[str]:
    """The variable that a statement assigns, if it has one."""
    if isinstance(statement, ir.Return):
        return [RETURNED]
    return [statement.target.name] if isinstance(statement, ir.Assign) else []


def _refuse_unliftable(site: Site) -> None:
    statement = site.statement
    if isinstance(statement, ir.Assign):
        if isinstance(statement.value, ir.Global) and statement.value.value is eh.exception_check:
            raise CannotLift("has a `try`")
        if isinstance(site.result, types.IteratorType) and not statement.target.is_temp:
            raise CannotLift("keeps an iterator in a variable")


def _value(site: Site, value: Any) -> Move:
    """Of an assignment with a wide operand."""
    if isinstance(value, ir.Var):
        return copied(site, value)
    if value.op == "cast":
        return copied(site, value.value)
    if move := on_sequences(site, value) or on_numbers(site, value):
        return move
    if value.op == "call":
        return calls.call(site, value, plan_for)
    if value.op == "getattr":
        return state.attribute(site, value) or lane_by_lane(site, f".{value.attr}")
    if value.op in ("getitem", "static_getitem"):
        index = value.index if value.op == "getitem" else value.index_var
        return state.item(site, value.value, index) or lane_by_lane(
            site, "indexing a tuple or a global array"
        )
    symbol = OPERATORS_TO_BUILTINS.get(operation_of(value) or value._kws.get("fn"), value.op)
    return lane_by_lane(site, f"`{symbol}`")
