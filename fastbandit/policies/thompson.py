"""Thompson sampling for rewards in [0, 1]."""

from typing import Any

from .. import checks
from ..environments.scales import Scale
from ..lanes import Lanes, Prepared
from ..lanes.binding import Setting
from ..random import Betas
from ..random.screening import ScreenedBetas, first_screened
from .advice import gaussian_thompson_for
from .base import Policy


class BetaPolicy(Policy, lanes=True):
    """Keeps Beta(a + successes, b + failures) for each arm. `prior` is a pair (a, b), or one for each."""

    prior: Any = (1.0, 1.0)

    reward_range = (0.0, 1.0)

    posterior = binary = Prepared()

    def validate(self) -> dict[str, Any]:
        return {"prior": checks.pairs("prior", self.prior)}

    def alternative_for(self, scale: Scale | None) -> str:
        return gaussian_thompson_for(scale)

    def prepare(self, setting: Setting) -> dict[str, Any]:
        prior = checks.for_each_arm("prior", self.prior, setting.names, dimensions=1)
        return {"prior": None, "posterior": Betas(prior), "binary": setting.environment.binary}

    def success(self, reward: Lanes) -> Lanes:
        """A reward inside (0, 1) counts as a success with that probability (Agrawal and Goyal 2012)."""
        return reward if self.binary else self.random.bernoulli(reward)


class Thompson(BetaPolicy, lanes=True):
    """Pull the arm with the largest draw from Beta(a + successes, b + failures) (Thompson 1933).

    Every step multiplies all arms' counts by `discount` before the new outcome is added (Raj and
    Kalyani 2017).

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Bernoulli([0.3, 0.5]), fb.Thompson(), horizon=60, runs=10_000, seed=1)
    >>> round(result.summary().regret.item())
    3
    """

    discount: float = 1.0

    blind_until = Prepared()  # while feedback is late and the arms share a prior, each is as likely to win

    def validate(self) -> dict[str, Any]:
        return super().validate() | {"discount": checks.number("discount", self.discount, 0, 1, above=True)}

    def prepare(self, setting: Setting) -> dict[str, Any]:
        prepared = super().prepare(setting)
        prior = prepared["posterior"].prior
        first = first_screened(getattr(setting.environment, "means", None), prior) + setting.lag
        if self.discount == 1 and first <= setting.horizon:
            prepared["posterior"] = ScreenedBetas(prior, int(first))
        return prepared | {"blind_until": setting.lag * bool((prior == prior[0]).all())}

    def choose(self, step: int) -> Lanes:
        if step <= self.blind_until:
            return self.random.integer(self.arms)
        return self.posterior.winner(step, self.random)

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        if self.discount < 1.0:
            self.posterior.discount(self.discount)
        self.posterior.add(arm, self.success(reward))
