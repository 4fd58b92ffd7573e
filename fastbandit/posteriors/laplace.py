"""Logistic regressions with independent normal weights (Chapelle and Li 2011, algorithm 3)."""

from math import exp, sqrt

from ..lanes import Rows
from ..parts import Array, Part, PerArm, Prepared, Setting, Supplied
from ..random import Stream
from .algebra import multiply

MOST_ROUNDS = 400  # three or four are usual, and huge features take about ln Σx²/q
CONVERGED = 1e-9
LARGEST_MARGIN = 700.0  # whose exponential is finite


class Logistics(Part):
    """One for each arm."""

    ridge: float

    models = Prepared(int)
    random = Stream()
    means = Array(float, ("models", "features"))  # m
    variances = Array(float, ("models", "features"))  # 1/q
    spare = Array(float, "features")
    spreads = PerArm(float)
    normals = PerArm(float)

    def _prepare(self, setting: Setting) -> Supplied:
        return {"models": 1 if setting.shared else setting.arms, "variances": 1 / self.ridge}

    def draw(self, context: Rows, indices: Rows) -> None:
        """w·x for each arm. Along x, a model's draw is one normal number."""
        multiply(self.means, context, indices)
        for feature in range(len(context)):
            self.spare[feature] = context[feature] * context[feature]
        multiply(self.variances, self.spare, self.spreads)
        self.random._fill_with_normals(self.normals, 1.0)
        for arm in range(self.arms):
            indices[arm] += self.normals[arm] * sqrt(self.spreads[arm])

    def learn(self, arm: int, reward: float, context: Rows) -> None:
        """The minimum lies at m + s·y·x/q, where s is the chance that it gives to the other outcome."""
        model = min(arm, self.models - 1)
        sign = 2 * reward - 1
        margin = 0.0
        spread = 0.0
        for feature in range(len(context)):
            x = context[feature]
            self.spare[feature] = self.variances[model, feature]
            margin += sign * self.means[model, feature] * x
            spread += self.spare[feature] * x * x
        surprise = _surprise_after(margin, spread)
        for feature in range(len(context)):
            x = context[feature]
            variance = self.spare[feature]
            self.means[model, feature] += surprise * sign * x * variance
            self.variances[model, feature] = variance / (1 + variance * x * x * surprise * (1 - surprise))


class SharedLogistic(Logistics):
    """One for all the arms, whose contexts are the rows of a matrix."""

    def draw(self, context: Rows, indices: Rows) -> None:
        self.random._fill_with_normals(self.spare, 1.0)
        for feature in range(len(self.spare)):
            deviation = self.spare[feature] * sqrt(self.variances[0, feature])
            self.spare[feature] = self.means[0, feature] + deviation
        multiply(context, self.spare, indices)


def _surprise_after(margin: float, spread: float) -> float:
    """The s for which s = 1 / (1 + exp(margin + s·spread))."""
    new_margin = min(max(0.0, margin), margin + spread)  # from here, Newton's steps all go one way
    surprise = 0.0
    for _ in range(MOST_ROUNDS):
        surprise = 1 / (1 + exp(min(new_margin, LARGEST_MARGIN)))
        step = (new_margin - margin - spread * surprise) / (1 + spread * surprise * (1 - surprise))
        if abs(step) < CONVERGED:
            break
        new_margin -= step
    return surprise
