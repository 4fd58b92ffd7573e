"""How a kind of study makes itself known."""

from typing import Any, NamedTuple

from .result import Result


class Kind(NamedTuple):
    result: type[Result[Any]]
    command: str | None = None  # a module with its `VERB` and `COMMANDS`, which only the command imports
