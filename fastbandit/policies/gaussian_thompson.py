"""Thompson sampling for normal rewards."""

from math import sqrt

from numba import float64

from .. import checks
from ..lanes import Lanes, Scratch, cast, fma
from ..parts import PerArm, Prepared, Setting, Supplied, parameters_of
from .policy import Policy

MEAN_LIMITS = (-checks.LARGEST, checks.LARGEST)
SD_LIMITS = (1e-50, 1e50)


class GaussianThompson(Policy, lanes=True):
    """Pull the arm with the largest draw from the conjugate posterior of its mean (Agrawal and Goyal 2013).

    The prior is N(prior_mean, prior_sd²). Unless one of those two is stated, rewards that are plainly on
    another scale are refused.

    Args:
        prior_mean: Where the means are expected to lie.
        prior_sd: How far from there they may be.
        noise_sd: The rewards' standard deviation. With None, each arm's variance σ² is learned too, under the
            prior σ² ~ InverseGamma(1, prior_sd²) and mean ~ N(prior_mean, σ²). The draw is then Student's t
            with n + 2 degrees of freedom (Murphy 2007).

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Gaussian.random(10), fb.GaussianThompson(), horizon=1000, runs=2000, seed=1)
    >>> round(result.summary().regret.item(), -1)
    70.0
    """

    prior_mean: float = checks.DefaultNumber(0.0)
    prior_sd: float = checks.DefaultNumber(1.0)
    noise_sd: float | None = checks.DefaultNumber(1.0)

    learns_variance = Prepared(bool)
    noise_variance = Prepared(float)
    draws = Scratch(float)
    means = PerArm(float)
    scales = PerArm(float)
    weights = PerArm(float)  # the posterior's precision, in rewards' worth
    squares = PerArm(float)  # twice the inverse gamma's scale

    def _validate(self) -> Supplied:
        limits = {"prior_mean": MEAN_LIMITS, "prior_sd": SD_LIMITS, "noise_sd": SD_LIMITS}
        if self.noise_sd is None:
            del limits["noise_sd"]
        return {
            name: checks.number(name, value, *limits[name])
            for name, value in parameters_of(self).items()
            if name in limits and not isinstance(value, checks.Default)
        }

    def _prepare(self, setting: Setting) -> Supplied:
        noise_sd = self.prior_sd if self.noise_sd is None else self.noise_sd
        return {
            "learns_variance": self.noise_sd is None,
            "noise_variance": noise_sd**2,
            "means": self.prior_mean,
            "scales": self.prior_sd,
            "weights": (noise_sd / self.prior_sd) ** 2,
            "squares": 2 * self.prior_sd**2,
        }

    def choose(self, step: int) -> Lanes:
        for arm in range(self.arms):
            if self.learns_variance:
                deviation = self.random.student(self.weights[arm] + 1.0)
                self.draws[arm] = fma(deviation, self.scales[arm], self.means[arm])
            else:
                self.draws[arm] = self.random.normal(self.means[arm], self.scales[arm])
        return self.random.argmax(self.draws)

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        mean = self.means[arm]
        old_weight = self.weights[arm]
        weight = old_weight + 1.0
        surprise = reward - mean
        self.weights[arm] = weight
        self.means[arm] = mean + surprise / weight
        variance = cast(self.noise_variance, float64)
        if self.learns_variance:
            squares = self.squares[arm] + surprise * surprise * old_weight / weight
            self.squares[arm] = squares
            variance = squares / (weight + 1.0)
        self.scales[arm] = sqrt(variance / weight)
