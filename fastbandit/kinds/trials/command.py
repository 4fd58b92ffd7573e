"""Trials in study files."""

import inspect
from collections.abc import Hashable

from ... import checks
from ...parts import Part
from ...terminal.entries import as_table, labelled_entry
from ...terminal.parsing import Keys, Typed, call
from ...terminal.verbs import Verb
from .design import Design
from .verb import trial


def _every(first: int, last: int, every: int) -> range:
    return range(checks.whole("first", first), checks.whole("last", last) + 1, checks.whole("every", every))


def _design(keys: Keys) -> Design:
    if isinstance(keys.get("looks"), dict):
        keys = keys | {"looks": call(_every, **keys["looks"])}
    return call(Design, **keys)


def _read_entry(entry: Typed) -> dict[Hashable, Part]:
    return labelled_entry(as_table(entry), inspect.signature(Design).parameters, _design)


VERB = Verb(
    trial,
    tables=("summary", "curves", "runs", "arms"),
    files=("summary.csv", "curves.csv", "runs.csv", "arms.csv", "overview.png"),
    key="designs",
    read_entry=_read_entry,
)
COMMANDS = ()
