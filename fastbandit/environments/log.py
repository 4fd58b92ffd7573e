"""Rewards that were logged one pull at a time."""

from collections.abc import Hashable, Mapping

import numpy as np
from numba import float64, int32
from numpy.typing import ArrayLike

from .. import checks
from ..checks import Names
from ..lanes import Lanes, Rows, cast, where
from ..parts import Prepared, PreparedArray, Recipe, Setting, Supplied
from .counts import Counts
from .environment import Environment, arm_names
from .table import averages_and_best, check_cells


class Log(Environment, lanes=True):
    """A pull draws one of that arm's logged rewards.

    Args:
        rewards: A dict from each arm's name to its rewards.
        weights: A dict like it of positive numbers, in proportion to which rewards are drawn. Without it,
            they are drawn evenly.

    >>> Log({"control": [0, 0, 1, 0], "treatment": [1, 0]}).means
    array([0.25, 0.5 ])
    """

    labels: Names
    cells: np.ndarray  # each arm's rewards, in order of size, so that all arms share their luck
    sizes: np.ndarray
    cell_weights: np.ndarray | None

    values = PreparedArray(float)  # the cells or, where there are weights, the distinct ones
    counts = PreparedArray(int)  # of each arm's values
    starts = PreparedArray(int)  # each arm's first value
    averages = PreparedArray(float)
    best = Prepared(float)
    thresholds = PreparedArray(
        float
    )  # where there are weights: the share of its arm's weight that precedes each value
    halvings = Prepared(int)  # that a search of them takes

    def __init__(
        self, rewards: Mapping[Hashable, ArrayLike], weights: Mapping[Hashable, ArrayLike] | None = None
    ) -> None:
        if not isinstance(rewards, Mapping):
            raise TypeError(
                f"a log is a dict from each arm's name to its rewards, not {checks.brief(rewards)}"
            )
        if weights is not None and (not isinstance(weights, Mapping) or weights.keys() != rewards.keys()):
            raise ValueError("weights must be a dict with the same arms as the rewards")
        check_cells("the number of rewards", rewards)
        labels = arm_names(rewards)
        columns = [_sorted_column(name, rewards[name], weights[name] if weights else None) for name in labels]
        cells = np.concatenate([values for values, _ in columns])
        sizes = np.array([len(values) for values, _ in columns])
        cells.flags.writeable = False
        sizes.flags.writeable = False
        cell_weights = None
        if weights is not None:
            cell_weights = np.concatenate([each for _, each in columns])
            cell_weights.flags.writeable = False
        vars(self).update(labels=labels, cells=cells, sizes=sizes, cell_weights=cell_weights)

    @property
    def arms(self) -> int:
        return len(self.labels)

    @property
    def names(self) -> Names:
        return self.labels

    @property
    def rewards(self) -> dict[Hashable, np.ndarray]:
        return self._by_arm(self.cells)

    @property
    def weights(self) -> dict[Hashable, np.ndarray] | None:
        return None if self.cell_weights is None else self._by_arm(self.cell_weights)

    def _by_arm(self, values: np.ndarray) -> dict[Hashable, np.ndarray]:
        return dict(zip(self.labels, np.split(values, self.sizes.cumsum()[:-1]), strict=True))

    def _averages_of(self, values: np.ndarray) -> np.ndarray:
        """For each arm, the weighted average of `values`, which has one for each cell."""
        weights = self.weights or {}
        return np.array(
            [np.average(own, weights=weights.get(arm)) for arm, own in self._by_arm(values).items()]
        )

    @property
    def means(self) -> np.ndarray:
        return self._averages_of(self.cells)

    def _is_binary(self) -> bool:
        return bool(((self.cells == 0) | (self.cells == 1)).all())

    def _counts(self) -> Counts | None:
        """Weighted pulls count as many even ones as would be as precise (Kish's effective sample size)."""
        if not self._is_binary():
            return None
        if self.weights is None:
            successes = np.array([own.sum() for own in self.rewards.values()])
            return Counts(self.names, successes, self.sizes.astype(float))
        trials = np.array([own.sum() ** 2 / (own @ own) for own in self.weights.values()])
        return Counts(self.names, np.minimum(self.means, 1) * trials, trials)

    def _given(self) -> dict[str, dict[Hashable, np.ndarray]]:
        weights = self.weights
        return {"rewards": self.rewards, "weights": weights} if weights else {"rewards": self.rewards}

    def _recipe(self) -> Recipe:
        return Recipe(dict(self._given()))

    def __repr__(self) -> str:
        if len(self.cells) > 1000:
            pulls = "weighted pulls" if self.weights else "pulls"
            return f"Log(<{len(self.cells):,} {pulls} of {self.arms:,} arms>)"
        given = ({arm: own.tolist() for arm, own in each.items()} for each in self._given().values())
        return f"Log({', '.join(map(repr, given))})"

    def _reward_outside(self, low: float, high: float) -> str | None:
        for name, column in self.rewards.items():
            if column[0] < low or column[-1] > high:
                return f"the log holds {column[0] if column[0] < low else column[-1]:g} for arm {name!r}"
        return None

    def _prepare(self, setting: Setting) -> Supplied:
        averages, _ = averages_and_best(self.means, np.abs(self.cells).mean())
        cells = self.cells
        sizes = self.sizes
        thresholds = np.zeros(1)
        if weights := self.weights:
            steps = [_distribution(rewards, weights[arm]) for arm, rewards in self.rewards.items()]
            cells = np.concatenate([values for values, _ in steps])
            sizes = np.array([len(values) for values, _ in steps])
            thresholds = np.concatenate([shares for _, shares in steps])
        return {
            "values": cells,
            "counts": sizes,
            "starts": sizes.cumsum() - sizes,
            "averages": averages,
            "best": averages.max(),
            "thresholds": thresholds,
            "halvings": int(sizes.max()).bit_length() if weights else 0,
        }

    def _first_means(self, means: Rows) -> None:
        for arm in range(self.arms):
            means[arm] = self.averages[arm]

    def _outcome(self, arm: Lanes, step: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
        mean = cast(self.averages[arm], float64)
        if self.halvings:
            reward = self.values[self._weighted_place(arm)]
        else:
            reward = self.values[self.starts[arm] + self.random.integer(self.counts[arm])]
        return reward, mean, self.best - mean, mean == self.best

    def _weighted_place(self, arm: Lanes) -> Lanes:
        """The arm's last value whose threshold is under a uniform draw, by bisection."""
        uniform = self.random.unit()
        first = cast(self.starts[arm], int32)
        count = cast(self.counts[arm], int32)
        for _ in range(self.halvings):
            half = count >> 1
            first = where(self.thresholds[first + half] <= uniform, first + half, first)
            count -= half
        return first


def _sorted_column(
    name: Hashable, rewards: ArrayLike, weights: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray]:
    """One arm's rewards and their weights, if it has any."""
    rewards = checks.array(f"rewards[{checks.brief(name)}]", rewards)
    if rewards.ndim != 1 or not rewards.size:
        raise ValueError(f"arm {checks.brief(name)} needs a flat list of at least one reward")
    if weights is None:
        return np.sort(rewards), np.empty(0)
    weights = checks.array(f"weights[{checks.brief(name)}]", weights, 0, 1 / checks.SMALLEST, above=True)
    if weights.shape != rewards.shape:
        raise ValueError(f"arm {checks.brief(name)} has {len(rewards)} rewards, and {weights.size} weights")
    order = np.lexsort((weights, rewards))
    return rewards[order], weights[order]


def _distribution(rewards: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values among sorted rewards, and the share of the weight that precedes each."""
    firsts = np.flatnonzero(np.diff(rewards, prepend=-np.inf))
    masses = np.add.reduceat(weights, firsts).cumsum()
    return rewards[firsts], np.append(0, masses[:-1]) / masses[-1]
