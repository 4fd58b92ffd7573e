"""Values that are given once for all arms, or once for each: labelled ones by name, and others in order."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .arrays import array
from .values import LARGEST, SMALLEST, brief, number

MOST_ARMS = 1_000_000
LARGEST_PRIOR = 1e15  # of a Beta or Gamma prior
PAIR_LABELS = (("a", "b"), ("alpha", "beta"), ("shape", "rate"))

Names = tuple[Hashable, ...]
Pair = tuple[float, float]
Labelled = Mapping | pd.Series | pd.DataFrame
OneOrEach = float | Sequence[float] | np.ndarray | Labelled  # one number, or one for each arm
Prior = Sequence[float] | Sequence[Sequence[float]] | np.ndarray | Labelled  # one pair, or one for each arm


class ByName(Mapping[Hashable, object]):
    """A value for each arm, by its name. It cannot change, and prints as a dict."""

    def __init__(self, values: Mapping[Hashable, object]) -> None:
        self._values = dict(values)

    def __getitem__(self, name: Hashable) -> object:
        return self._values[name]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


def one_or_each(
    name: str, values: Any, low: float = -LARGEST, high: float = LARGEST
) -> float | tuple[float, ...] | ByName:
    """One number, or one for each arm."""
    if isinstance(values, pd.DataFrame):
        if values.shape[1] != 1:
            raise ValueError(f"{name} must have a row for each arm and one column, not {values.shape[1]}")
        values = values.iloc[:, 0]
    if isinstance(values, Labelled):
        labelled = _labelled(name, values)
        return ByName({arm: number(f"{name}[{brief(arm)}]", x, low, high) for arm, x in labelled.items()})
    result = array(name, values, low, high, most=MOST_ARMS)
    if result.ndim > 1 or not result.size:
        raise ValueError(f"{name} must be one number, or one for each arm, not {brief(values)}")
    return tuple(result.tolist()) if result.ndim else float(result)


def pair(name: str, values: Any, low: float = SMALLEST, high: float = LARGEST_PRIOR) -> Pair:
    """The two parameters of a Beta or Gamma distribution."""
    if isinstance(values, pd.Series):
        values = values.reindex(_in_order(values.index)).tolist()
    result = array(name, values, low, high, most=MOST_ARMS)
    if result.shape != (2,):
        raise ValueError(f"{name} must be a pair (a, b), not {brief(values)}")
    return result[0].item(), result[1].item()


def pairs(
    name: str, values: Any, low: float = SMALLEST, high: float = LARGEST_PRIOR
) -> Pair | tuple[Pair, ...] | ByName:
    """One such pair, or one for each arm."""
    if isinstance(values, Labelled):
        labelled = _labelled(name, values)
        return ByName({arm: pair(f"{name}[{brief(arm)}]", x, low, high) for arm, x in labelled.items()})
    result = array(name, values, low, high, most=2 * MOST_ARMS)
    if result.ndim not in (1, 2) or result.shape[-1] != 2 or not result.size:
        raise ValueError(f"{name} must be a pair (a, b), or one pair for each arm, not {brief(values)}")
    return tuple(map(tuple, result.tolist())) if result.ndim == 2 else tuple(result.tolist())


def for_each_arm(name: str, values: Any, arms: Names, dimensions: int = 0) -> np.ndarray:
    """A row for each of `arms`, in their order. One arm's value has `dimensions`: 0, or 1 for a pair."""
    if isinstance(values, Labelled):
        values = _matched(name, _labelled(name, values), arms)
    result = np.asarray(values, np.float64)
    if result.ndim > dimensions and len(result) != len(arms):
        raise ValueError(f"{name} is given for {len(result)} arms, but there are {len(arms)}")
    return np.broadcast_to(result, (len(arms), *result.shape[result.ndim - dimensions :]))


def _in_order(labels: pd.Index) -> list[Hashable]:
    """A pair's labels, with a before b if they say which is which."""
    return next((list(known) for known in PAIR_LABELS if set(labels) == set(known)), list(labels))


def _labelled(name: str, values: Any) -> Mapping[Hashable, object]:
    if not 1 <= len(values) <= MOST_ARMS:
        raise ValueError(f"{name} must name from 1 to {MOST_ARMS:,} arms, not {len(values):,}")
    if isinstance(values, Mapping):
        return values
    if values.index.has_duplicates:
        raise ValueError(f"{name} names the arm {brief(values.index[values.index.duplicated()][0])} twice")
    if isinstance(values, pd.DataFrame):
        values = values[_in_order(values.columns)]
    return dict(zip(values.index, values.to_numpy().tolist(), strict=True))


def _matched(name: str, values: Mapping[Hashable, object], arms: Names) -> list[object]:
    if values.keys() == set(arms):
        return [values[arm] for arm in arms]
    # Keys from a study file or a command line are always text, even where the arms are numbered.
    as_text = list(map(str, arms))
    if len(values) == len(arms) and values.keys() == set(as_text):
        return [values[arm] for arm in as_text]
    raise ValueError(
        f"{name} is given for the arms {brief(list(values))}, but they are {brief(list(arms))}:"
        " use their names, or a list in their order"
    )
