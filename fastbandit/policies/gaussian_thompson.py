"""Thompson sampling for normal rewards."""

from math import erfc, sqrt
from typing import Any

from numba import float64

from .. import checks
from ..environments import Environment
from ..environments.scales import Scale
from ..lanes import Lanes, PerArm, Prepared, Scratch, cast, exp, fma, where
from ..lanes.binding import Setting
from .advice import gaussian_thompson_for
from .base import Policy

MEAN_LIMITS = (-checks.LARGEST, checks.LARGEST)
SD_LIMITS = (1e-50, 1e50)

# The rewards that the defaults suit.
LOWEST_BEST = -10.0  # further down, the prior's pull on the estimates outweighs the gaps between arms
NARROWEST = 1 / 8  # the posterior then takes 64 times the pulls that it should to narrow
WIDEST = 8.0  # the posterior is then far too sure, and plays greedily


class GaussianThompson(Policy, lanes=True):
    """Pull the arm with the largest draw from the conjugate posterior of its mean (Agrawal and Goyal 2013).

    The prior is N(prior_mean, prior_sd²), and rewards are taken to have the standard deviation `noise_sd`.
    Unless `prior_mean` or `prior_sd` is stated, rewards that are plainly on another scale are refused.

    With `noise_sd=None` each arm's variance σ² is learned too, under the normal-inverse-gamma prior
    σ² ~ InverseGamma(1, prior_sd²) and mean ~ N(prior_mean, σ²). The draw is then Student's t with n + 2
    degrees of freedom (Murphy 2007).

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Gaussian.random(10), fb.GaussianThompson(), horizon=1000, runs=2000, seed=1)
    >>> round(result.summary().regret.item(), -1)
    70.0
    """

    prior_mean: float = checks.DefaultNumber(0.0)
    prior_sd: float = checks.DefaultNumber(1.0)
    noise_sd: float | None = checks.DefaultNumber(1.0)

    learns_variance = noise_variance = Prepared()
    draws = Scratch(float)
    means = scales = PerArm(float)
    weights = PerArm(float)  # the posterior's precision, in rewards' worth
    squares = PerArm(float)  # twice the inverse gamma's scale

    def validate(self) -> dict[str, Any]:
        limits = {"prior_mean": MEAN_LIMITS, "prior_sd": SD_LIMITS, "noise_sd": SD_LIMITS}
        if self.noise_sd is None:
            del limits["noise_sd"]
        return {
            name: checks.number(name, value, *limits[name])
            for name, value in self.parameters().items()
            if name in limits and not isinstance(value, checks.Default)
        }

    @property
    def has_default_prior(self) -> bool:
        return isinstance(self.prior_mean, checks.Default) and isinstance(self.prior_sd, checks.Default)

    def check_prior(self, environment: Environment, scale: Scale) -> None:
        chance_of_beating = erfc(scale.runner_up / sqrt(2)) / 2
        misfits = [scale.is_out_of_reach(chance_of_beating), scale.best < LOWEST_BEST]
        if self.noise_sd is None or isinstance(self.noise_sd, checks.Default):
            misfits.append(0 < scale.width < NARROWEST)
        if isinstance(self.noise_sd, checks.Default):
            misfits.append(scale.sd > WIDEST)
        if any(misfits):
            raise ValueError(
                f"the default prior of {self!r} suits means near 0 and an sd near 1, but this environment"
                f" has {scale}: state one, such as {gaussian_thompson_for(scale)}"
            )

    def prepare(self, setting: Setting) -> dict[str, Any]:
        noise_sd = self.prior_sd if self.noise_sd is None else self.noise_sd
        first = {"means": self.prior_mean, "scales": self.prior_sd, "squares": 2 * self.prior_sd**2}
        known = {"noise_sd": None, "noise_variance": noise_sd**2, "learns_variance": self.noise_sd is None}
        return first | known | {"weights": (noise_sd / self.prior_sd) ** 2}

    def choose(self, step: int) -> Lanes:
        for arm in range(self.arms):
            if self.learns_variance:
                self.draws[arm] = fma(
                    self.student(self.weights[arm] + 1.0), self.scales[arm], self.means[arm]
                )
            else:
                self.draws[arm] = self.random.normal(self.means[arm], self.scales[arm])
        return self.random.argmax(self.draws)

    def student(self, freedom: Lanes) -> Lanes:
        """Bailey's (1994) polar method: a normal pair's direction, with its radius stretched."""
        first, second = self.random.normal_pair32()
        x = cast(fma(first, first, second * second), float64) / freedom
        return first * sqrt(where(x < 1e-5, fma(x, 0.5, 1.0), (exp(x) - 1.0) / x))

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        mean, before = self.means[arm], self.weights[arm]
        self.weights[arm] = weight = before + 1.0
        self.means[arm] = mean + (reward - mean) / weight
        variance = cast(self.noise_variance, float64)
        if self.learns_variance:
            self.squares[arm] = squares = (
                self.squares[arm] + (reward - mean) * (reward - mean) * before / weight
            )
            variance = squares / (weight + 1.0)
        self.scales[arm] = sqrt(variance / weight)
