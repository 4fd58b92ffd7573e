"""Step-size trajectories in the command, and in study files."""

from functools import partial

import click

from ...policies import RULES, UnbiasedStep
from ...terminal import options
from ...terminal.entries import named_entry
from ...terminal.parsing import Typed, parse_part, take_family, typed
from ...terminal.verbs import Verb, carry_out
from . import verb

HORIZON = 50
ALPHA = 1e-4

VERB = Verb(
    verb.track,
    tables=("summary", "curves", "runs", "trace"),
    files=("summary.csv", "curves.csv", "runs.csv", "trace.csv", "overview.png", "trace.png"),
    key="rules",
    read_entry=partial(named_entry, what="rule", classes=RULES),
    settings=("horizon", "record", "precision", "initial"),
)


@click.command()
@click.option("--mean", type=float, default=5.0, help="Of the rewards.")
@options.family("gaussian")
@click.option(
    "--alpha", type=float, multiple=True, help=f"Follow with the unbiased step size.  [default: {ALPHA}]"
)
@click.option(
    "--rule", "rules", multiple=True, metavar="NAME[:KEY=VALUE]", help=f"One of: {', '.join(RULES)}."
)
@click.option("--initial", type=float, default=0.0, help="The first estimate.")
@options.study(str(HORIZON))
def track(mean: float, alpha: tuple[float, ...], rules: tuple[str, ...], **given: Typed) -> None:
    """Follow one arm's rewards with step-size rules."""
    given = {"horizon": HORIZON} | typed(given)
    family, arguments = take_family(given, "gaussian")
    parts = [*map(UnbiasedStep, alpha), *(parse_part(text, RULES, "rule") for text in rules)]
    carry_out(VERB, family(mean, **arguments), parts or [UnbiasedStep(ALPHA)], given)


COMMANDS = (track,)
