"""Where a linear environment's weights and contexts come from: given, or drawn."""

from collections.abc import Hashable, Mapping
from math import sqrt
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .. import checks
from ..checks import Names
from ..lanes import Lanes, Rows, flat
from ..parts import Array, Matrix, Part, Prepared, Setting, Supplied
from ..random import Stream
from .environment import arm_names

SAMPLE_ROWS = 100
MOST_SPARSE_SHARE = 0.25  # of features that are not 0, up to which skipping the others pays

GivenRows = ArrayLike | Mapping[Hashable, ArrayLike] | pd.DataFrame


class Weights(Part, lanes=True):
    """The protocol: `values` has a row for each arm, or one for all."""


class GivenWeights(Weights, lanes=True):
    values: Matrix


class DrawnWeights(Weights, lanes=True):
    """Each run draws every weight from N(0, 1/features)."""

    rows = Prepared(int)
    sd = Prepared(float)
    values = Array(float, ("rows", "features"))
    random = Stream("instance")

    def _prepare(self, setting: Setting) -> Supplied:
        return {"rows": 1 if setting.shared else setting.arms, "sd": 1 / sqrt(setting.features)}

    def start(self) -> None:
        self.random._fill_with_normals(flat(self.values), self.sd)


class Contexts(Part, lanes=True):
    """The protocol, which draws every entry from N(0, 1)."""

    random = Stream("contexts")

    def is_sparse(self) -> bool:
        return False

    def fill(self, context: Rows, step: int) -> None:
        self.random._fill_with_normals(flat(context), 1.0)


class SampledContexts(Contexts, lanes=True):
    """Rows of a table, with replacement."""

    table: Matrix

    def is_sparse(self) -> bool:
        return bool((self.table[:SAMPLE_ROWS] != 0).mean() < MOST_SPARSE_SHARE)

    def fill(self, context: Rows, step: int) -> Lanes:
        """Returns which row it was."""
        row = self.random.integer(len(self.table))
        for feature in range(len(context)):
            context[feature] = self.table[row, feature]
        return row


class FixedContexts(Contexts, lanes=True):
    """The whole of a table, at every step."""

    table: Matrix

    def fill(self, context: Rows, step: int) -> None:
        if step == 1:
            cells = flat(context)
            given = flat(self.table)
            for place in range(len(cells)):
                cells[place] = given[place]


def with_names(name: str, given: Any) -> Any:
    """Rows that name their features, as Series or dicts, become a DataFrame. Any others stay as they are."""
    rows = list(given.values()) if isinstance(given, Mapping) else given
    if not isinstance(rows, list | tuple) or not any(isinstance(row, Mapping | pd.Series) for row in rows):
        return given
    named = [pd.Series(row) for row in rows]
    if any(set(row.index) != set(named[0].index) for row in named):
        raise ValueError(f"the rows of {name} do not all name the same features")
    return pd.DataFrame(named, index=list(given) if isinstance(given, Mapping) else range(len(rows)))


def rows_for_arms(name: str, given: GivenRows) -> tuple[Names, np.ndarray]:
    """The keys of a dict, or a DataFrame's index, name the arms."""
    names = None
    if isinstance(given, Mapping):
        names = arm_names(given)
        given = list(given.values())  # type: ignore[assignment]
    elif isinstance(given, pd.DataFrame):
        names = arm_names(given.index)
    rows = table_of(name, given, "arm")
    return names or arm_names(range(len(rows))), rows


def table_of(name: str, given: object, each: str) -> np.ndarray:
    if isinstance(given, pd.DataFrame) and all(dtype.kind in "biuf" for dtype in given.dtypes):
        given = given.astype(float)  # or booleans beside floats would become objects
    table = checks.array(name, given)
    if table.ndim != 2 or not table.size:
        raise ValueError(
            f"{name} needs a row for each {each} and a column for each feature, not the shape {table.shape}"
        )
    return table


def in_order_of(weights: object, table: object, name: str) -> object:
    """Where both name their features, the table's columns are matched to the weights' by name."""
    wanted = weights.index if isinstance(weights, pd.Series) else getattr(weights, "columns", None)
    if wanted is None or not isinstance(table, pd.DataFrame):
        return table
    if isinstance(wanted, pd.RangeIndex) or isinstance(table.columns, pd.RangeIndex):
        return table
    if not wanted.is_unique or sorted(map(str, wanted)) != sorted(map(str, table.columns)):
        raise ValueError(
            f"weights has the features {checks.brief(list(wanted), 120)},"
            f" but {name} has {checks.brief(list(table.columns), 120)}"
        )
    return table[wanted]
