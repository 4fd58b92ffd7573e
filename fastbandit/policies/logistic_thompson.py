"""Thompson sampling for clicks that depend on a context."""

from .. import checks
from ..lanes import Rows
from ..parts import PerArm, Prepared, Setting, Supplied
from ..posteriors import Logistics, SharedLogistic
from .contextual import ContextualPolicy
from .linear import RIDGE_LIMITS


class LogisticThompson(ContextualPolicy):
    """Pull the arm with the largest w·x, with each wᵢ ~ N(mᵢ, 1/qᵢ), from m = 0 and q = ridge.

    From Chapelle and Li (2011, algorithm 3), with outcomes learned singly. With y = ±1 for the reward,
    m ← argmin ½Σqᵢ(wᵢ − mᵢ)² + ln(1 + exp(−y·w·x)). Then qᵢ gains xᵢ²p(1 − p), where p is the chance
    of a 1 under the new m.

    Args:
        ridge: How strongly the weights are drawn towards 0.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Logistic.random(4, 5), fb.LogisticThompson(), horizon=300, seed=1)
    >>> round(result.summary().regret.item(), -1)
    30.0
    """

    ridge: float = 1.0

    reward_range = (0.0, 1.0)

    models = Prepared(Logistics)
    indices = PerArm(float)

    def _validate(self) -> Supplied:
        return {"ridge": checks.number("ridge", self.ridge, *RIDGE_LIMITS)}

    def _prepare(self, setting: Setting) -> Supplied:
        models = SharedLogistic if setting.shared else Logistics
        return super()._prepare(setting) | {"models": models(self.ridge)}

    def choose(self, step: int, context: Rows) -> int:  # type: ignore[override]
        self.models.draw(context, self.indices)
        return self.random.argmax(self.indices)

    def learn(self, arm: int, reward: float, context: Rows) -> None:  # type: ignore[override]
        if reward * (1 - reward) != 0:
            raise ValueError("LogisticThompson needs rewards of 0 or 1; LinearThompson takes any")
        self.models.learn(arm, reward, context)
