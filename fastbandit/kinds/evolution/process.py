"""A process whose step is a user's function."""

import dis
import inspect
import keyword
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from types import FunctionType

from numba.extending import is_jitted

from ... import checks
from ...engine import Process
from ...lanes.compiler.functions import is_plain
from ...parts import Curve, Part, PerRun, Prepared, PreparedArray, Setting, Supplied, Total
from ...parts.members import State
from ...parts.users import describe, outside_values, place_of
from ...random import Stream

Step = Callable[[State, Stream], None]

TAKEN = ("run", "arms", "start")  # besides the names that `UsersState` has


class UsersState(Part, lanes=True):
    """What the user's function gets as `state`. A subclass adds their members, and that function."""

    _values: Supplied

    step = PerRun(int)
    random = Stream()

    def _prepare(self, setting: Setting) -> Supplied:
        return self._values

    def _update(self, random: Stream) -> None:
        raise NotImplementedError

    def _take_step(self, step: int) -> None:
        self.step = step
        self._update(self.random)


@lru_cache
def _state_class(
    function: Step, variables: tuple[str, ...], numbers: tuple[str, ...], sequences: tuple[str, ...]
) -> type[UsersState]:
    members = {
        "__module__": function.__module__,
        "_update": function,
        "_offers": (*variables, *numbers, *sequences, "step"),
        "_outputs": (*map(Curve, variables), *map(Total, variables)),
        **dict.fromkeys(variables, PerRun(float)),
        **dict.fromkeys(numbers, Prepared(float)),
        **dict.fromkeys(sequences, PreparedArray(float)),
    }
    return type("state", (UsersState,), members)


def _can_assign(function: FunctionType) -> bool:
    """Whether it sets an attribute, or has a helper that might."""
    assigns = any(step.opname == "STORE_ATTR" for step in dis.get_instructions(function))
    helpers = [value for value in outside_values(function).values() if is_plain(value) or is_jitted(value)]
    return assigns or bool(helpers)


class Custom(Process, lanes=True):
    function: Step
    variables: Mapping[str, float]
    constants: Mapping[str, float | Sequence[float]]

    state = Prepared(UsersState)

    def _validate(self) -> Supplied:
        if not inspect.isfunction(self.function):
            raise TypeError(f"step must be a function of (state, random), not {checks.brief(self.function)}")
        for argument, given in ("variables", self.variables), ("parameters", self.constants):
            if not isinstance(given, Mapping):
                raise TypeError(f"{argument} must be a dict from name to number, not {checks.brief(given)}")
        if not self.variables:
            raise ValueError("variables must name at least one variable")
        names = [*self.variables, *self.constants]
        columns = [f"{name}{suffix}" for name in self.variables for suffix in ("_se", "_sd")]
        for name in names:
            if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
                raise ValueError(f"{checks.brief(name)} cannot be written as state.name")
            if (
                name in (*TAKEN, "_values", "_offers", *columns)
                or hasattr(UsersState, name)
                or names.count(name) > 1
            ):
                raise ValueError(f"the name {name!r} is taken: choose another")
        if not _can_assign(self.function):
            problem = "the step changes nothing: assign to the state, as in `state.x += 1`"
            raise TypeError(describe(problem, *place_of(self.function)))
        return {
            "variables": {name: checks.number(name, value) for name, value in self.variables.items()},
            "constants": {
                name: checks.one_or_each(name, checks.array(name, value))
                for name, value in self.constants.items()
            },
        }

    def setting(self, horizon: int, seed: int) -> Setting:
        return Setting((0,), horizon, seed)

    def _prepare(self, setting: Setting) -> Supplied:
        numbers = tuple(name for name, value in self.constants.items() if isinstance(value, float))
        sequences = tuple(name for name in self.constants if name not in numbers)
        state_class = _state_class(self.function, tuple(sorted(self.variables)), numbers, sequences)
        return super()._prepare(setting) | {"state": state_class({**self.variables, **self.constants})}

    def step(self, step: int) -> None:
        self.state._take_step(step)
