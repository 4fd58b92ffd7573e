"""Rewards that were logged one pull at a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numba import float64

from .. import checks
from ..lanes import Lanes, Prepared, cast
from ..lanes.binding import Setting
from .base import Environment, arm_names
from .means import Names
from .table import averages_and_best, check_cells


class Log(Environment, lanes=True):
    """A pull draws one of that arm's logged rewards. `rewards` is a dict from each arm's name to them.

    >>> Log({"control": [0, 0, 1, 0], "treatment": [1, 0]}).means
    array([0.25, 0.5 ])
    """

    labels: Names
    cells: np.ndarray  # each arm's rewards, in order of size, so that all arms share their luck
    sizes: np.ndarray

    starts = averages = best = Prepared()

    def __init__(self, rewards: Mapping[Any, Any]) -> None:
        if not isinstance(rewards, Mapping):
            raise TypeError(
                f"a log is a dict from each arm's name to its rewards, not {checks.brief(rewards)}"
            )
        check_cells("the number of rewards", rewards)
        labels, columns = arm_names(rewards), []
        for name, given in rewards.items():
            columns.append(checks.array(f"rewards[{checks.brief(name)}]", given))
            if columns[-1].ndim != 1 or not columns[-1].size:
                raise ValueError(f"arm {checks.brief(name)} needs a flat list of at least one reward")
        cells, sizes = np.concatenate(list(map(np.sort, columns))), np.array(list(map(len, columns)))
        cells.flags.writeable = sizes.flags.writeable = False
        vars(self).update(labels=labels, cells=cells, sizes=sizes)

    @property
    def arms(self) -> int:
        return len(self.labels)

    @property
    def names(self) -> Names:
        return self.labels

    @property
    def rewards(self) -> dict[Any, np.ndarray]:
        return dict(zip(self.labels, np.split(self.cells, self.sizes.cumsum()[:-1]), strict=True))

    @property
    def means(self) -> np.ndarray:
        return np.array([column.mean() for column in self.rewards.values()])

    @property
    def binary(self) -> bool:  # type: ignore[override]
        return bool(((self.cells == 0) | (self.cells == 1)).all())

    def recipe(self) -> tuple[str, dict[str, Any]]:
        return "", {"rewards": self.rewards}

    def __repr__(self) -> str:
        if len(self.cells) > 1000:
            return f"Log(<{len(self.cells):,} pulls of {self.arms:,} arms>)"
        return f"Log({ {name: column.tolist() for name, column in self.rewards.items()} })"

    def reward_outside(self, low: float, high: float) -> str | None:
        for name, column in self.rewards.items():
            if column[0] < low or column[-1] > high:
                return f"the log holds {column[0] if column[0] < low else column[-1]:g} for arm {name!r}"
        return None

    def prepare(self, setting: Setting) -> dict[str, Any]:
        averages, _ = averages_and_best(self.means, np.abs(self.cells).mean())
        return {
            "labels": None,
            "starts": self.sizes.cumsum() - self.sizes,
            "averages": averages,
            "best": averages.max(),
        }

    def outcome(self, arm: Lanes, step: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
        mean = cast(self.averages[arm], float64)
        return (
            self.cells[self.starts[arm] + self.random.integer(self.sizes[arm])],
            mean,
            self.best - mean,
            mean == self.best,
        )
