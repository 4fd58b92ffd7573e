"""A whole study in a TOML file, described in docs/command.md."""

import inspect
import tomllib
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

from .. import checks
from ..data import read_counts, read_log, read_table
from ..data.files import text_of
from ..environments import Environment
from ..grids import grid
from ..labels import labelled
from ..lanes import Part
from ..policies import POLICIES, RULES, Batched
from ..trials import Design
from .parsing import FAMILIES, call, look_up, parse_part

SETTINGS = ("runs", "seed", "threads", "checkpoint", "scheduler", "device")
# The list that a file has decides its verb, and the settings that it may have besides.
VERBS = {
    "policies": ("simulate", ("horizon", "record", "precision", "method")),
    "rules": ("track", ("horizon", "record", "precision", "initial")),
    "designs": ("trial", ()),
}
READERS: dict[str, Callable[..., Environment]] = {"table": read_table, "counts": read_counts, "log": read_log}


def read_study(path: Path) -> tuple[str, Any, dict[Hashable, Any], dict[str, Any]]:
    """The verb, the environment or environments, the labelled parts, and the settings."""
    try:
        return _study(tomllib.loads(text_of(path.expanduser())), path.parent)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from None


def _study(keys: dict[str, Any], folder: Path) -> tuple[str, Any, dict[Hashable, Any], dict[str, Any]]:
    kind = next((kind for kind in VERBS if kind in keys), "policies")
    verb, settings = VERBS[kind]
    checks.known(
        "key",
        keys,
        [*SETTINGS, *settings, "environment", "environments", *([kind] if kind in keys else VERBS)],
    )
    if ("environment" in keys) == ("environments" in keys):
        raise ValueError("give either an [environment], or several as [environments.NAME]")
    if "environment" in keys:
        environment: Any = _environment(keys.pop("environment"), folder)
    else:
        environment = {
            name: _environment(one, folder) for name, one in _table(keys.pop("environments")).items()
        }
    entries, parts = keys.pop(kind, ["thompson"]), {}
    for entry in entries if isinstance(entries, list) else [entries]:
        for label, part in _parts(kind, entry).items():
            if label in parts:
                raise ValueError(f"two {kind} are labelled {label!r}")
            parts[label] = part
    if "checkpoint" in keys:
        keys["checkpoint"] = folder / Path(keys["checkpoint"]).expanduser()
    return verb, environment, parts, keys


def _table(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"a table of keys is needed, not {checks.brief(value)}")
    return dict(value)


def _environment(given: Any, folder: Path) -> Environment:
    keys = _table(given)
    for kind, reader in READERS.items():
        if kind in keys:
            _, *own = inspect.signature(reader).parameters
            checks.known("key", keys, [kind, *own])
            return reader(folder / Path(keys.pop(kind)).expanduser(), **keys)
    family = look_up("family", keys.pop("family", "bernoulli"), FAMILIES)
    extras = ("sd", "drift") if family is FAMILIES["gaussian"] else ()
    if "random" in keys:
        return call(family.random, keys.pop("random"), **keys)
    if "schedule" in keys:
        checks.known("key", keys, ["schedule", "ramp", *extras])
        stages = {
            int(step) if step.isdigit() else step: x for step, x in _table(keys.pop("schedule")).items()
        }
        return family.schedule(stages, **keys)
    checks.known("key", keys, ["family", "means", "random", "schedule", *READERS, *extras])
    return call(family, **keys)


def _parts(kind: str, entry: Any) -> dict[Any, Part]:
    table: dict[str, Any] = dict(POLICIES if kind == "policies" else RULES)
    if isinstance(entry, str) and kind != "designs":
        return labelled(kind, parse_part(entry, table, "policy" if kind == "policies" else "rule"), Part, "")
    keys = _table(entry)
    if kind != "designs" and "name" not in keys:
        raise ValueError(f"each of the {kind} needs a name, such as name = {next(iter(table))!r}")
    cls = Design if kind == "designs" else look_up("name", keys.pop("name"), table)
    own = [*inspect.signature(cls).parameters, *["batch", "delay"] * (kind == "policies")]
    checks.known("key", keys, [*own, "label", "grid"])
    label, swept = keys.pop("label", None), _table(keys.pop("grid", {}))
    checks.known("key", swept, own)
    if label is not None and swept:
        raise ValueError("a grid labels its own settings: remove the label")

    def make(**setting: Any) -> Part:
        arguments = keys | setting
        late = {
            name: arguments.pop(key)
            for key, name in (("batch", "size"), ("delay", "delay"))
            if key in arguments
        }
        if isinstance(arguments.get("step"), str):
            arguments["step"] = parse_part(arguments["step"], RULES, "rule")
        if isinstance(looks := arguments.get("looks"), dict):
            arguments["looks"] = call(_every, **looks)
        return Batched(call(cls, **arguments), **late) if late else call(cls, **arguments)

    return grid(make, **swept) if swept else {repr(make()) if label is None else label: make()}


def _every(first: int, last: int, every: int) -> range:
    return range(checks.whole("first", first), checks.whole("last", last) + 1, checks.whole("every", every))
