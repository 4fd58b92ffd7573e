"""The two models of a trial's outcomes: how they are drawn, and what is believed from them.

A group of outcomes is a count, a total and a total of squares, which add up across groups.
"""

from math import sqrt

from ... import checks
from ...checks import Prior
from ...lanes import Rows
from ...parts import Numbers, PerArm, PerRun, Prepared, PreparedArray, Setting, Supplied
from ...posteriors import INTERVAL_SDS, BetaQuadrature, NormalQuadrature, Quadrature, beta_covers
from ...random import CountSampler

LEAST_SCATTER = 1e-300  # since two outcomes can round to the same number

Group = tuple[float, float, float]


class Outcomes(CountSampler):
    """The protocol. `beliefs` are turned so that larger is better."""

    higher_is_better: bool

    beliefs = Prepared(Quadrature)

    def begin(self, means: Rows) -> None:
        """Before any draw, with the first subject's means."""

    def draw(self, arm: int, count: float, mean: float) -> tuple[float, float]:
        """The total and the total of squares, for `count` subjects at once."""
        raise NotImplementedError

    def draw_one(self, arm: int, mean: float) -> tuple[float, float]:
        raise NotImplementedError

    def reward(self, arm: int, group: Group) -> float:
        """The sum of the outcomes themselves."""
        raise NotImplementedError

    def has_belief(self, count: float) -> bool:
        """Whether that many outcomes give a posterior."""
        raise NotImplementedError

    def believe(self, arm: int, group: Group) -> None:
        """Place the arm's posterior among `beliefs`."""
        raise NotImplementedError

    def assess(self, arm: int, group: Group, truth: float) -> tuple[float, bool]:
        """The error of the posterior's mean, and whether its 95% interval holds the truth."""
        raise NotImplementedError


class BinaryOutcomes(Outcomes):
    """Each is 0 or 1, and an arm's posterior is a Beta."""

    prior: Prior

    prior_a = PreparedArray(float)
    prior_b = PreparedArray(float)

    def _prepare(self, setting: Setting) -> Supplied:
        prior_a, prior_b = checks.for_each_arm("prior", self.prior, setting.names, dimensions=1).T
        return {"beliefs": BetaQuadrature(), "prior_a": prior_a, "prior_b": prior_b}

    def draw(self, arm: int, count: float, mean: float) -> tuple[float, float]:
        successes = self.binomial(count, mean)
        return successes, successes

    def draw_one(self, arm: int, mean: float) -> tuple[float, float]:
        success = self.random.bernoulli(mean)
        return success, success

    def reward(self, arm: int, group: Group) -> float:
        return group[1]

    def has_belief(self, count: float) -> bool:
        return True

    def posterior(self, arm: int, group: Group) -> tuple[float, float]:
        count, successes, _ = group
        return self.prior_a[arm] + successes, self.prior_b[arm] + (count - successes)

    def believe(self, arm: int, group: Group) -> None:
        a, b = self.posterior(arm, group)
        self.beliefs.place(arm, a if self.higher_is_better else b, b if self.higher_is_better else a)

    def assess(self, arm: int, group: Group, truth: float) -> tuple[float, bool]:
        a, b = self.posterior(arm, group)
        return a / (a + b) - truth, beta_covers(a, b, truth)


class NormalOutcomes(Outcomes):
    """An arm's posterior is N(sample mean, s²/(n − 1)), as in the R package adaptr.

    So that a large mean costs no digits, totals are of distances from the arm's first mean, and beliefs are
    about distances from the first arm's.
    """

    sds: Numbers  # of each arm's outcomes

    origins = PerArm(float)
    centre = PerRun(float)

    def _prepare(self, setting: Setting) -> Supplied:
        return {"beliefs": NormalQuadrature()}

    def begin(self, means: Rows) -> None:
        self.centre = means[0]
        for arm in range(self.arms):
            self.origins[arm] = means[arm]

    def draw(self, arm: int, count: float, mean: float) -> tuple[float, float]:
        """A normal sample's mean and its scatter about that mean are independent: a normal, and a χ²."""
        if count == 0.0:
            return 0.0, 0.0
        sd = self.sds[arm]
        average = self.random.normal(mean - self.origins[arm], sd / sqrt(count))
        scatter = sd * sd * self.random.gamma(0.5 * (count - 1.0), 2.0) if count > 1.0 else 0.0
        return count * average, scatter + count * average * average

    def draw_one(self, arm: int, mean: float) -> tuple[float, float]:
        distance = self.random.normal(mean - self.origins[arm], self.sds[arm])
        return distance, distance * distance

    def reward(self, arm: int, group: Group) -> float:
        return group[0] * self.origins[arm] + group[1]

    def has_belief(self, count: float) -> bool:
        return count >= 2.0

    def posterior(self, group: Group) -> tuple[float, float]:
        """Its mean, from the arm's origin, and its sd."""
        count, total, squares = group
        scatter = max(squares - total * total / count, LEAST_SCATTER)
        return total / count, sqrt(scatter) / (count - 1.0)

    def believe(self, arm: int, group: Group) -> None:
        distance, sd = self.posterior(group)
        mean = (self.origins[arm] - self.centre) + distance
        self.beliefs.place(arm, mean if self.higher_is_better else -mean, sd)

    def assess(self, arm: int, group: Group, truth: float) -> tuple[float, bool]:
        distance, sd = self.posterior(group)
        error = distance - (truth - self.origins[arm])
        return error, abs(error) <= INTERVAL_SDS * sd
