"""Ridge regressions that learn one outcome at a time: A = ridge·I + Σxxᵀ and θ = A⁻¹Σrx.

A⁻¹ is kept as U·D·Uᵀ, with U unit upper triangular and D diagonal, by Bierman's (1977) update. That takes
half the memory of Sherman and Morrison's, and stays positive however large or collinear the features are.
"""

from math import sqrt

from ..lanes import Rows
from ..parts import Array, Part, PerArm, Prepared, Setting, Supplied
from ..random import Stream
from .algebra import add_scaled, dot, multiply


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

    models = Prepared(int)
    upper_cells = Prepared(int)
    weights = Array(float, ("models", "features"))  # θ
    diagonal = Array(float, ("models", "features"))
    upper = Array(float, ("models", "upper_cells"))  # above its diagonal, column after column
    projection = Array(float, "features")  # Uᵀx
    gain = Array(float, "features")  # A⁻¹x

    def _prepare(self, setting: Setting) -> Supplied:
        return {
            "models": 1 if setting.shared else setting.arms,
            "upper_cells": max(setting.features * (setting.features - 1) // 2, 1),
            "diagonal": 1 / self.ridge,
        }

    def predict(self, context: Rows, predictions: Rows) -> None:
        multiply(self.weights, context, predictions)

    def score(self, context: Rows, indices: Rows) -> None:
        self.predict(context, indices)
        for arm in range(self.arms):
            indices[arm] += self.scales[arm] * sqrt(self.project(arm, context))

    def learn(self, arm: int, reward: float, context: Rows) -> None:
        for model in range(self.models):
            self.update(model, reward, context, 1.0 if model == arm else 0.0)

    def project(self, model: int, x: Rows) -> float:
        """Find Uᵀx, and return xᵀA⁻¹x."""
        form = 0.0
        cell = 0
        for column in range(len(x)):
            entry = x[column]
            for row in range(column):
                entry += self.upper[model, cell + row] * x[row]
            cell += column
            self.projection[column] = entry
            form += self.diagonal[model, column] * entry * entry
        return form

    def update(self, model: int, reward: float, x: Rows, count: float) -> None:
        """Learn the outcome if `count` is 1. If it is 0, nothing changes."""
        error = reward - dot(self.weights[model], x)
        self.project(model, x)
        spread = 1.0  # 1 + xᵀA⁻¹x, over the columns so far
        inverse = 1.0
        cell = 0
        for column in range(len(x)):
            entry = count * self.projection[column]
            scaled = self.diagonal[model, column] * entry
            pull = entry * inverse
            for row in range(column):
                old = self.upper[model, cell + row]
                self.upper[model, cell + row] = old - pull * self.gain[row]
                self.gain[row] += old * scaled
            cell += column
            self.gain[column] = scaled
            earlier = spread
            spread += scaled * entry
            inverse = 1 / spread
            self.diagonal[model, column] *= earlier * inverse
        add_scaled(self.weights[model], self.gain, error * inverse)


class SharedRegression(SmallRegressions):
    """One for all the arms, whose contexts are the rows of a matrix."""

    drawn = Array(float, "features")

    def predict(self, context: Rows, predictions: Rows) -> None:
        multiply(context, self.weights[0], predictions)

    def score(self, context: Rows, indices: Rows) -> None:
        self.predict(context, indices)
        for arm in range(self.arms):
            indices[arm] += self.scales[arm] * sqrt(self.project(0, context[arm]))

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
        self.update(0, reward, context, 1.0)
