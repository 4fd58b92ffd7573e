"""One, a list or a dict of environments, policies, rules or designs, as labelled cases."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from . import checks
from .engine.process import Process
from .engine.study import Case
from .environments import Environment, lai_robbins
from .grids import GridLabel, numbered, plain_labels
from .lanes import Part

P = TypeVar("P", bound=Part)


def labelled(name: str, given: Any, kind: type[P], example: str) -> dict[Hashable, P]:
    listed = isinstance(given, Iterable) and not isinstance(given, str)
    parts = list(given.values() if isinstance(given, Mapping) else given if listed else [given])
    if not parts:
        raise ValueError(f"{name} is empty: give {example}")
    for part in parts:
        if isinstance(part, type) and issubclass(part, kind):
            raise TypeError(f"{name} holds the class {part.__name__}: call it, as in {part.__name__}(...)")
        if not isinstance(part, kind):
            raise TypeError(f"{name} must hold {example}, not {checks.brief(part)}")
    if isinstance(given, Mapping):
        return dict(given)
    taken: set[Hashable] = set()
    return {numbered(repr(part), taken): part for part in parts}


def environments_in(given: Any) -> dict[Hashable, Environment]:
    if not isinstance(given, Environment | Mapping | type):
        raise TypeError(f"environment must be one such as Bernoulli([0.1, 0.2]), not {checks.brief(given)}")
    environments = labelled(
        "environment", given, Environment, "an environment, such as Bernoulli([0.1, 0.2])"
    )
    for environment in environments.values():
        environment.check()
    return environments


def shared_horizon(given: Any, horizon: Any) -> Any:
    horizons = [environment.horizon_for(horizon) for environment in environments_in(given).values()]
    if horizon is None and len(set(horizons)) > 1:
        raise ValueError(f"give a horizon: the tables have from {min(horizons):,} to {max(horizons):,} rows")
    return horizons[0]


def cases_of(
    given: Any, column: str, parts: Mapping[Hashable, P], build: Callable[[Any, P], Process]
) -> list[Case]:
    """Every environment with every part. `column` heads the parts' labels."""
    cases, environments, texts = [], environments_in(given), plain_labels(parts)
    for name, environment in zip(plain_labels(environments), environments.values(), strict=True):
        labels = {"environment": name} if isinstance(given, Mapping) else {}
        shared = {"environment": checks.brief(environment, 1000), "arms": environment.names, "slope": 0.0}
        with suppress(ValueError):
            shared["slope"] = float(f"{lai_robbins(environment):.9g}")  # the same on every machine
        for text, (label, part) in zip(texts, parts.items(), strict=True):
            process = build(environment, part)
            facts = shared | {"call": repr(part), "leaps": process.method == "leap"}
            if isinstance(label, GridLabel):
                facts |= {"family": label.family, "parameters": label.parameters}
            cases.append(Case(labels | {column: text}, process, facts))
    return cases
