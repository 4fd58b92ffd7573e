"""The commands."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from .. import checks, planning, studies
from ..environments import Environment
from ..lanes.cache import MOST_BYTES, cache_folder, cached_files
from ..policies import POLICIES, RULES, Batched, UnbiasedStep
from ..results import load
from ..version import __version__
from . import options
from .folder import FILES, Folder, identity_of, write_report
from .output import print_table, telling_what_is_left_out
from .parsing import FAMILIES, parse_numbers, parse_part
from .study_file import READERS, read_study

TEN_ADS = {
    f"Ad {i}": x for i, x in enumerate([0.17, 0.13, 0.07, 0.12, 0.27, 0.01, 0.11, 0.21, 0.10, 0.05], 1)
}
HORIZON = 10_000
READER_OPTIONS = (
    *("reward", "successes", "trials", "propensity", "segment", "resample"),
    *("empty", "header", "decimal", "sep", "encoding", "sheet", "skip_lines"),
)
VERBS: dict[str, Any] = {"simulate": studies.simulate, "track": studies.track, "trial": planning.trial}


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__, prog_name="fastbandit")
def commands() -> None:
    """Fast, exact Monte Carlo studies of multi-armed bandits."""


@commands.command()
@click.argument("study", required=False, type=click.Path(path_type=Path))
@click.option("--means", help="Such as 0.1,0.2 or red=0.1,blue=0.2.  [default: ten ads]")
@click.option("--random", type=int, metavar="ARMS", help="Draw this many means afresh for each run.")
@options.family("bernoulli")
@options.policies
@options.study("10000")
def run(study: Path | None, **given: Any) -> None:
    """Play policies against simulated arms, or run the STUDY in a TOML file."""
    given = _typed(given)
    if study:
        for name in sorted(
            given.keys() & {"means", "random", "family", "sd", "drift", "policies", "batch", "delay"}
        ):
            raise ValueError(f"--{name.replace('policies', 'policy')} cannot be used with a study file")
        verb, environment, parts, settings = read_study(study)
        return _conduct(verb, environment, parts, **settings | given)
    family, extras = _family(given, "bernoulli")
    means, arms = given.pop("means", None), given.pop("random", None)
    if arms is None:
        environment = family(TEN_ADS if means is None else parse_numbers("--means", means), **extras)
    elif means is None:
        environment = family.random(arms, **extras)
    else:
        raise ValueError("--random takes the place of --means: give one of them")
    _simulate(environment, **{"horizon": HORIZON} | given)


@commands.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--arm", "arms", multiple=True, help="A table's column to take as an arm; else the column of arms."
)
@click.option("--reward", help="The file is a log of pulls, with rewards in this column.")
@click.option("--successes", help="The file holds totals, with successes in this column.")
@click.option("--trials", help="And trials in this one.")
@click.option("--propensity", help="A log's column with the chance that each row's arm had, or false.")
@click.option(
    "--segment", multiple=True, help="A log's column on which the choice of arm depended. Repeat it."
)
@click.option("--resample", is_flag=True, default=None, help="Draw a table's rows with replacement.")
@options.reading
@options.policies
@options.study("a table's rows, else 10000")
def replay(file: Path, arms: tuple[str, ...], **given: Any) -> None:
    """Play policies on your FILE: a table with a column for each arm, a log of pulls, or totals."""
    given = _typed(given)
    keys = {name: given.pop(name) for name in READER_OPTIONS if name in given}
    if keys.get("propensity", "").casefold() == "false":
        keys["propensity"] = False
    columns = keys.keys() & {"reward", "successes", "trials"}
    if not columns:
        kind, keys["arms"] = "table", arms or None
    elif len(arms) == 1 and columns in ({"reward"}, {"successes", "trials"}):
        kind, keys["arm"] = "log" if "reward" in columns else "counts", arms[0]
        given.setdefault("horizon", HORIZON)
    else:
        raise ValueError(
            "a log needs one --arm and --reward; totals need one --arm, --successes and --trials"
        )
    if unsuited := sorted(keys.keys() - inspect.signature(READERS[kind]).parameters.keys()):
        raise ValueError(f"--{unsuited[0]} does not apply to a file of this kind ({kind})")
    environment = READERS[kind](file, **keys)
    _simulate(environment, **given)
    names = ", ".join(map(checks.brief, environment.names[:20])) + ", ..." * (environment.arms > 20)
    click.echo(f"{environment.arms:,} arms: {names}", err=True)


@commands.command()
@click.option("--mean", type=float, default=5.0, help="Of the rewards.")
@options.family("gaussian")
@click.option(
    "--alpha", type=float, multiple=True, help="Follow with the unbiased step size.  [default: 0.0001]"
)
@click.option(
    "--rule", "rules", multiple=True, metavar="NAME[:KEY=VALUE]", help=f"One of: {', '.join(RULES)}."
)
@click.option("--initial", type=float, default=0.0, help="The first estimate.")
@options.study("50")
def track(mean: float, alpha: tuple[float, ...], rules: tuple[str, ...], **given: Any) -> None:
    """Follow one arm's rewards with step-size rules."""
    given = {"horizon": 50} | _typed(given)
    family, extras = _family(given, "gaussian")
    parts = [*map(UnbiasedStep, alpha), *(parse_part(text, RULES, "rule") for text in rules)]
    _conduct("track", family(mean, **extras), parts or [UnbiasedStep(1e-4)], **given)


