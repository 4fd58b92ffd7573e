"""Policies, rules and means, as they are typed on a command line."""

import ast
import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, TypeVar

from .. import checks
from ..data import read_counts, read_labelled, read_log, read_table
from ..environments import Bernoulli, Environment, Exponential, Family, Gaussian, Poisson
from ..policies import RULES

T = TypeVar("T")

Typed: TypeAlias = Any  # whatever the user typed, which the function that it goes to checks
Keys: TypeAlias = dict[str, Typed]

READERS: dict[str, Callable[..., Environment]] = {
    "table": read_table,
    "counts": read_counts,
    "log": read_log,
    "labelled": read_labelled,
}
FAMILIES: dict[str, type[Family]] = {
    "bernoulli": Bernoulli,
    "gaussian": Gaussian,
    "poisson": Poisson,
    "exponential": Exponential,
}


def _key(name: str) -> str:
    return re.sub(r"[-_ ]", "", name).casefold()


def look_up(what: str, name: object, table: Mapping[str, T]) -> T:
    """Whatever its letter case, hyphens and underscores."""
    found = [value for key, value in table.items() if _key(key) == _key(str(name))]
    if not found:
        checks.known(what, [name], table)
    return found[0]


def call(function: Callable[..., T], *positional: Typed, **named: Typed) -> T:
    """With messages that suit someone who typed the arguments."""
    signature = inspect.signature(function)
    checks.known(f"parameter of {function.__qualname__} called", named, signature.parameters)
    try:
        signature.bind(*positional, **named)
    except TypeError as error:
        raise ValueError(f"{function.__qualname__}: {error}") from None
    return function(*positional, **named)


def parse_part(text: str, table: Mapping[str, type[T]], what: str) -> T:
    """`name`, `name:key=value,...` or `Name(key=value, ...)`. Values are literals, or step-size rules."""
    match = re.fullmatch(r"\s*([\w -]+?)\s*(?::(.*)|\((.*)\))?\s*", text, re.DOTALL)
    cls = look_up(what, match[1] if match else text, table)
    positional, named = parse_arguments((match and (match[2] or match[3])) or "", text)
    return call(cls, *positional, **named)


def parse_arguments(arguments: str, text: str) -> tuple[list[Typed], Keys]:
    """`text` is all that was typed, for the error."""
    try:
        tree: Typed = ast.parse(f"call({arguments})", mode="eval").body
        return [_value(node) for node in tree.args], {k.arg: _value(k.value) for k in tree.keywords}
    except (SyntaxError, AttributeError):
        raise ValueError(f"cannot read {text!r}: write it as name:key=value,key=value") from None


def _value(node: ast.expr) -> Typed:
    text = ast.unparse(node)  # constant-step(0.1) comes back as a subtraction, with spaces
    if _key(text.partition("(")[0]) in map(_key, RULES):
        return parse_part(text, RULES, "rule")
    try:
        return ast.literal_eval(node)
    except ValueError:
        return {"true": True, "false": False, "none": None}.get(text.casefold(), text)


def typed(given: Keys) -> Keys:
    """Of a command's options, those that have a value."""
    return {name: value for name, value in given.items() if value is not None and value != ()}


def take_family(given: Keys, default: str) -> tuple[type[Family], Keys]:
    """Remove the options of `options.family` from `given`: the family, and its other arguments."""
    name = given.pop("family", default)
    arguments: Keys = {key: given.pop(key) for key in ("sd", "drift") if key in given}
    if arguments and name != "gaussian":
        raise ValueError(f"--{next(iter(arguments))} needs --family gaussian")
    if "sd" in arguments:
        arguments["sd"] = parse_one_or_each("--sd", arguments["sd"])
    return FAMILIES[name], arguments


def parse_one_or_each(option: str, text: str) -> float | list[float] | dict[str, float]:
    numbers = parse_numbers(option, text)
    return numbers[0] if isinstance(numbers, list) and len(numbers) == 1 else numbers


def parse_numbers(option: str, text: str) -> list[float] | dict[str, float]:
    """`0.1,0.2`, or with names, `red=0.1,blue=0.2`."""
    items = [item.rpartition("=") for item in text.split(",")]
    try:
        values = [float(value) for _, _, value in items]
    except ValueError:
        raise ValueError(f"{option} takes numbers between commas, such as 0.1,0.2, not {text!r}") from None
    names = [name.strip() for name, _, _ in items]
    if not any(names):
        return values
    if not all(names) or len(set(names)) < len(names):
        raise ValueError(f"{option} must give every arm a name of its own, or none: {text!r}")
    return dict(zip(names, values, strict=True))
