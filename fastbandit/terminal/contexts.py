"""Environments with contexts, as they are typed in options and in study files."""

from pathlib import Path

import click

from ..data.labelled import read_matrix
from ..environments import Environment, Linear, Logistic, SharedLinear
from . import options
from .parsing import Keys, Typed, call

CONTEXTUAL_FAMILIES: dict[str, Typed] = {
    "linear": Linear,
    "logistic": Logistic,
    "shared-linear": SharedLinear,
}
MATRICES = ("weights", "contexts", "actions")

context_options = options.together(
    click.option("--features", type=int, help="The length of a context, with --random."),
    click.option(
        "--weights", metavar="ROWS", help="A row for each arm, such as '1,0;0,1', or a file of them."
    ),
    click.option("--contexts", metavar="ROWS", help="Draw each context from these.  [default: N(0, I)]"),
    click.option("--actions", metavar="ROWS", help="Each arm's vector, for shared-linear."),
)


def contextual_environment(family: Typed, given: Keys, folder: Path) -> Environment:
    """`given` holds the family's arguments, or `random` and those of its random instances."""
    keys = dict(given)
    if "random" in keys:
        return call(family.random, keys.pop("random"), **keys)
    for name in keys.keys() & MATRICES:
        if isinstance(keys[name], str):
            keys[name] = _rows(keys[name], folder, is_vector=family is SharedLinear and name == "weights")
    return call(family, **keys)


def _rows(text: str, folder: Path, is_vector: bool) -> Typed:
    """Numbers between commas, with a semicolon after each row; or else the path of a file."""
    try:
        rows = [[float(cell) for cell in row.split(",")] for row in text.rstrip("; ").split(";")]
    except ValueError:
        frame = read_matrix(folder / Path(text).expanduser())
        return frame.squeeze(axis=0 if len(frame) == 1 else 1) if is_vector else frame
    return rows[0] if is_vector and len(rows) == 1 else rows