@commands.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--out", type=click.Path(path_type=Path), help="A folder, or an .html file.  [default: beside FILE]"
)
@click.option("--baseline", help="The label of the policy to compare with.  [default: the first]")
@options.printing
def report(file: Path, out: Path | None, baseline: str | None, style: str, overwrite: bool) -> None:
    """Write one self-contained HTML page about a saved result."""
    result, out = load(file), out or file.parent
    page = out if out.suffix.lower() in (".html", ".htm") else out / "report.html"
    write_report(result, baseline, page, overwrite)
    print_table(result.summary(), style)
    for line in filter(None, [result.note, f"wrote {page}"]):
        click.echo(line, err=True)


@commands.command()
@click.option("--clear", is_flag=True, help="Delete them. They are compiled again when they are needed.")
def cache(clear: bool) -> None:
    """Say where compiled kernels are kept."""
    for path in cached_files() if clear else ():
        path.unlink(missing_ok=True)
    sizes = [path.stat().st_size for path in cached_files()]
    click.echo(cache_folder())
    click.echo(
        f"{len(sizes)} kernel(s), {sum(sizes) / 1e6:.1f} of at most {MOST_BYTES / 1e6:.0f} MB", err=True
    )


def _typed(given: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if value is not None and value != ()}


def _family(given: dict[str, Any], default: str) -> tuple[Any, dict[str, Any]]:
    name = given.pop("family", default)
    extras: dict[str, Any] = {key: given.pop(key) for key in ("sd", "drift") if key in given}
    if extras and name != "gaussian":
        raise ValueError(f"--{next(iter(extras))} needs --family gaussian")
    if "sd" in extras:
        numbers = parse_numbers("--sd", extras["sd"])
        extras["sd"] = numbers[0] if isinstance(numbers, list) and len(numbers) == 1 else numbers
    return FAMILIES[name], extras


def _simulate(
    environment: Environment, policies: Any = ("thompson",), batch: Any = 1, delay: Any = 0, **rest: Any
) -> None:
    parts = [parse_part(text, POLICIES, "policy") for text in policies]
    late = (batch, delay) != (1, 0)
    _conduct(
        "simulate", environment, [Batched(part, batch, delay) if late else part for part in parts], **rest
    )


def _conduct(
    verb: str,
    environment: Any,
    parts: Any,
    show: str,
    style: str,
    overwrite: bool,
    out: Path | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> None:
    if f"{show}.csv" not in FILES[verb] and (verb, show) != ("simulate", "trace"):
        raise ValueError(f"--show {show}: {verb} has no such table")
    folder = out and Folder(
        out, verb, identity_of(environment, parts, settings), settings.get("seed"), overwrite
    )
    with _cluster(scheduler) as executor:
        result = VERBS[verb](environment, parts, executor=executor, **settings)
    try:
        if folder:
            folder.write(result)
    finally:  # the table is printed even if the folder cannot be written
        print_table(getattr(result, show)(), style)
        for line in filter(None, [result.note, "seed" not in settings and f"seed {result.seed}"]):
            click.echo(line, err=True)


@contextmanager
def _cluster(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise ValueError(
            "--scheduler needs the extra fastbandit[dask]: run `pip install '.[dask]'` in a clone"
        ) from None
    with Client(address, timeout=10, set_as_default=False) as client:
        yield client


def main(arguments: list[str] | None = None) -> None:
    """Bad input gets one line, and the exit status 2."""
    try:
        with telling_what_is_left_out():
            commands.main(arguments, "fastbandit", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.Abort:
        sys.exit(130)
    except (click.ClickException, ValueError, TypeError, OSError) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else str(error)
        click.echo(f"fastbandit: {' '.join(message.split())}", err=True)
        sys.exit(2)
