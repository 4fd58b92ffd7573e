"""Rewards that were recorded beforehand."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numba import float64

from .. import checks
from ..lanes import Lanes, Prepared, cast
from ..lanes.binding import Setting
from .base import Environment, arm_names
from .means import Names

MOST_CELLS = 2**31 - 1  # lanes index with 32 bits


class Table(Environment, lanes=True):
    """Row t holds every arm's reward at step t. From a DataFrame, array or list; a flat list is one arm.

    Regret is counted against the column with the largest total over the horizon. With `resample`, each step
    draws a row with replacement, and regret is counted from the columns' averages.

    >>> Table({"red": [0, 1, 1, 0], "blue": [1, 0, 0, 0]}).means
    array([0.5 , 0.25])
    """

    rewards: np.ndarray
    resample: bool
    labels: Names

    cells = averages = best_arm = is_best = Prepared()

    def __init__(self, rewards: Any, resample: bool = False, labels: Any = None) -> None:
        check_cells("the number of cells", rewards)
        if isinstance(rewards, Mapping | pd.Series | pd.DataFrame):
            frame = pd.DataFrame(rewards)
            if labels is not None and tuple(labels) != tuple(frame.columns):
                raise ValueError("these columns have names already: rename them, in place of giving labels")
            labels, rewards = arm_names(frame.columns), _numbers_in(frame)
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

    @cached_property
    def binary(self) -> bool:  # type: ignore[override]
        return bool(((self.rewards == 0) | (self.rewards == 1)).all())

    def __repr__(self) -> str:
        if self.rewards.size > 1000:
            rewards = f"<{len(self.rewards):,} steps of the arms {checks.brief(list(self.labels), 120)}>"
        elif self.labels == tuple(range(self.arms)):
            rewards = repr(self.rewards.tolist())
        else:
            rewards = repr(dict(zip(self.labels, self.rewards.T.tolist(), strict=True)))
        return f"Table({rewards}{', resample=True' * self.resample})"

    def horizon_for(self, horizon: Any) -> Any:
        rows = len(self.rewards)
        if horizon is not None and not self.resample and checks.whole("horizon", horizon) > rows:
            raise ValueError(
                f"horizon {horizon:,} is past the table's {rows:,} rows: shorten it, or resample"
            )
        return rows if horizon is None else horizon

    def reward_outside(self, low: float, high: float) -> str | None:
        outside = (self.rewards < low) | (self.rewards > high)
        if not outside.any():
            return None
        row, arm = np.unravel_index(outside.argmax(), outside.shape)
        return f"the table holds {self.rewards[row, arm]:g} in row {row + 1}, column {self.labels[arm]!r}"

    def prepare(self, setting: Setting) -> dict[str, Any]:
        played = self.rewards if self.resample else self.rewards[: setting.horizon]
        averages = _averages(played)
        best = int(averages.argmax())
        averages, is_best = averages_and_best(averages, np.abs(played[:, best]).mean())
        return {"cells": played.ravel(), "averages": averages, "best_arm": best, "is_best": is_best}

    def outcome(self, arm: Lanes, step: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
        mean = cast(self.averages[arm], float64)
        if self.resample:
            reward = self.cells[self.random.integer(len(self.cells) // self.arms) * self.arms + arm]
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
    is_best = averages.max() - averages <= 1e-14 * size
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
