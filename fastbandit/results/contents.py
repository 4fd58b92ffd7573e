"""What a kind of study puts on its page."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Section(NamedTuple):
    """Its pieces stand in this order. All text stays text."""

    heading: str
    text: str = ""
    points: Sequence[str] = ()
    figures: Sequence[Callable[[], "Figure | Axes"]] = ()  # which are drawn one at a time
    table: pd.DataFrame | None = None
    shares: Sequence[str] = ()  # the table's columns that are shown as percentages
    terms: Mapping[str, str] = MappingProxyType({})


class Contents(NamedTuple):
    title: str  # unless the user gives one
    conclusion: Sequence[str]  # paragraphs
    sections: Sequence[Section]
    terms: Mapping[str, str]  # what the page's words mean
