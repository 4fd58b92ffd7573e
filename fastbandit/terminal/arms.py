"""Simulated arms, as they are typed in options."""

import click

from ..environments import Environment
from . import options
from .parsing import Keys, parse_numbers, take_family

TEN_ADS = {
    f"Ad {number}": mean
    for number, mean in enumerate([0.17, 0.13, 0.07, 0.12, 0.27, 0.01, 0.11, 0.21, 0.10, 0.05], 1)
}

arms_options = options.together(
    click.option("--means", help="Such as 0.1,0.2 or red=0.1,blue=0.2.  [default: ten ads]"),
    click.option("--random", type=int, metavar="ARMS", help="Draw this many arms afresh for each run."),
)


def take_arms(given: Keys) -> Environment:
    """Remove `arms_options` and those of the family from `given`, and build what they describe."""
    family, arguments = take_family(given, "bernoulli")
    means = given.pop("means", None)
    arms = given.pop("random", None)
    if arms is None:
        return family(TEN_ADS if means is None else parse_numbers("--means", means), **arguments)
    if means is not None:
        raise ValueError("--random takes the place of --means: give one of them")
    return family.random(arms, **arguments)
