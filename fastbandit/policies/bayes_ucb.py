"""Upper quantiles of Beta posteriors."""

from .. import checks
from ..checks import Prior
from ..parts import PerArm, Setting, Supplied
from ..posteriors import beta_quantile
from .policy import Policy


class BayesUCB(Policy):
    """Pull the arm with the largest 1 − 1/t quantile of `Thompson`'s posterior.

    From Kaufmann, Cappé and Garivier (2012), with their c = 0.

    Args:
        prior: A pair (a, b), or one for each arm.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Bernoulli([0.3, 0.5, 0.6]), fb.BayesUCB(), horizon=150, seed=1)
    >>> round(result.summary().regret.item())
    7
    """

    prior: Prior = (1.0, 1.0)

    reward_range = (0.0, 1.0)
    _sequences = ("prior",)
    _is_long = True

    a = PerArm(float)
    b = PerArm(float)
    indices = PerArm(float)

    def _validate(self) -> Supplied:
        return {"prior": checks.pairs("prior", self.prior)}

    def _prepare(self, setting: Setting) -> Supplied:
        a, b = checks.for_each_arm("prior", self.prior, setting.names, dimensions=1).T
        return {"a": a, "b": b}

    def choose(self, step: int) -> int:
        for arm in range(self.arms):
            self.indices[arm] = beta_quantile(1 - 1 / step, self.a[arm], self.b[arm])
        return self.random.argmax(self.indices)

    def learn(self, arm: int, reward: float) -> None:
        success = self.random.bernoulli(reward)
        self.a[arm] += success
        self.b[arm] += 1 - success
