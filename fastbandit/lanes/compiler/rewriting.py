"""What is settled before any types are: `super()`, named arguments, and tests of text or None."""

import inspect
import operator
from typing import Any

from numba.core import analysis, byteflow, interpreter, ir, ir_utils
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import TypingError

from ...parts.structure import Choice
from .layout import ViewType
from .lookup import find_method, inherited

TESTS = (operator.eq, operator.ne, operator.is_, operator.is_not, operator.contains)
UNKNOWN = object()


def defining_class(function: Any) -> type:
    """Of a method that calls `super()`."""
    return function.__closure__[function.__code__.co_freevars.index("__class__")].cell_contents


@register_pass(mutates_CFG=True, analysis_only=False)
class ResolveMembers(FunctionPass):
    """A branch that a parameter rules out is removed: `self.cap * 2` has no type where `cap` is None."""

    _name = "fastbandit_resolve_members"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        rewriter = _Rewriter(state.func_ir, state.args)
        rewriter.resolve_super()
        rewriter.place_named_arguments()
        while rewriter.settle_tests():
            for label in analysis.compute_cfg_from_blocks(state.func_ir.blocks).dead_nodes():
                del state.func_ir.blocks[label]
            state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True


class _Rewriter:
    def __init__(self, code: Any, argument_types: tuple[Any, ...]) -> None:
        self.code = code
        self.argument_types = argument_types

    def assignments(self) -> list[Any]:
        return [one for block in self.code.blocks.values() for one in block.find_insts(ir.Assign)]

    def definition(self, variable: Any) -> Any:
        return ir_utils.guard(ir_utils.get_definition, self.code, variable)

    def resolve_super(self) -> None:
        """`super().name` becomes an attribute of `self`."""
        assignments = self.assignments()
        lookups = [one.value for one in assignments if _is(one.value, "getattr")]
        lookups = [lookup for lookup in lookups if self.is_super_call(self.definition(lookup.value))]
        if not lookups or not isinstance(self.argument_types[0], ViewType):
            return
        own = next(one.target for one in assignments if isinstance(one.value, ir.Arg))
        for lookup in lookups:
            given = self.definition(lookup.value).args
            after = self.definition(given[0]).value if given else defining_class(self.code.func_id.func)
            lookup.attr = inherited(self.argument_types[0].owner, after, lookup.attr)
            lookup.value = own
        calls = [one.value for one in assignments if self.is_super_call(one.value)]
        unused = calls + [self.definition(part) for call in calls for part in (call.func, *call.args[:1])]
        for assignment in assignments:
            if any(assignment.value is value for value in unused):
                assignment.value = ir.Const(None, assignment.loc)
        self.code._definitions = ir_utils.build_definitions(self.code.blocks)

    def place_named_arguments(self) -> None:
        """Methods are compiled for arguments by position."""
        for block in self.code.blocks.values():
            for assignment in list(block.find_insts(ir.Assign)):
                call = assignment.value
                lookup = self.definition(call.func) if _is(call, "call") and call.kws else None
                view = self.view(lookup.value) if _is(lookup, "getattr") else None  # type: ignore[union-attr]
                if method := view and find_method(view.owner, lookup.attr):  # type: ignore[union-attr]
                    _place_arguments(block, assignment, inspect.signature(method.function))

    def is_super_call(self, value: Any) -> bool:
        return self.is_call_of(value, super)

    def is_call_of(self, value: Any, function: object) -> bool:
        callee = self.definition(value.func) if _is(value, "call") else None
        return isinstance(callee, ir.Global | ir.FreeVar) and callee.value is function

    def settle_tests(self) -> bool:
        """Returns whether any branch became a jump."""
        for assignment in self.assignments():
            value = self.settled(assignment.value) if isinstance(assignment.value, ir.Expr) else UNKNOWN
            if isinstance(value, bool):
                assignment.value = ir.Const(value, assignment.loc)
        changed = False
        for block in self.code.blocks.values():
            branch = block.terminator
            if isinstance(branch, ir.Branch) and (taken := self.settled(branch.cond)) is not UNKNOWN:
                block.body[-1] = ir.Jump(branch.truebr if taken else branch.falsebr, branch.loc)
                changed = True
        return changed

    def settled(self, value: Any) -> Any:
        """The value of text or None, of a tuple of those, or of a test of them. Else UNKNOWN."""
        if isinstance(value, ir.Var):
            return self.settled(self.definition(value))
        if isinstance(value, ir.Const | ir.Global | ir.FreeVar):
            items = value.value if isinstance(value.value, tuple) else [value.value]
            return value.value if all(isinstance(item, str | None) for item in items) else UNKNOWN
        if isinstance(field := self.field(value), Choice):
            return field.value
        if _is(value, "build_tuple"):
            return _apply(lambda *items: items, [self.settled(item) for item in value.items])
        if _is(value, "unary") and value.fn is operator.not_:
            return _apply(operator.not_, [self.settled(value.value)])
        if self.is_call_of(value, bool):
            return _apply(bool, [self.settled(argument) for argument in value.args])
        if _is(value, "binop") and value.fn in TESTS:
            return self.tested(value)
        return UNKNOWN

    def tested(self, test: Any) -> Any:
        left = self.settled(test.lhs)
        right = self.settled(test.rhs)
        if left is UNKNOWN and right is None and self.field(self.definition(test.lhs)) is not None:
            left = test.lhs  # a member that is not None, as any other object
        return _apply(test.fn, [left, right])

    def field(self, value: Any) -> Any:
        """The member that `part.name` reads, or None for any other expression."""
        view = self.view(value.value) if _is(value, "getattr") else None
        field = view.layout.fields.get(value.attr) if view else None
        return field.member if field else None

    def view(self, variable: Any) -> ViewType | None:
        value = self.definition(variable)
        kind: Any = self.argument_types[value.index] if isinstance(value, ir.Arg) else None
        if self.field(value) is not None:
            kind = self.view(value.value).layout.fields[value.attr].type  # type: ignore[union-attr]
        return kind if isinstance(kind, ViewType) else None


