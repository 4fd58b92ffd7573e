"""Bandit studies in the command: on simulated arms, on a user's file, and in study files."""

from pathlib import Path

import click

from ... import checks
from ...environments import Environment, Table
from ...terminal import options
from ...terminal.contexts import CONTEXTUAL_FAMILIES, MATRICES, context_options, contextual_environment
from ...terminal.output import print_notes
from ...terminal.parsing import Keys, Typed, parse_numbers, parse_one_or_each, take_family, typed
from ...terminal.policies import default_policies, policy_options, read_policy_entry, take_policies
from ...terminal.reading import outcome_columns, take_file
from ...terminal.verbs import Verb, carry_out
from .verb import simulate

TEN_ADS = {
    f"Ad {number}": mean
    for number, mean in enumerate([0.17, 0.13, 0.07, 0.12, 0.27, 0.01, 0.11, 0.21, 0.10, 0.05], 1)
}
HORIZON = 10_000
MOST_NAMES = 20  # of arms, in what `replay` prints
EXACT_RATES = (
    "This takes the counts' rates as exact. To allow for their uncertainty, daily traffic and late"
    " conversions, use `fastbandit campaign`"
)
CONTEXT_OPTIONS = ("features", *MATRICES)
VERB = Verb(
    simulate,
    tables=("summary", "curves", "runs", "arms", "trace", "watched", "paths", "instances"),
    files=(
        "summary.csv",
        "curves.csv",
        "runs.csv",
        "arms.csv",
        "watched.csv",
        "overview.png",
        "regret.png",
        "arms.png",
    ),
    key="policies",
    read_entry=read_policy_entry,
    settings=("horizon", "record", "watch", "precision", "method"),
    default_entries=default_policies,
    needs={"watched": "watch"},
)

playing_options = options.together(
    policy_options,
    click.option("--method", type=click.Choice(["auto", "step", "leap"]), help="[default: auto]"),
    click.option("--watch", multiple=True, help="State for --show watched, such as pulls. Repeat it."),
)
simulated_arms_options = options.together(
    click.option("--means", help="Such as 0.1,0.2 or red=0.1,blue=0.2.  [default: ten ads]"),
    click.option("--random", type=int, metavar="ARMS", help="Draw this many arms afresh for each run."),
    options.family("bernoulli", *CONTEXTUAL_FAMILIES),
    context_options,
    playing_options,
)
# Those of them that say what is studied, by the names under which they arrive.
DESCRIBING_OPTIONS = {
    **{name: f"--{name}" for name in ("means", "random", "family", "sd", "drift", "batch", "delay")},
    **{name: f"--{name}" for name in CONTEXT_OPTIONS},
    "policies": "--policy",
}


def play_simulated_arms(given: Keys) -> None:
    """What `fastbandit run` does without a study file."""
    has_contexts = given.get("family") in CONTEXTUAL_FAMILIES
    environment = _take_contexts(given) if has_contexts else _take_arms(given)
    _play(environment, {"horizon": HORIZON} | given)


def _take_arms(given: Keys) -> Environment:
    if unsuited := [name for name in CONTEXT_OPTIONS if name in given]:
        raise ValueError(f"--{unsuited[0]} needs --family {' or '.join(CONTEXTUAL_FAMILIES)}")
    family, arguments = take_family(given, "bernoulli")
    means = given.pop("means", None)
    arms = given.pop("random", None)
    if arms is None:
        return family(TEN_ADS if means is None else parse_numbers("--means", means), **arguments)
    if means is not None:
        raise ValueError("--random takes the place of --means: give one of them")
    return family.random(arms, **arguments)


def _take_contexts(given: Keys) -> Environment:
    name = given.pop("family")
    keys = {
        key: given.pop(key) for key in ("random", "means", "sd", "drift", *CONTEXT_OPTIONS) if key in given
    }
    if "weights" not in keys and not {"random", "features"} <= keys.keys():
        raise ValueError(f"--family {name} needs --weights, or else --random and --features")
    if "sd" in keys:
        keys["sd"] = parse_one_or_each("--sd", keys["sd"])
    return contextual_environment(CONTEXTUAL_FAMILIES[name], keys, Path())


def _play(environment: Environment, given: Keys) -> None:
    policies = take_policies(given, environment)
    carry_out(VERB, environment, policies, given)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--arm", "arms", multiple=True, help="A table's column to take as an arm; else the column of arms."
)
@outcome_columns
@click.option("--label", help="The file holds examples, with their right answers in this column.")
@click.option(
    "--feature", "features", multiple=True, help="A column to show with them.  [default: all others]"
)
@click.option(
    "--scale/--no-scale", default=None, help="Standardise features, and add an intercept.  [default: scale]"
)
@click.option("--resample", is_flag=True, default=None, help="Draw a table's rows with replacement.")
@options.reading
@playing_options
@options.study(f"a table's rows, else {HORIZON}")
def replay(file: Path, arms: tuple[str, ...], **given: Typed) -> None:
    """Play policies on your FILE: a table with a column for each arm, a log of pulls, totals or examples."""
    given = typed(given)
    has_counts = "successes" in given
    environment = take_file(file, arms, given)
    _play(environment, given if isinstance(environment, Table) else {"horizon": HORIZON} | given)
    names = ", ".join(map(checks.brief, environment.names[:MOST_NAMES]))
    print_notes(f"{environment.arms:,} arms: {names}{', ...' if environment.arms > MOST_NAMES else ''}")
    print_notes(EXACT_RATES if has_counts else "")


COMMANDS = (replay,)
