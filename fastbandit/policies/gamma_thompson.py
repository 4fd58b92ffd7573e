"""Thompson sampling for counts and durations."""

from math import exp, inf
from typing import Any

from .. import checks
from ..environments import Environment, Exponential, Poisson
from ..environments.scales import Scale
from ..lanes import Lanes, PerArm, Prepared, where
from ..lanes.binding import Setting
from ..random import GammaRatios
from ..random.gamma import CERTAIN
from .advice import gamma_thompson_for, gaussian_thompson_for
from .base import Policy

SHORTEST_DURATION = 0.01  # below it, the default prior outweighs a hundred rewards


class GammaThompson(Policy, lanes=True):
    """Pull the arm with the largest mean, given a draw of its rate from a Gamma(shape, rate) posterior.

    For Poisson rewards that is Gamma(a + total, b + n), and the mean is the rate. For Exponential ones it is
    Gamma(a + n, b + total), and the mean is 1/rate (Korda, Kaufmann and Munos 2013). `prior` is one pair
    (a, b), or one for each arm. On other environments, say which with `family="poisson"` or `"exponential"`.
    The default prior is refused where the means are far from 1.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Poisson([2, 5]), fb.GammaThompson(), horizon=1000, seed=1)
    >>> result.summary().optimal.item() > 0.9
    True
    """

    prior: Any = checks.DefaultPair((1.0, 1.0))
    family: str | None = None

    reward_range = (0.0, inf)

    posterior = counts = Prepared()
    shapes = rates = PerArm(float)

    def validate(self) -> dict[str, Any]:
        if self.family is not None:
            checks.choice("family", self.family, "poisson", "exponential")
        return {} if self.has_default_prior else {"prior": checks.pairs("prior", self.prior)}

    @property
    def has_default_prior(self) -> bool:
        return isinstance(self.prior, checks.Default)

    def check_prior(self, environment: Environment, scale: Scale) -> None:
        counts = self._takes_counts(environment)
        runner_up = max(scale.runner_up, checks.SMALLEST)
        too_large = scale.is_out_of_reach(exp(-runner_up) if counts else 1 - exp(-1 / runner_up))
        too_small = not counts and 0 < scale.best < SHORTEST_DURATION
        if too_large or too_small:
            raise ValueError(
                f"the default prior of {self!r} suits means near 1, but this environment has {scale}:"
                f" state one, such as {gamma_thompson_for(scale, counts, self.family)}"
            )

    def alternative_for(self, scale: Scale | None) -> str:
        return gaussian_thompson_for(scale)

    def check(self, environment: Environment) -> None:
        super().check(environment)
        self._takes_counts(environment)

    def _takes_counts(self, environment: Environment) -> bool:
        if self.family:
            return self.family == "poisson"
        if isinstance(environment, Poisson | Exponential):
            return isinstance(environment, Poisson)
        raise ValueError(
            f"GammaThompson cannot tell whether {checks.brief(environment)} gives counts or durations:"
            " pass family='poisson' or family='exponential', or use Thompson() or UCB()"
        )

    def prepare(self, setting: Setting) -> dict[str, Any]:
        shapes, rates = checks.for_each_arm("prior", self.prior, setting.names, dimensions=1).T
        state = {"shapes": shapes, "rates": rates, "posterior": GammaRatios(shapes.min() < 1)}
        return state | {"prior": None, "counts": self._takes_counts(setting.environment)}

    def start(self) -> None:
        for arm in range(self.arms):
            self.believe(arm, self.shapes[arm], self.rates[arm])

    def believe(self, arm: Lanes, shape: Lanes, rate: Lanes) -> None:
        above, below = where(self.counts, shape, CERTAIN), where(self.counts, CERTAIN, shape)
        self.posterior.set(arm, above, below, where(self.counts, CERTAIN / rate, rate / CERTAIN))

    def choose(self, step: int) -> Lanes:
        return self.random.argmax(self.posterior.draw())

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        self.shapes[arm] = shape = self.shapes[arm] + where(self.counts, reward, 1.0)
        self.rates[arm] = rate = self.rates[arm] + where(self.counts, 1.0, reward)
        self.believe(arm, shape, rate)
