"""Rewards that were recorded beforehand."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property

import numpy as np
import pandas as pd
from numba import float64
from numpy.typing import ArrayLike

from .. import checks
from ..checks import Names
from ..lanes import Lanes, Rows, cast
from ..parts import Prepared, PreparedArray, Setting, Supplied
from .counts import Counts
from .environment import Environment, arm_names

MOST_CELLS = 2**31 - 1  # lanes index with 32 bits
ROUNDING = 1e-14  # of an average, as a share of the rewards' size


class Table(Environment, lanes=True):
    """Row t holds every arm's reward at step t. Regret is against the best column over the horizon.

    Args:
        rewards: A DataFrame, a dict of columns, an array or a list of rows. A flat list is one arm.
        resample: Whether each step draws a row with replacement. Regret is then from the columns' averages.
        labels: The arms' names, if the columns have none.

    >>> Table({"red": [0, 1, 1, 0], "blue": [1, 0, 0, 0]}).means
    array([0.5 , 0.25])
    """

    rewards: np.ndarray
    resample: bool
    labels: Names

    cells = PreparedArray(float)  # the rows that are played, end to end
    averages = PreparedArray(float)
    best_arm = Prepared(int)
    is_best = PreparedArray(int)

    def __init__(
        self,
        rewards: ArrayLike | pd.DataFrame | Mapping[Hashable, ArrayLike],
        resample: bool = False,
        labels: Iterable[Hashable] | None = None,
    ) -> None:
        check_cells("the number of cells", rewards)
        if isinstance(rewards, Mapping | pd.Series | pd.DataFrame):
            frame = pd.DataFrame(dict(rewards) if isinstance(rewards, Mapping) else rewards)
            if labels is not None and tuple(labels) != tuple(frame.columns):
                raise ValueError("these columns have names already: rename them, in place of giving labels")
            labels = arm_names(frame.columns)
            rewards = _numbers_in(frame)
        rewards = checks.array("rewards", rewards)
        if rewards.ndim not in (1, 2) or not rewards.size:
            raise ValueError(
                f"a table needs a row for each step and a column for each arm, not {rewards.shape}"
            )
        rewards = rewards.reshape(len(rewards), -1)
        labels = arm_names(range(rewards.shape[1]) if labels is None else labels)
        if len(labels) != rewards.shape[1]:
            raise ValueError(f"there are {len(labels)} labels for {rewards.shape[1]} columns")
        vars(self).update(rewards=rewards, resample=checks.flag("resample", resample), labels=labels)

    @property
    def arms(self) -> int:
        return len(self.labels)

    @property
    def names(self) -> Names:
        return self.labels

    @property
    def means(self) -> np.ndarray:
        return _averages(self.rewards)

    def _is_binary(self) -> bool:
        return self._all_0_or_1

    @cached_property
    def _all_0_or_1(self) -> bool:
        return bool(((self.rewards == 0) | (self.rewards == 1)).all())

    def _counts(self) -> Counts | None:
        trials = np.full(self.arms, float(len(self.rewards)))
        return Counts(self.names, self.rewards.sum(axis=0), trials) if self._is_binary() else None

    def __repr__(self) -> str:
        if self.rewards.size > 1000:
            rewards = f"<{len(self.rewards):,} steps of the arms {checks.brief(list(self.labels), 120)}>"
        elif self.labels == tuple(range(self.arms)):
            rewards = repr(self.rewards.tolist())
        else:
            rewards = repr(dict(zip(self.labels, self.rewards.T.tolist(), strict=True)))
        return f"Table({rewards}, resample=True)" if self.resample else f"Table({rewards})"

    def _horizon_for(self, horizon: int | None) -> int:
        rows = len(self.rewards)
        if horizon is not None and not self.resample and checks.whole("horizon", horizon) > rows:
            raise ValueError(
                f"horizon {horizon:,} is past the table's {rows:,} rows: shorten it, or resample"
            )
        return rows if horizon is None else horizon

    def _reward_outside(self, low: float, high: float) -> str | None:
        outside = (self.rewards < low) | (self.rewards > high)
        if not outside.any():
            return None
        row, arm = np.unravel_index(outside.argmax(), outside.shape)
        return f"the table holds {self.rewards[row, arm]:g} in row {row + 1}, column {self.labels[arm]!r}"

    def _prepare(self, setting: Setting) -> Supplied:
        played = self.rewards if self.resample else self.rewards[: setting.horizon]
        averages = _averages(played)
        best = int(averages.argmax())
        averages, is_best = averages_and_best(averages, np.abs(played[:, best]).mean())
        return {
            "cells": played.ravel(),
            "averages": averages,
            "best_arm": best,
            "is_best": is_best.astype(int),
        }

    def _first_means(self, means: Rows) -> None:
        for arm in range(self.arms):
            means[arm] = self.averages[arm]

    def _outcome(self, arm: Lanes, step: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
        mean = cast(self.averages[arm], float64)
        if self.resample:
            row = self.random.integer(len(self.cells) // self.arms)
            reward = self.cells[row * self.arms + arm]
            regret = self.averages[self.best_arm] - mean
        else:
            reward = self.cells[(step - 1) * self.arms + arm]
            regret = self.cells[(step - 1) * self.arms + self.best_arm] - reward
        return reward, mean, regret, cast(self.is_best[arm], float64) != 0.0


def check_cells(name: str, rewards: object) -> None:
    """Refuse too many rewards, before any is copied."""
    cells = checks.whole(name, checks.count_numbers(rewards), 0, MOST_CELLS)
    checks.memory(16 * cells, "a copy of the rewards", "give fewer")


def averages_and_best(averages: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
    """Arms whose rewards (of about this size) differ only in order are equal, however their sums round."""
    is_best = averages.max() - averages <= ROUNDING * size
    return np.where(is_best, averages.max(), averages), is_best


def _averages(rewards: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(rewards.T).mean(axis=1)  # NumPy sums pairwise only along a contiguous axis


def _numbers_in(frame: pd.DataFrame) -> np.ndarray:
    for name, column in frame.items():
        if column.dtype.kind not in "fiubO":
            raise TypeError(f"column {name!r} holds {column.dtype}, not rewards")
        if column.hasnans:
            raise ValueError(f"column {name!r} has no reward in row {column.isna().argmax() + 1}")
        if column.dtype.kind == "O":
            checks.array(f"column {name!r}", column.tolist())
    return frame.to_numpy(np.float64)
