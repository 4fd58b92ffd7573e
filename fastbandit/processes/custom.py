"""A process whose step is a user's function."""

import inspect
import keyword
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from .. import checks
from ..engine.process import Process
from ..lanes import Part, PerRun, Prepared, Rows
from ..lanes.binding import Setting
from ..lanes.fields import write_variables
from ..random import Stream

RESERVED = ("step", "run", "arms", "random", "update", "take_step", "values", "start")


class State(Part, lanes=True):
    """Subclasses add the user's variables, and the user's function as `update`."""

    values: dict[str, Any]

    step = PerRun(int)
    random = Stream()
    update = Prepared()

    def prepare(self, setting: Setting) -> dict[str, Any]:
        return self.values

    def take_step(self, step: int) -> None:
        self.step = step
        self.update(self.random)


@lru_cache
def _state_class(function: Callable[..., Any], variables: tuple[str, ...]) -> type[State]:
    return type(
        "state",
        (State,),
        {"__module__": function.__module__, "update": function, **dict.fromkeys(variables, PerRun(float))},
    )


def _constant(name: str, value: Any) -> Any:
    """One number, or a flat sequence of them."""
    return checks.one_or_each(name, checks.array(name, value))


class Custom(Process, lanes=True):
    function: Callable[..., Any]
    variables: Mapping[str, float]
    constants: Mapping[str, Any]

    state = Prepared()

    def validate(self) -> dict[str, Any]:
        if not inspect.isfunction(self.function):
            raise TypeError(f"step must be a function of (state, random), not {checks.brief(self.function)}")
        for argument, given in ("variables", self.variables), ("parameters", self.constants):
            if not isinstance(given, Mapping):
                raise TypeError(f"{argument} must be a dict from name to number, not {checks.brief(given)}")
        if not self.variables:
            raise ValueError("variables must name at least one variable")
        names = [*self.variables, *self.constants]
        derived = [f"{name}{suffix}" for name in self.variables for suffix in ("_se", "_sd")]
        for name in names:
            if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
                raise ValueError(f"{checks.brief(name)} cannot be written as state.name")
            if name in (*RESERVED, *derived) or hasattr(State, name) or names.count(name) > 1:
                raise ValueError(f"the name {name!r} is taken: choose another")
        return {
            "variables": {name: checks.number(name, value) for name, value in self.variables.items()},
            "constants": {name: _constant(name, value) for name, value in self.constants.items()},
        }

    @property
    def columns(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(sorted(self.variables))  # the order in which they are laid out

    totals = columns

    def setting(self, horizon: int, seed: int) -> Setting:
        return Setting(1, horizon, seed)

    def prepare(self, setting: Setting) -> dict[str, Any]:
        return {"state": _state_class(self.function, self.columns)({**self.variables, **self.constants})}

    def step(self, step: int) -> None:
        self.state.take_step(step)

    def observe(self, frame: Rows) -> None:
        write_variables(self.state, frame)

    finish = observe
