"""Environments whose rewards come from a family of distributions.

Each step takes the same draws from the stream whichever arm is pulled, so all policies meet the same luck.
"""

from math import inf
from typing import Any, ClassVar, Self

import numpy as np
from numba import float64

from .. import checks
from ..lanes import Lanes, Prepared, cast
from ..lanes.binding import Setting
from ..random import Stream
from ..random.poisson import LARGEST_MEAN, poisson
from .base import Environment
from .means import DrawnFromBeta, DrawnFromNormal, Drifting, Fixed, Means, Names, Scheduled


class Family(Environment, lanes=True):
    source: Any

    limits: ClassVar[tuple[Any, ...]] = ()  # on a mean, as `checks.number` takes them

    luck = Stream()  # `random` is taken by the constructors of random instances

    def __init__(self, means: Any) -> None:
        vars(self)["source"] = means if isinstance(means, Means) else Fixed.of(means, self.limits)

    @classmethod
    def random(cls, *arguments: Any, **named: Any) -> Self:
        raise TypeError(f"only Bernoulli and Gaussian have random instances, not {cls.__name__}")

    @classmethod
    def schedule(cls, schedule: Any, ramp: bool = False, **others: Any) -> Self:
        """Means that change at the steps in `{step: means, ...}`, or move linearly between them if `ramp`."""
        return cls(Scheduled.of(schedule, ramp, cls.limits), **others)

    @property
    def arms(self) -> int:
        return len(self.names)

    @property
    def names(self) -> Names:
        return self.source.names

    @property
    def means(self) -> np.ndarray:
        if not isinstance(self.source, Fixed):
            raise AttributeError(f"{checks.brief(self)} has no fixed means")
        return self.source.values

    def recipe(self) -> tuple[str, dict[str, Any]]:
        (method, arguments), (_, *others) = self.source.recipe(), self.parameters().items()
        return method, arguments | dict(others)

    def __repr__(self) -> str:
        method, arguments = self.source.recipe()
        first, *named = arguments
        shown = [text for text in self.source.shown_parameters() if text.partition("=")[0] in named]
        listed = ", ".join([repr(arguments[first]), *shown, *self.shown_parameters()[1:]])
        return f"{type(self).__name__}{method}({listed})"

    def outcome(self, arm: Lanes, step: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
        self.source.move(step)
        mean, best = cast(self.source.mean(arm), float64), self.source.best
        return self.draw(arm, mean), mean, best - mean, mean == best

    def draw(self, arm: Lanes, mean: Lanes) -> Lanes:
        raise NotImplementedError


def _unnamed(arms: Any) -> Names:
    return tuple(range(checks.whole("arms", arms, 1, checks.MOST_ARMS)))


class Bernoulli(Family, lanes=True):
    """Rewards of 1 or 0. `means` is a number, a sequence, or a dict or Series whose keys name the arms.

    >>> Bernoulli({"red": 0.04, "blue": 0.05}).names
    ('red', 'blue')
    """

    limits = reward_range = (0.0, 1.0)
    binary = True

    @classmethod
    def random(cls, arms: int, prior: tuple[float, float] = (1, 1)) -> Self:
        """Each run draws its own means from Beta(*prior)."""
        return cls(DrawnFromBeta(_unnamed(arms), checks.pair("prior", prior)))

    def draw(self, arm: Lanes, mean: Lanes) -> Lanes:
        return self.luck.bernoulli(mean)


class Gaussian(Family, lanes=True):
    """Normal rewards. `sd` is one number or one for each arm. After a step, each mean gains N(0, drift²).

    >>> Gaussian.random(10, center=4.0)
    Gaussian.random(10, center=4.0)
    """

    sd: Any = 1.0
    drift: float = 0.0

    sds = Prepared()

    def __init__(self, means: Any, sd: Any = 1.0, drift: float = 0.0) -> None:
        super().__init__(means)
        sd = checks.one_or_each("sd", sd, 0)
        if not isinstance(sd, float):
            sd = tuple(checks.for_each_arm("sd", sd, self.names).tolist())
        vars(self).update(sd=sd, drift=checks.number("drift", drift, 0))

    @classmethod
    def random(
        cls, arms: int, center: float = 0.0, spread: float = 1.0, sd: Any = 1.0, drift: float = 0.0
    ) -> Self:
        """Each run draws its own means from N(center, spread²): Sutton and Barto's testbed."""
        center, spread = checks.number("center", center), checks.number("spread", spread, 0)
        return cls(DrawnFromNormal(_unnamed(arms), center, spread), sd, drift)

    def prepare(self, setting: Setting) -> dict[str, Any]:
        source = Drifting(self.names, self.source, self.drift) if self.drift else self.source
        return {"source": source, "sd": None, "sds": np.atleast_1d(self.sd)}

    def draw(self, arm: Lanes, mean: Lanes) -> Lanes:
        return self.luck.normal(mean, self.sds[0] if len(self.sds) == 1 else self.sds[arm])


class Poisson(Family, lanes=True):
    """Counts, with means up to 1e9."""

    limits = (0.0, LARGEST_MEAN)
    reward_range = (0.0, inf)

    spare = Stream()

    def draw(self, arm: Lanes, mean: Lanes) -> Lanes:
        self.spare.restart_from(self.luck)  # or earlier retries would change this step's luck
        return poisson(mean, self.luck, self.spare)


class Exponential(Family, lanes=True):
    """Durations."""

    limits = (checks.SMALLEST, checks.LARGEST)
    reward_range = (0.0, inf)

    def draw(self, arm: Lanes, mean: Lanes) -> Lanes:
        return self.luck.exponential(mean)
