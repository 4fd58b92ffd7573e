"""Ridge regressions that learn one outcome at a time: A = ridge·I + Σxxᵀ and θ = A⁻¹Σrx.

A⁻¹ is kept as U·D·Uᵀ, with U unit upper triangular and D diagonal, by Bierman's (1977) update. That takes
half the memory of Sherman and Morrison's, and stays positive however large or collinear the features are.
"""

from math import sqrt

from ..lanes import Rows
from ..parts import Array, CompiledIn, Part, PerArm, Prepared, Setting, Supplied
from ..random import Stream
from .algebra import multiply
from .selectors import Selector, selector_for

MOST_UNROLLED = 32  # features: past this, loops are long enough as they are


def unrolled(size: int, features: int | None = None) -> int:
    """The size, compiled in if there are few features. By default it is their number."""
    return CompiledIn(size) if (features or size) <= MOST_UNROLLED else size


class Regressions(Part):
    """The protocol. A context's *width* is √(xᵀA⁻¹x). Each method writes a number for each arm."""

    ridge: float

    random = Stream()
    scales = PerArm(float)

    def predict(self, context: Rows, predictions: Rows) -> None:
        """θ·x."""
        raise NotImplementedError

    def score(self, context: Rows, indices: Rows) -> None:
        """θ·x + scale·width. An index that is certainly not the largest may be any number under that one."""
        raise NotImplementedError

    def learn(self, arm: int, reward: float, context: Rows) -> None:
        raise NotImplementedError

    def bound(self, context: Rows, alpha: float, indices: Rows) -> None:
        """θ·x + α·width, as `score` gives it."""
        for arm in range(self.arms):
            self.scales[arm] = alpha
        self.score(context, indices)

    def draw(self, context: Rows, sd: float, indices: Rows) -> None:
        """θ̃·x with θ̃ ~ N(θ, sd²·A⁻¹), as `score` gives it. Along x, a model's draw is one normal number."""
        self.random._fill_with_normals(self.scales, sd)
        self.score(context, indices)


class SmallRegressions(Regressions):
    """One for each arm, with the runs in lanes. Every step goes through all of them."""

    features = Prepared(int)
    models = Prepared(int)
    upper_cells = Prepared(int)
    weights = Array(float, ("models", "features"))  # θ
    diagonal = Array(float, ("models", "features"))
    upper = Array(float, ("models", "upper_cells"))  # above its diagonal, column after column
    own = Prepared(Selector)
    column = Array(float, "features")  # the one of U that is being updated
    gain = Array(float, "features")  # A⁻¹x

    def _prepare(self, setting: Setting) -> Supplied:
        models = 1 if setting.shared else setting.arms
        return {
            "own": selector_for(models),
            "features": unrolled(setting.features),
            "models": models,
            "upper_cells": max(setting.features * (setting.features - 1) // 2, 1),
            "diagonal": 1 / self.ridge,
        }

    def predict(self, context: Rows, predictions: Rows) -> None:
        multiply(self.weights, context, predictions)

    def score(self, context: Rows, indices: Rows) -> None:
        self.predict(context, indices)
        for arm in range(self.arms):
            indices[arm] += self.scales[arm] * sqrt(self.form(arm, context))

    def form(self, model: int, x: Rows) -> float:
        """xᵀA⁻¹x."""
        total = 0.0
        cell = 0
        for column in range(self.features):
            entry = x[column]  # of Uᵀx
            for row in range(column):
                entry += self.upper[model, cell + row] * x[row]
            cell += column
            total += self.diagonal[model, column] * entry * entry
        return total

    def learn(self, arm: int, reward: float, context: Rows) -> None:
        self.update(arm, reward, context)

    def update(self, model: int, reward: float, x: Rows) -> None:
        error = reward
        spread = 1.0  # 1 + xᵀA⁻¹x, over the columns so far
        inverse = 1.0
        cell = 0
        for column in range(self.features):
            error -= self.own.get(self.weights, model, column) * x[column]
            entry = x[column]
            for row in range(column):
                self.column[row] = self.own.get(self.upper, model, cell + row)
                entry += self.column[row] * x[row]
            diagonal = self.own.get(self.diagonal, model, column)
            scaled = diagonal * entry
            pull = entry * inverse
            for row in range(column):
                self.own.set(self.upper, model, cell + row, self.column[row] - pull * self.gain[row])
                self.gain[row] += self.column[row] * scaled
            cell += column
            self.gain[column] = scaled
            earlier = spread
            spread += scaled * entry
            inverse = 1 / spread
            self.own.set(self.diagonal, model, column, diagonal * (earlier * inverse))
        for row in range(self.features):
            weight = self.own.get(self.weights, model, row) + error * inverse * self.gain[row]
            self.own.set(self.weights, model, row, weight)


class SharedRegression(SmallRegressions):
    """One for all the arms, whose contexts are the rows of a matrix."""

    drawn = Array(float, "features")

    def predict(self, context: Rows, predictions: Rows) -> None:
        multiply(context, self.weights[0], predictions)

    def score(self, context: Rows, indices: Rows) -> None:
        self.predict(context, indices)
        for arm in range(self.arms):
            indices[arm] += self.scales[arm] * sqrt(self.form(0, context[arm]))

    def draw(self, context: Rows, sd: float, indices: Rows) -> None:
        """One draw serves every arm: θ + U·√D·z."""
        self.random._fill_with_normals(self.drawn, sd)
        cell = 0
        for column in range(len(self.drawn)):
            deviation = sqrt(self.diagonal[0, column]) * self.drawn[column]
            for row in range(column):
                self.drawn[row] += self.upper[0, cell + row] * deviation
            cell += column
            self.drawn[column] = self.weights[0, column] + deviation
        multiply(context, self.drawn, indices)

    def learn(self, arm: int, reward: float, context: Rows) -> None:
        self.update(0, reward, context)
