"""Policies that stand in for `Thompson`, and pull each arm with the same chances."""

from .... import checks
from ....checks import Prior
from ....lanes import Lanes, add_at
from ....parts import PerArm, PerBlock, Prepared, Setting, Supplied
from ....policies import Policy, Thompson
from ....posteriors import BetaQuadrature, ScreenedBetas


class QuickThompson(Thompson, lanes=True):
    screened_from: int | None = None  # the step from which draws that cannot win are left unfinished
    blind_until: int = 0  # while nothing is learned and the arms share a prior, each is as likely to win

    def _prepare(self, setting: Setting) -> Supplied:
        supplied = super()._prepare(setting)
        if self.screened_from is not None:
            prior = checks.for_each_arm("prior", self.prior, setting.names, dimensions=1)
            supplied["posterior"] = ScreenedBetas(prior, self.screened_from)
        return supplied

    def choose(self, step: int) -> Lanes:
        if step <= self.blind_until:
            return self.random.integer(self.arms)
        return self.posterior.winner(step, self.random)


class FrozenThompson(Policy, lanes=True):
    """While the posterior stands still, each step pulls an arm with its chance of being the best."""

    prior: Prior

    binary = Prepared(bool)
    a = PerArm(float)
    b = PerArm(float)
    chances = PerArm(float)
    chances_are_current = PerBlock(bool)
    quadrature = BetaQuadrature(has_gaps=False)

    def _prepare(self, setting: Setting) -> Supplied:
        a, b = checks.for_each_arm("prior", self.prior, setting.names, dimensions=1).T
        return {"a": a, "b": b, "binary": setting.binary}

    def choose(self, step: int) -> Lanes:
        if not self.chances_are_current:
            for arm in range(self.arms):
                self.quadrature.place(arm, self.a[arm], self.b[arm])
            self.quadrature.chances_of_largest(self.a, self.chances)  # among all, since no a is 0
            self.chances_are_current = True
        return self.random.weighted(self.chances, 1.0)

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        success = reward if self.binary else self.random.bernoulli(reward)
        add_at(self.a, arm, success)
        add_at(self.b, arm, 1.0 - success)
        self.chances_are_current = False
