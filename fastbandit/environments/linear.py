"""Environments whose means are a function of weights·context."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .. import checks
from ..checks import Names
from ..lanes import Lanes, exp, largest
from ..parts import Array, Recipe, Scratch
from ..posteriors import multiply
from ..random import Stream
from .contextual import ONE_FOR_EACH, BuiltInContexts, checked_features
from .sources import (
    Contexts,
    DrawnWeights,
    FixedContexts,
    GivenRows,
    GivenWeights,
    SampledContexts,
    Weights,
    in_order_of,
    rows_for_arms,
    table_of,
    with_names,
)

LONGEST_SHOWN = 1000  # numbers in one argument of a repr


class Scored(BuiltInContexts):
    """Each arm's *score* is its weights·context."""

    size: int  # the number of features
    coefficients: Weights

    scores = Scratch(float)
    luck = Stream()  # `random` is taken by the constructors of random instances

    def __init__(self, weights: GivenRows, contexts: ArrayLike | None = None) -> None:
        weights = with_names("weights", weights)
        labels, rows = rows_for_arms("weights", weights)
        source = Contexts()
        if contexts is not None:
            named = (
                pd.DataFrame(contexts) if isinstance(contexts, Mapping) else with_names("contexts", contexts)
            )
            table = table_of("contexts", in_order_of(weights, named, "contexts"), "context")
            _check_same_features(rows.shape[1], "contexts", table)
            source = SampledContexts(table)
        self._keep(labels, rows.shape[1], GivenWeights(rows), source)

    def _keep(self, labels: Names, features: int, coefficients: Weights, source: Contexts) -> None:
        size = checked_features(len(labels), features)
        vars(self).update(labels=labels, size=size, coefficients=coefficients, source=source)

    @classmethod
    def _drawn(cls, arms: int, features: int, **others: float) -> Self:
        environment = cls.__new__(cls)
        labels = tuple(range(checks.whole("arms", arms, 1, checks.MOST_ARMS)))
        environment._keep(labels, features, DrawnWeights(), Contexts())
        vars(environment).update(others)
        return environment

    @property
    def features(self) -> int:
        """The length of a context."""
        return self.size

    def _by_arm(self, rows: np.ndarray) -> object:
        is_unnamed = self.labels == tuple(range(self.arms))
        return rows if is_unnamed else dict(zip(self.labels, rows.tolist(), strict=True))

    def _given(self, weights: np.ndarray) -> dict[str, object]:
        is_sampled = isinstance(self.source, SampledContexts)
        return {"weights": self._by_arm(weights)} | ({"contexts": self.source.table} if is_sampled else {})  # type: ignore[attr-defined]

    def _recipe(self) -> Recipe:
        noise = {"sd": vars(self)["sd"]} if "sd" in vars(self) else {}
        if isinstance(self.coefficients, GivenWeights):
            return Recipe(self._given(self.coefficients.values) | noise)
        return Recipe({"arms": self.arms, "features": self.size, **noise}, "random")

    def __repr__(self) -> str:
        arguments, constructor = self._recipe()
        shown = [
            _shown(value) if name in ("weights", "actions", "arms", "features") else f"{name}={_shown(value)}"
            for name, value in arguments.items()
            if name != "sd" or value != 1
        ]
        return f"{type(self).__name__}{'.random' if constructor else ''}({', '.join(shown)})"

    def show(self, step: int) -> None:
        self.source.fill(self.context, step)
        multiply(self.coefficients.values, self.context, self.scores)  # type: ignore[attr-defined]


