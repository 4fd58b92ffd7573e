"""Thompson sampling for rewards in [0, 1]."""

from .. import checks
from ..checks import Prior
from ..lanes import Lanes
from ..parts import Prepared, Setting, Supplied
from ..posteriors import Betas
from .policy import Policy
from .window import Memory, checked_window, memory_for


class BetaPolicy(Policy, lanes=True):
    """Keeps Beta(a + successes, b + failures) for each arm."""

    prior: Prior = (1.0, 1.0)

    reward_range = (0.0, 1.0)
    _sequences = ("prior",)

    posterior = Prepared(Betas)
    binary = Prepared(bool)

    def _validate(self) -> Supplied:
        return {"prior": checks.pairs("prior", self.prior)}

    def _prepare(self, setting: Setting) -> Supplied:
        prior = checks.for_each_arm("prior", self.prior, setting.names, dimensions=1)
        return {"posterior": Betas(prior), "binary": setting.binary}

    def success(self, reward: Lanes) -> Lanes:
        """A reward inside (0, 1) counts as a success with that probability (Agrawal and Goyal 2012)."""
        return reward if self.binary else self.random.bernoulli(reward)


class Thompson(BetaPolicy, lanes=True):
    """Pull the arm with the largest draw from Beta(a + successes, b + failures) (Thompson 1933).

    Args:
        prior: A pair (a, b), or one for each arm.
        discount: Every step multiplies all arms' counts by it, before the new outcome is added (Raj and
            Kalyani 2017).
        window: Counts only this many of the latest outcomes (Trovò, Paladino, Restelli and Gatti 2020).

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Bernoulli([0.3, 0.5]), fb.Thompson(), horizon=60, runs=10_000, seed=1)
    >>> round(result.summary().regret.item())
    3
    """

    discount: float = 1.0
    window: int | None = None

    memory = Prepared(Memory)

    def _validate(self) -> Supplied:
        discount = checks.number("discount", self.discount, 0, 1, above=True)
        window = checked_window(self.window, instead_of="discount" if discount < 1 else "")
        return super()._validate() | {"discount": discount, "window": window}

    def _prepare(self, setting: Setting) -> Supplied:
        return super()._prepare(setting) | {"memory": memory_for(self.window, setting)}

    def choose(self, step: int) -> Lanes:
        return self.random.argmax(self.posterior.draw())

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        if self.discount < 1.0:
            self.posterior.discount(self.discount)
        success = self.success(reward)
        self.posterior.add(arm, success)
        self.memory.remember(self, arm, success)

    def _forget(self, arm: Lanes, success: Lanes, count: Lanes) -> None:
        self.posterior.remove(arm, success, count)
