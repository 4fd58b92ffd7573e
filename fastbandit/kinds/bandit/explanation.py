"""Telling which methods of a policy or an environment run on lanes."""

import inspect
from collections.abc import Iterator

from numba import float64, int32, int64

from ... import checks
from ...environments import Environment, Table, check_environment, setting_in
from ...lanes import LanesType
from ...lanes.compiler.explanation import how_it_runs
from ...lanes.compiler.vector import NumbaType
from ...parts import Setting, Structure, bind
from ...policies import Policy

# What a part is told when there is no study. Compiled code does not depend on it.
SOME_ARMS = (0, 1)
SOME_HORIZON = 10**6

WIDTH = 16  # any but 1 is lifted alike
ARM = LanesType(int32, WIDTH)
REWARD = LanesType(float64, WIDTH)
METHODS: dict[type, dict[str, tuple[NumbaType, ...]]] = {
    Policy: {"start": (), "choose": (int64,), "learn": (ARM, REWARD)},
    Environment: {"start": (), "mean": (ARM, int64), "pull": (ARM, int64)},
}


def explain(part: Policy | Environment, environment: Environment | None = None) -> str:
    """Which of its methods run on lanes, many runs at once; which run lane by lane; and why.

    Args:
        part: A policy or an environment.
        environment: One that the policy plays. It is needed only if the policy has a value for each arm.

    >>> import fastbandit as fb
    >>> print(fb.explain(fb.Softmax()))
    Softmax.choose runs on lanes
    Softmax.learn runs on lanes
    """
    if not isinstance(part, Policy | Environment):
        hint = f": call it, as in {part.__name__}()" if inspect.isclass(part) else ""
        raise TypeError(f"explain takes a policy or an environment, not {checks.brief(part)}{hint}")
    environment = part if isinstance(part, Environment) else environment
    return "\n".join(dict.fromkeys(_lines(_structure(part, environment))))


def _structure(part: Policy | Environment, environment: Environment | None) -> Structure:
    if environment is None:
        try:
            return bind(part, Setting(SOME_ARMS, SOME_HORIZON, seed=0)).structure
        except ValueError as error:
            raise ValueError(f"{error}. Give explain the policy's environment too") from None
    if not isinstance(environment, Environment):
        raise TypeError(
            f"environment must be one such as Bernoulli([0.1, 0.2]), not {checks.brief(environment)}"
        )
    check_environment(environment)
    horizon = len(environment.rewards) if isinstance(environment, Table) else SOME_HORIZON
    return bind(part, setting_in(environment, horizon, seed=0)).structure


def _lines(structure: Structure) -> Iterator[str]:
    """For this part, and then for the policies within it."""
    owner = structure.owner
    if issubclass(owner, Environment) and owner._outcome is not Environment._outcome:
        yield f"{owner.__name__} is built in, and runs on lanes"
    for protocol, methods in METHODS.items():
        for name, arguments in methods.items():
            is_own = issubclass(owner, protocol) and getattr(owner, name) is not getattr(protocol, name)
            if is_own:
                yield how_it_runs(structure, name, arguments, WIDTH)
    for _, inner in structure.parts():
        yield from _lines(inner)
