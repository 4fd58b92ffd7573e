"""Searches for the best arm in the command, and in study files."""

from pathlib import Path

import click

from ...terminal import options
from ...terminal.arms import arms_options, take_arms
from ...terminal.parsing import Typed, typed
from ...terminal.policies import policy_options, read_policy_entry, take_policies
from ...terminal.reading import READER_OPTIONS, file_options, take_file
from ...terminal.verbs import Verb, carry_out
from . import verb

OPTION_NAMES = {"arms": "arm", "skip_lines": "skip-line"}  # where they differ from their arguments'
USUAL_RISK = 0.05
AT_A_RISK = ("uniform", "track-and-stop", "eb-tci")
ON_A_BUDGET = ("uniform", "successive-rejects", "sequential-halving")

VERB = Verb(
    verb.identify,
    tables=("summary", "curves", "runs", "arms", "trace"),
    files=("summary.csv", "curves.csv", "runs.csv", "arms.csv", "overview.png", "report.html"),
    key="identify",
    read_entry=read_policy_entry,
    settings=("horizon", "risk", "record", "title"),
)


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option(
    "--risk",
    type=float,
    help=f"Pull until this sure of the winner.  [default: {USUAL_RISK}, without --horizon]",
)
@click.option(
    "--horizon",
    type=options.count,
    help="The budget of pulls or, with --risk, their cap.  [default: 1000000]",
)
@arms_options
@options.family("bernoulli")
@policy_options(f"{', '.join(AT_A_RISK)}; or on a budget, {', '.join(ON_A_BUDGET)}")
@file_options
@options.reading
@options.running()
@options.checkpoint
@options.delivering()
@options.title
def identify(file: Path | None, **given: Typed) -> None:
    """Find how soon and how surely policies name the best arm: of simulated ones, or of those in FILE."""
    given = typed(given)
    if file is None:
        _refuse(given, ("arms", *READER_OPTIONS), "needs a FILE")
        environment = take_arms(given)
    elif file.suffix.lower() == ".toml":
        raise ValueError(f"FILE holds data: for a study file, use `fastbandit run {file}`")
    else:
        _refuse(given, ("means", "random", "family", "sd", "drift"), "cannot be used with a FILE")
        is_table = not given.keys() & {"reward", "successes", "trials"}
        given |= {"resample": True} if is_table else {}
        environment = take_file(file, given.pop("arms", ()), given)
    if "horizon" not in given:
        given.setdefault("risk", USUAL_RISK)
    given.setdefault("policies", AT_A_RISK if "risk" in given else ON_A_BUDGET)
    carry_out(VERB, environment, take_policies(given, environment), given)


def _refuse(given: dict[str, Typed], names: tuple[str, ...], problem: str) -> None:
    if unsuited := [name for name in names if name in given]:
        raise ValueError(f"--{OPTION_NAMES.get(unsuited[0], unsuited[0])} {problem}")


COMMANDS = (identify,)
