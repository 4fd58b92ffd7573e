"""Ridge regressions that are too large to go through at every step.

Predictions are made on lanes. Each run keeps its own matrices together, and looks only at those of the arms
that could win: a width is at most |x|·√λ, where λ bounds the eigenvalues of A⁻¹. Since A⁻¹ only shrinks, an
old λ still holds. This changes no choice.
"""

from math import inf, sqrt

from ..lanes import Pointer, Rows, address_of, as_lanes, own_memory
from ..lanes.compiler.layout import LINE_WORDS
from ..parts import Apart, Array, CompiledIn, PerArm, PerRun, Prepared, Setting, Supplied
from . import tiles
from .algebra import multiply
from .ridge import Regressions, unrolled
from .tiles import TILE, tiles_at

SAFETY = 1 + 1e-9  # on a bound, for rounding
RENEWAL = 1.2  # a bound is renewed when an arm's pulls have grown by this factor

# A run's memory starts with these vectors, and then has each arm's D and U.
CONTEXT = 0
PROJECTION = 1  # Uᵀx for the arm that was last aimed at
SCALED = 2
SPARE = 3
VECTORS = 4


class Matrices(Apart):
    """Each arm's A⁻¹, in one run."""

    ridge: float

    _is_inlined = True

    features = Prepared(int)
    side = Prepared(int)  # the tiles in a vector
    model_cells = Prepared(int)  # in one D and U
    cells = Prepared(int)
    memory = Array(float, "cells", initial=None)
    sparse = Prepared(int)  # whether widths skip a context's zeros. The update cannot: Uᵀx is not sparse
    listed = Prepared(int)
    filled = Array(int, "listed", initial=None)
    pulls = PerArm(float)
    renewals = PerArm(float)  # the pulls at which each arm's bound is next due

    def _prepare(self, setting: Setting) -> Supplied:
        side = -(-setting.features // TILE)
        model_cells = TILE * side + TILE * TILE * side * (side + 1) // 2
        return {
            "model_cells": unrolled(model_cells, setting.features),
            "features": unrolled(setting.features),
            "sparse": CompiledIn(setting.sparse),
            "listed": side + 1,
            "side": unrolled(side, setting.features),
            "cells": VECTORS * TILE * side + setting.arms * model_cells + LINE_WORDS,
            "renewals": setting.features,  # with fewer pulls, some direction is still unexplored
        }

    def vector(self, number: int) -> Pointer:
        return address_of(own_memory(self, self.memory), number * TILE * self.side)

    def factors(self, arm: int) -> tuple[Rows, Rows]:
        """D and U."""
        diagonal = address_of(self.vector(VECTORS), arm * self.model_cells)
        return tiles_at(diagonal), tiles_at(address_of(diagonal, TILE * self.side))

    def start(self) -> None:
        for arm in range(self.arms):
            diagonal, upper = self.factors(arm)
            tiles.make_identity(diagonal, upper, self.side, 1 / self.ridge)

    def aim(self, arm: int, padded: Rows) -> float:
        """Take in a context, and get ready for this arm to learn from it. Returns xᵀA⁻¹x."""
        x = tiles_at(self.vector(CONTEXT))
        for tile in range(self.side):
            row = TILE * tile
            x[tile] = as_lanes((padded[row], padded[row + 1], padded[row + 2], padded[row + 3]))
        if self.sparse:
            tiles.list_filled(x, self.side, self.filled)
        return self.form(arm, PROJECTION)

    def form(self, arm: int, into: int = SPARE) -> float:
        """xᵀA⁻¹x, for the context that was last taken in."""
        diagonal, upper = self.factors(arm)
        x = tiles_at(self.vector(CONTEXT))
        return tiles.project(
            diagonal, upper, self.side, x, tiles_at(self.vector(into)), self.sparse, self.filled
        )

    def start_learning(self, arm: int) -> float:
        """For the arm that was aimed at. Returns 1 / (1 + xᵀA⁻¹x)."""
        diagonal, _ = self.factors(arm)
        projection = tiles_at(self.vector(PROJECTION))
        return tiles.update_diagonal(diagonal, self.side, projection, tiles_at(self.vector(SCALED)))

    def finish_learning(self, arm: int, step: float, weights: Rows, reaches: Rows) -> None:
        """Update the arm's U; move its `weights` by `step` times the gain; and when due renew its reach."""
        diagonal, upper = self.factors(arm)
        gain = self.vector(SPARE)
        tiles.update_upper(upper, self.side, self.vector(PROJECTION), self.vector(SCALED), tiles_at(gain))
        own = weights[arm]
        for feature in range(self.features):
            own[feature] += step * gain[feature]
        self.pulls[arm] += 1
        if self.pulls[arm] >= self.renewals[arm]:
            self.renewals[arm] *= RENEWAL
            spare = tiles_at(self.vector(SCALED))
            largest = tiles.eigenvalue_bound(diagonal, upper, self.side, self.features, tiles_at(gain), spare)
            reaches[arm] = min(reaches[arm], SAFETY * sqrt(largest))


class LargeRegressions(Regressions):
    """One for each arm."""

    padded_features = Prepared(int)
    matrices = Prepared(Matrices)
    weights = Array(float, ("arms", "features"))
    reaches = PerArm(float)  # √λ
    # What the last choice found, which `learn` uses if it is given the same context.
    seen = Array(float, "padded_features")
    predictions = PerArm(float)
    is_current = PerRun(bool)
    aimed_at = PerRun(int)

    def _prepare(self, setting: Setting) -> Supplied:
        return {
            "padded_features": setting.features + -setting.features % TILE,
            "matrices": Matrices(self.ridge),
            "reaches": SAFETY / sqrt(self.ridge),
        }

    def look(self, context: Rows) -> float:
        """Returns |x|²."""
        multiply(self.weights, context, self.predictions)
        squares = 0.0
        for feature in range(len(context)):
            self.seen[feature] = context[feature]
            squares += context[feature] * context[feature]
        self.is_current = True
        self.aimed_at = -1
        return squares

    def predict(self, context: Rows, predictions: Rows) -> None:
        self.look(context)
        for arm in range(self.arms):
            predictions[arm] = self.predictions[arm]

    def score(self, context: Rows, indices: Rows) -> None:
        length = sqrt(self.look(context))
        likeliest = 0
        top = -inf
        for arm in range(self.arms):
            bound = self.predictions[arm] + max(self.scales[arm], 0.0) * length * self.reaches[arm]
            indices[arm] = bound
            guess = 0.5 * (self.predictions[arm] + bound)
            likeliest = arm if guess > top else likeliest
            top = max(top, guess)
        self.aimed_at = likeliest
        width = sqrt(self.matrices.aim(likeliest, self.seen))
        top = self.predictions[likeliest] + self.scales[likeliest] * width
        indices[likeliest] = top
        for arm in range(self.arms):
            if (indices[arm] >= top) & (arm != likeliest):
                indices[arm] = self.predictions[arm] + self.scales[arm] * sqrt(self.matrices.form(arm))
                top = max(top, indices[arm])

    def learn(self, arm: int, reward: float, context: Rows) -> None:
        is_seen = self.is_current != 0
        for feature in range(len(context)):
            is_seen &= context[feature] == self.seen[feature]
        if not is_seen:
            self.look(context)
        if arm != self.aimed_at:
            self.matrices.aim(arm, self.seen)
        # In two passes over the runs, so that one run's divisions overlap the next one's.
        step = (reward - self.predictions[arm]) * self.matrices.start_learning(arm)
        self.matrices.finish_learning(arm, step, self.weights, self.reaches)
        self.is_current = False
