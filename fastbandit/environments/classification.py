"""A labelled table, as a bandit that is paid for guessing each row's label."""

from collections.abc import Hashable, Sequence
from typing import Self

import numpy as np
import pandas as pd
from numba import int32
from numpy.typing import ArrayLike

from .. import checks
from ..lanes import Lanes, where
from ..parts import Numbers, PerRun, Recipe
from .contextual import BuiltInContexts, checked_features
from .encoding import as_frame, encoded, refuse_missing
from .environment import arm_names
from .sources import SampledContexts, table_of

MOST_FRACTIONAL_LABELS = 20


class Classification(BuiltInContexts, lanes=True):
    """Each step shows a row, drawn with replacement. The arm of its label pays 1, and the others 0.

    Regret counts mistakes. There is an arm for each distinct label, in sorted order.

    Args:
        features: A DataFrame, an array or a list of rows. Text becomes a 0/1 column for each value.
        labels: One for each row.
        scale: Whether columns of numbers get mean 0 and sd 1, and a constant 1 is appended as an intercept.

    >>> table = Classification({"age": [20, 35, 50], "town": ["north", "south", "north"]}, ["b", "a", "b"])
    >>> table.names, table.features
    (('a', 'b'), 4)
    """

    source: SampledContexts
    answers: Numbers  # each row's right arm

    reward_range = (0.0, 1.0)

    answer = PerRun(int32)

    def __init__(self, features: ArrayLike | pd.DataFrame, labels: ArrayLike, scale: bool = True) -> None:
        frame = as_frame(features)
        answers, names = pd.factorize(_labels_for(frame, labels), sort=True)
        self._keep(encoded(frame, checks.flag("scale", scale)), answers, names.tolist())

    @classmethod
    def _encoded(cls, contexts: np.ndarray, answers: np.ndarray, names: Sequence[Hashable]) -> Self:
        """What a saved result calls."""
        environment = cls.__new__(cls)
        environment._keep(contexts, answers, names)
        return environment

    def _keep(self, contexts: np.ndarray, answers: np.ndarray, names: Sequence[Hashable]) -> None:
        table = table_of("features", contexts, "example")
        checked_features(len(names), table.shape[1])
        right = checks.array("answers", answers, 0, len(names) - 1).reshape(len(table))
        vars(self).update(labels=arm_names(names), source=SampledContexts(table), answers=right)

    @property
    def features(self) -> int:
        """The length of a context, once text is encoded."""
        return self.source.table.shape[1]

    def _recipe(self) -> Recipe:
        return Recipe(
            {"contexts": self.source.table, "answers": self.answers, "names": self.labels}, "_encoded"
        )

    def __repr__(self) -> str:
        rows = f"{len(self.answers):,} rows of {self.features:,} features"
        return f"Classification(<{rows}>, <the labels {checks.brief(list(self.labels), 120)}>)"

    def _is_binary(self) -> bool:
        return True

    def show(self, step: int) -> None:
        self.answer = self.answers[self.source.fill(self.context, step)]

    def _outcome(self, arm: Lanes, step: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
        is_right = arm == self.answer
        reward = where(is_right, 1.0, 0.0)
        return reward, reward, 1.0 - reward, is_right


def _labels_for(frame: pd.DataFrame, labels: ArrayLike) -> pd.Series:
    if isinstance(labels, pd.DataFrame) and labels.shape[1] == 1:
        labels = labels.iloc[:, 0]
    if isinstance(labels, str) or np.ndim(labels) != 1:
        raise TypeError(f"labels must be a sequence with one for each row, not {checks.brief(labels)}")
    column = pd.Series(labels)
    if len(column) != len(frame):
        raise ValueError(f"features has {len(frame):,} rows, but there are {len(column):,} labels")
    if isinstance(labels, pd.Series):
        is_reordered = not labels.index.equals(frame.index) and set(labels.index) == set(frame.index)
        if is_reordered:
            raise ValueError(
                "features and labels have the same index in different orders: align them, or pass"
                " labels.to_numpy() to go by position"
            )
        if labels.name in frame.columns and np.array_equal(frame[labels.name], labels):
            raise ValueError(
                f"the labels are among the features, as column {labels.name!r}: drop it from them"
            )
    refuse_missing("labels", column)
    is_fractional = column.dtype.kind == "f" and bool((column % 1).any())
    if is_fractional and column.nunique() > max(MOST_FRACTIONAL_LABELS, len(column) // 2):
        raise ValueError(
            "the labels look like measurements, and each would be an arm: group them into classes"
        )
    return column.astype(object) if isinstance(column.dtype, pd.CategoricalDtype) else column
