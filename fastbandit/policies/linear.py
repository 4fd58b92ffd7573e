"""Policies that fit rewards as a linear function of the context."""

from math import sqrt
from typing import TYPE_CHECKING

from .. import checks
from ..lanes import Rows
from ..parts import PerArm, Prepared, Setting, Supplied
from ..posteriors import LargeRegressions, Regressions, SharedRegression, SmallRegressions
from .contextual import ContextualPolicy

RIDGE_LIMITS = (1e-50, 1e50)
# Up to either of these, going through every arm's matrix is quicker than screening them.
MOST_SMALL_FEATURES = 7
MOST_SMALL_CELLS = 200  # in all the arms' regressions


class LinearPolicy(ContextualPolicy):
    """Keeps A = ridge·I + Σxxᵀ and θ = A⁻¹Σrx for each arm, or for all where the weights are shared."""

    if TYPE_CHECKING:  # a parameter of each subclass, which comes after its own

        @property
        def ridge(self) -> float: ...

    models = Prepared(Regressions)
    indices = PerArm(float)

    def _validate(self) -> Supplied:
        return {"ridge": checks.number("ridge", self.ridge, *RIDGE_LIMITS)}

    def _prepare(self, setting: Setting) -> Supplied:
        models: type[Regressions] = LargeRegressions
        if setting.shared:
            models = SharedRegression
        elif setting.features <= MOST_SMALL_FEATURES or self._busy_cells(setting) <= MOST_SMALL_CELLS:
            models = SmallRegressions
        return super()._prepare(setting) | {"models": models(self.ridge)}

    def _busy_cells(self, setting: Setting) -> int:
        models = 1 if setting.shared else setting.arms
        return models * setting.features * (setting.features + 3) // 2

    def learn(self, arm: int, reward: float, context: Rows) -> None:  # type: ignore[override]
        self.models.learn(arm, reward, context)


class LinUCB(LinearPolicy):
    """Pull the arm with the largest θ·x + α√(xᵀA⁻¹x) (Li, Chu, Langford and Schapire 2010).

    Args:
        alpha: The weight of the bonus, which belongs near the rewards' standard deviation.
        ridge: How strongly θ is drawn towards 0.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Linear.random(10, 10), fb.LinUCB(), horizon=1000, seed=1)
    >>> round(result.summary().regret.item(), -1)
    300.0
    """

    alpha: float = 1.0
    ridge: float = 1.0

    def _validate(self) -> Supplied:
        return super()._validate() | {"alpha": checks.number("alpha", self.alpha, 0)}

    def choose(self, step: int, context: Rows) -> int:  # type: ignore[override]
        self.models.bound(context, self.alpha, self.indices)
        return self.random.argmax(self.indices)


class LinearThompson(LinearPolicy):
    """Pull the arm with the largest θ̃·x, with θ̃ ~ N(θ, noise_sd²·A⁻¹) drawn afresh for each model.

    From Agrawal and Goyal (2013).

    Args:
        noise_sd: It belongs near the rewards' standard deviation.
        ridge: How strongly θ is drawn towards 0.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Linear.random(10, 10), fb.LinearThompson(), horizon=1000, seed=1)
    >>> round(result.summary().regret.item(), -1)
    450.0
    """

    noise_sd: float = 1.0
    ridge: float = 1.0

    def _validate(self) -> Supplied:
        return super()._validate() | {"noise_sd": checks.number("noise_sd", self.noise_sd, 0)}

    def choose(self, step: int, context: Rows) -> int:  # type: ignore[override]
        self.models.draw(context, self.noise_sd, self.indices)
        return self.random.argmax(self.indices)


class LinearGreedy(LinearPolicy):
    """With probability ε pull any of the arms, else the one with the largest θ·x.

    Args:
        epsilon: The share of steps that explore.
        ridge: How strongly θ is drawn towards 0.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Linear([[1], [-1]], sd=0), fb.LinearGreedy(), horizon=1000, seed=1)
    >>> round(result.summary().optimal.item(), 2)
    0.95
    """

    epsilon: float = 0.1
    ridge: float = 1.0

    _always_shown = ("epsilon",)

    def _validate(self) -> Supplied:
        return super()._validate() | {"epsilon": checks.number("epsilon", self.epsilon, 0, 1)}

    def choose(self, step: int, context: Rows) -> int:  # type: ignore[override]
        self.models.predict(context, self.indices)
        if self.random.uniform() < self.epsilon:
            return self.random.integer(self.arms)
        return self.random.argmax(self.indices)


class SquareCB(LinearPolicy):
    """Pull each arm but the greedy one with probability 1/(K + γ√t·gap), the gap being in θ·x.

    From Foster and Rakhlin (2020).

    Args:
        gamma: How quickly it turns greedy, for rewards of about 1.
        ridge: How strongly θ is drawn towards 0.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Linear([[1], [-1]]), fb.SquareCB(gamma=0), horizon=1000, seed=1)
    >>> round(result.summary().optimal.item(), 2)
    0.5
    """

    gamma: float = 10.0
    ridge: float = 1.0

    chances = PerArm(float)

    def _validate(self) -> Supplied:
        return super()._validate() | {"gamma": checks.number("gamma", self.gamma, 0)}

    def choose(self, step: int, context: Rows) -> int:  # type: ignore[override]
        self.models.predict(context, self.indices)
        greedy = self.random.argmax(self.indices)
        top = max(self.indices)
        rate = self.gamma * sqrt(step)
        for arm in range(self.arms):
            self.chances[arm] = 1 / (self.arms + rate * (top - self.indices[arm]))
        self.chances[greedy] += 1 - sum(self.chances)
        return self.random.weighted(self.chances)
