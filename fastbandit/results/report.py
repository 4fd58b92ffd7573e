"""A result as one self-contained HTML page."""

import base64
from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import NamedTuple

import jinja2
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .drawing import as_png

MOST_ROWS = 1000  # of a table
DOTS_PER_INCH = 110


class Page(NamedTuple):
    title: str | None
    settings: dict[str, str]
    note: str
    tables: dict[str, pd.DataFrame]  # by their headings
    figures: Sequence[Callable[[], Figure | Axes]]  # which are drawn one at a time


def render(page: Page) -> bytes:
    """The template escapes all text."""
    source = files(__package__).joinpath("report.html").read_text("utf-8")
    text = jinja2.Template(source, autoescape=True).render(
        heading="fastbandit report" if page.title is None else page.title,
        facts=page.settings,
        note=page.note,
        tables=page.tables,
        most=MOST_ROWS,
        figures=(base64.b64encode(as_png(draw(), DOTS_PER_INCH)).decode() for draw in page.figures),
    )
    return text.encode()