class Noisy(Scored, lanes=True):
    """An arm pays its score, with normal noise."""

    sd: float = 1.0

    @classmethod
    def random(cls, arms: int, features: int, sd: float = 1.0) -> Self:
        """Each run draws every weight from N(0, 1/features). Each step draws its vectors from N(0, I).

        Args:
            arms, features: How many there are.
            sd: The rewards' standard deviation.
        """
        return cls._drawn(arms, features, sd=checks.number("sd", sd, 0))

    def _outcome(self, arm: Lanes, step: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
        mean = self.scores[arm]
        best = largest(self.scores)
        return self.luck.normal(mean, self.sd), mean, best - mean, mean == best


class Linear(Noisy):
    """Arm k pays N(wₖ·x, sd²). There is no intercept, unless the contexts have a constant column.

    Args:
        weights: A row for each arm. The keys of a dict, or a DataFrame's index, name the arms.
        sd: The rewards' standard deviation.
        contexts: Rows, from which each step draws x with replacement. By default x is N(0, I).

    >>> Linear({"red": [1, 0], "blue": [0, 1]}).features
    2
    """

    def __init__(self, weights: GivenRows, sd: float = 1.0, contexts: ArrayLike | None = None) -> None:
        Scored.__init__(self, weights, contexts)
        vars(self)["sd"] = checks.number("sd", sd, 0)


class SharedLinear(Noisy):
    """Arm k pays N(w·aₖ, sd²). The policy sees every arm's vector aₖ, and learns one w from all of them.

    Args:
        weights: One vector.
        actions: A row for each arm. The keys of a dict, or a DataFrame's index, name the arms.
        sd: The rewards' standard deviation.

    >>> SharedLinear([1, 0], [[1, 0], [0, 1], [0.9, 0.1]]).arms
    3
    """

    context = Array(float, ONE_FOR_EACH)

    def __init__(self, weights: ArrayLike, actions: GivenRows, sd: float = 1.0) -> None:
        weights = pd.Series(weights) if isinstance(weights, Mapping) else weights
        actions = with_names("actions", actions)
        vector = checks.array("weights", weights)
        if vector.ndim != 1:
            raise ValueError(
                f"weights must be one vector, which the arms share, not the shape {vector.shape}"
            )
        labels, rows = rows_for_arms("actions", in_order_of(weights, actions, "actions"))  # type: ignore[arg-type]
        _check_same_features(len(vector), "actions", rows)
        self._keep(labels, len(vector), GivenWeights(vector[np.newaxis]), FixedContexts(rows))
        vars(self)["sd"] = checks.number("sd", sd, 0)

    def _given(self, weights: np.ndarray) -> dict[str, object]:
        assert isinstance(self.source, FixedContexts)
        return {"weights": weights[0], "actions": self._by_arm(self.source.table)}

    def show(self, step: int) -> None:
        self.source.fill(self.context, step)
        multiply(self.context, self.coefficients.values[0], self.scores)  # type: ignore[attr-defined]


class Logistic(Scored, lanes=True):
    """Arm k pays 1 with probability 1/(1 + exp(−wₖ·x)), and else 0. There is no intercept.

    Args:
        weights, contexts: As for `Linear`.

    >>> Logistic.random(4, features=5)
    Logistic.random(4, 5)
    """

    reward_range = (0.0, 1.0)

    if TYPE_CHECKING:  # a type checker would make one from the fields

        def __init__(self, weights: GivenRows, contexts: ArrayLike | None = None) -> None: ...

    @classmethod
    def random(cls, arms: int, features: int) -> Self:
        """Each run draws every weight from N(0, 1/features).

        Args:
            arms, features: How many there are.
        """
        return cls._drawn(arms, features)

    def _is_binary(self) -> bool:
        return True

    def _outcome(self, arm: Lanes, step: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
        score = self.scores[arm]
        top = largest(self.scores)
        mean = 1.0 / (1.0 + exp(-score))
        best = 1.0 / (1.0 + exp(-top))
        return self.luck.bernoulli(mean), mean, best - mean, score == top


def _check_same_features(features: int, name: str, table: np.ndarray) -> None:
    if table.shape[1] != features:
        raise ValueError(f"weights has {features:,} feature(s), but {name} has {table.shape[1]:,}")


def _shown(value: object) -> str:
    if checks.count_numbers(value) > LONGEST_SHOWN:
        return f"<{checks.count_numbers(value):,} numbers>"
    return repr(value.tolist() if isinstance(value, np.ndarray) else value)
