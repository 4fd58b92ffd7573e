"""The commands that serve every kind of study, and those that the kinds bring."""

import importlib
import sys
from pathlib import Path

import click

from ..kinds import KINDS
from ..kinds.bandit import command as bandit
from ..kinds.loading import load
from ..lanes.compiler.cache import MOST_BYTES, cache_folder, cached_files
from ..terminal import options
from ..terminal.folder import write_report
from ..terminal.output import print_notes, print_table, telling_what_is_left_out
from ..terminal.parsing import Typed, typed
from ..terminal.study_file import SHARED_SETTINGS, read_study
from ..terminal.verbs import OUTPUT_OPTIONS, carry_out
from ..version import __version__

BAD_INPUT = 2
INTERRUPTED = 130

KIND_MODULES = [importlib.import_module(kind.command) for kind in KINDS if kind.command]


@click.group(
    commands=[command for module in KIND_MODULES for command in module.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="fastbandit")
def commands() -> None:
    """Fast, exact Monte Carlo studies of multi-armed bandits."""


@commands.command()
@click.argument("study", required=False, type=click.Path(path_type=Path))
@bandit.simulated_arms_options
@options.study(str(bandit.HORIZON))
def run(study: Path | None, **given: Typed) -> None:
    """Play policies against simulated arms, or run the STUDY in a TOML file."""
    given = typed(given)
    if study is None:
        bandit.play_simulated_arms(given)
        return
    for name, option in bandit.DESCRIBING_OPTIONS.items():
        if name in given:
            raise ValueError(f"{option} cannot be used with a study file")
    found = read_study(study, [module.VERB for module in KIND_MODULES])
    if unsuited := given.keys() - {*found.verb.settings, *SHARED_SETTINGS, *OUTPUT_OPTIONS, "progress"}:
        raise ValueError(f"--{min(unsuited)} does not apply to a study of {found.verb.key}")
    carry_out(found.verb, found.environment, found.parts, found.settings | given)


@commands.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--out", type=click.Path(path_type=Path), help="A folder, or an .html file.  [default: beside FILE]"
)
@options.title
@click.option("--baseline", help="The label of the policy or plan to compare with.  [default: the first]")
@options.printing
def report(
    file: Path, out: Path | None, title: str | None, baseline: str | None, style: str, overwrite: bool
) -> None:
    """Write one self-contained HTML page about a saved result."""
    result = load(file)
    out = out or file.parent
    page = out if out.suffix.lower() in (".html", ".htm") else out / "report.html"
    write_report(result, title, baseline, page, overwrite)
    print_table(result.summary(), style)
    print_notes(result.note, f"wrote {page}")


@commands.command()
@click.option("--clear", is_flag=True, help="Delete them. They are compiled again when they are needed.")
def cache(clear: bool) -> None:
    """Say where compiled kernels are kept."""
    if clear:
        for path in cached_files():
            path.unlink(missing_ok=True)
    sizes = [path.stat().st_size for path in cached_files()]
    click.echo(cache_folder())
    print_notes(f"{len(sizes)} kernel(s), {sum(sizes) / 1e6:.1f} of at most {MOST_BYTES / 1e6:.0f} MB")


def main(arguments: list[str] | None = None) -> None:
    """Bad input gets one line, and the exit status 2."""
    try:
        with telling_what_is_left_out():
            commands.main(arguments, "fastbandit", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.Abort:
        sys.exit(INTERRUPTED)
    except (click.ClickException, ValueError, TypeError, OSError) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else str(error)
        print_notes(f"fastbandit: {' '.join(message.split())}")
        sys.exit(BAD_INPUT)
