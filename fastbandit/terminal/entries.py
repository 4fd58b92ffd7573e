"""One item of a study file's list of policies, rules or designs."""

import inspect
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial

from .. import checks
from ..parts import Part
from ..studies import grid
from .parsing import Keys, Typed, call, look_up, parse_part


def as_table(value: Typed) -> Keys:
    if not isinstance(value, dict):
        raise ValueError(f"a table of keys is needed, not {checks.brief(value)}")
    return dict(value)


def labelled_entry(
    keys: Keys, parameters: Iterable[str], make: Callable[[Keys], Part]
) -> dict[Hashable, Part]:
    """The one part that `keys` describes under its `label`, or each of its `grid`."""
    parameters = list(parameters)
    checks.known("key", keys, [*parameters, "label", "grid"])
    label = keys.pop("label", None)
    swept = as_table(keys.pop("grid", {}))
    checks.known("key", swept, parameters)
    if label is not None and swept:
        raise ValueError("a grid labels its own settings: remove the label")
    if swept:
        return dict(grid(lambda **setting: make(keys | setting), **swept).items())
    part = make(keys)
    return {repr(part) if label is None else label: part}


def named_entry(
    entry: Typed,
    what: str,
    classes: Mapping[str, type[Part]],
    make: Callable[[type[Part], Keys], Part] = lambda cls, keys: call(cls, **keys),
    more_keys: Iterable[str] = (),
) -> dict[Hashable, Part]:
    """A part as it would be typed on the command line, or a table whose `name` is one of `classes`."""
    if isinstance(entry, str):
        part = parse_part(entry, classes, what)
        return {repr(part): part}
    keys = as_table(entry)
    if "name" not in keys:
        raise ValueError(f"each {what} needs a name, such as name = {next(iter(classes))!r}")
    cls = look_up("name", keys.pop("name"), classes)
    return labelled_entry(keys, [*inspect.signature(cls).parameters, *more_keys], partial(make, cls))