def _place_arguments(block: Any, assignment: Any, signature: inspect.Signature) -> None:
    call = assignment.value
    try:
        arguments = signature.bind("self", *call.args, **dict(call.kws))
    except TypeError as error:
        raise TypingError(str(error), loc=call.loc) from None
    arguments.apply_defaults()
    call.args = list(arguments.args[1:])
    call.kws = ()
    for place, argument in enumerate(call.args):
        if not isinstance(argument, ir.Var):
            call.args[place] = block.scope.redefine("$default", call.loc)
            block.prepend(ir.Assign(ir.Const(argument, call.loc), call.args[place], call.loc))


def _is(value: Any, operation: str) -> bool:
    return isinstance(value, ir.Expr) and value.op == operation


def _apply(function: Any, arguments: list[Any]) -> Any:
    return UNKNOWN if any(argument is UNKNOWN for argument in arguments) else function(*arguments)


# From Python 3.12, `super().name` is one instruction, which Numba lacks. It is spelt out as it was before.


def _trace_super_attribute(runner: Any, state: Any, instruction: Any) -> None:
    own = state.pop()
    after = state.pop()
    function = state.pop()
    state.push(state.make_temp())
    runner.op_LOAD_ATTR(state, instruction)
    _, operands = state.instructions[-1]
    operands.update(function=function, arguments=(after, own))


def _write_super_attribute(
    writer: Any, instruction: Any, item: str, res: str, function: str, arguments: tuple[str, str]
) -> None:
    writer.store(ir.Expr.call(writer.get(function), [*map(writer.get, arguments)], (), writer.loc), item)
    name = writer.code_names[instruction.arg >> 2]
    writer.store(ir.Expr.getattr(writer.get(item), name, writer.loc), res)


byteflow.TraceRunner.op_LOAD_SUPER_ATTR = _trace_super_attribute
interpreter.Interpreter.op_LOAD_SUPER_ATTR = _write_super_attribute
