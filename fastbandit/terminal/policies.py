"""Policies as they are typed: in options, and in a study file's list."""

from collections.abc import Hashable, Mapping, Sequence

import click

from ..environments import ContextualEnvironment
from ..parts import Part
from ..policies import POLICIES, RULES, Batched
from ..studies import Environments
from . import options
from .entries import named_entry
from .parsing import Keys, Typed, call, parse_part


def policy_options(default: str) -> options.Decorator:
    """`default` says which policies are played without any."""
    return options.together(
        click.option(
            "--policy",
            "policies",
            multiple=True,
            metavar="NAME[:KEY=VALUE,...]",
            help=f"Repeat it to compare. One of: {', '.join(POLICIES)}.  [default: {default}]",
        ),
        click.option("--batch", type=options.count, help="Policies learn only after every so many steps."),
        click.option("--delay", type=options.count, help="Outcomes are known so many steps late."),
    )


def default_policies(environment: Environments) -> tuple[str, ...]:
    environments = environment.values() if isinstance(environment, Mapping) else [environment]
    has_contexts = any(isinstance(one, ContextualEnvironment) for one in environments)
    return ("linear-thompson",) if has_contexts else ("thompson",)


def take_policies(given: Keys, environment: Environments) -> Sequence[Part]:
    """Remove `policy_options` from `given`, and build what they describe."""
    texts = given.pop("policies", default_policies(environment))
    policies = [parse_part(text, POLICIES, "policy") for text in texts]
    size = given.pop("batch", 1)
    delay = given.pop("delay", 0)
    if size != 1 or delay != 0:
        policies = [Batched(policy, size, delay) for policy in policies]
    return policies


def read_policy_entry(entry: Typed) -> dict[Hashable, Part]:
    return named_entry(entry, "policy", POLICIES, make=_policy, more_keys=("batch", "delay"))


def _policy(cls: type[Part], keys: Keys) -> Part:
    arguments = dict(keys)
    is_late = "batch" in arguments or "delay" in arguments
    size = arguments.pop("batch", 1)
    delay = arguments.pop("delay", 0)
    if isinstance(arguments.get("step"), str):
        arguments["step"] = parse_part(arguments["step"], RULES, "rule")
    policy: Typed = call(cls, **arguments)
    return Batched(policy, size, delay) if is_late else policy
