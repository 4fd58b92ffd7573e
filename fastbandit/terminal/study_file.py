"""A whole study in a TOML file, described in docs/command.md."""

import inspect
import tomllib
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

from .. import checks
from ..data.files import text_of
from ..environments import Environment
from ..parts import Part
from ..studies import Environments
from .contexts import CONTEXTUAL_FAMILIES, contextual_environment
from .entries import as_table
from .parsing import FAMILIES, READERS, Keys, Typed, call, look_up
from .verbs import Verb

SHARED_SETTINGS = ("runs", "seed", "threads", "checkpoint", "scheduler", "device")


class StudyFile(NamedTuple):
    verb: Verb
    environment: Environments
    parts: dict[Hashable, Part]
    settings: Keys


def read_study(path: Path, verbs: Sequence[Verb]) -> StudyFile:
    """The list that the file has says which of `verbs` it is for."""
    try:
        return _study(tomllib.loads(text_of(path.expanduser())), path.parent, verbs)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from None


def _study(keys: Keys, folder: Path, verbs: Sequence[Verb]) -> StudyFile:
    listed = [verb for verb in verbs if verb.key in keys]
    candidates = listed or [verb for verb in verbs if verb.default_entries]
    if not candidates:
        raise ValueError(f"it has no [[{verbs[0].key}]]")
    verb = candidates[0]
    lists = [verb.key] if listed else [other.key for other in verbs]
    checks.known("key", keys, [*SHARED_SETTINGS, *verb.settings, "environment", "environments", *lists])
    environment = _take_environments(keys, folder)
    defaults = verb.default_entries(environment) if verb.default_entries else ()
    parts = _parts(verb, keys.pop(verb.key, list(defaults)))
    if "checkpoint" in keys:
        keys["checkpoint"] = folder / Path(keys["checkpoint"]).expanduser()
    return StudyFile(verb, environment, parts, keys)


def _parts(verb: Verb, entries: Typed) -> dict[Hashable, Part]:
    parts = {}
    for entry in entries if isinstance(entries, list) else [entries]:
        for label, part in verb.read_entry(entry).items():
            if label in parts:
                raise ValueError(f"two {verb.key} are labelled {label!r}")
            parts[label] = part
    return parts


def _take_environments(keys: Keys, folder: Path) -> Environments:
    if ("environment" in keys) == ("environments" in keys):
        raise ValueError("give either an [environment], or several as [environments.NAME]")
    if "environment" in keys:
        return _environment(as_table(keys.pop("environment")), folder)
    tables = as_table(keys.pop("environments"))
    return {name: _environment(as_table(table), folder) for name, table in tables.items()}


def _environment(keys: Keys, folder: Path) -> Environment:
    for name, reader in READERS.items():
        if name in keys:
            _, *own = inspect.signature(reader).parameters
            checks.known("key", keys, [name, *own])
            return reader(folder / Path(keys.pop(name)).expanduser(), **keys)
    family = look_up("family", keys.pop("family", "bernoulli"), FAMILIES | CONTEXTUAL_FAMILIES)
    if family in CONTEXTUAL_FAMILIES.values():
        return contextual_environment(family, keys, folder)
    _, *own = inspect.signature(family).parameters
    if "random" in keys:
        return call(family.random, keys.pop("random"), **keys)
    if "schedule" in keys:
        checks.known("key", keys, ["schedule", "ramp", *own])
        given = as_table(keys.pop("schedule"))
        stages: Typed = {int(step) if step.isdigit() else step: means for step, means in given.items()}
        return family.schedule(stages, **keys)
    checks.known("key", keys, ["family", "means", "random", "schedule", *READERS, *own])
    return call(family, **keys)
