"""Where the arms' means come from: given, drawn for each run, scheduled or drifting."""

from collections.abc import Hashable, Mapping
from math import fsum, inf
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .. import checks
from ..checks import Names
from ..lanes import Lanes, largest
from ..parts import (
    Numbers,
    Part,
    PerArm,
    PerBlock,
    PerRun,
    Prepared,
    PreparedArray,
    Recipe,
    Setting,
    Supplied,
    parameters_of,
)
from ..random import Stream, normals_for
from .counts import Counts
from .environment import arm_names

Limits = tuple[float, float]
GivenMeans = ArrayLike | Mapping[Any, float] | pd.Series


class Means(Part, lanes=True):
    """The protocol. `move` is called at the start of each step, and `mean` and `best` then hold for it."""

    names: Names

    best = PerRun(float)  # the largest mean

    def move(self, step: int) -> None:
        pass

    def mean(self, arm: Lanes) -> Lanes:
        raise NotImplementedError

    def steady_until(self, step: int) -> float:
        """The last step that has the same means as this one. Steps up to it need no `move`."""
        return inf

    def family_recipe(self) -> Recipe:
        """The call that builds a family on these means."""
        raise NotImplementedError


def _as_given(names: Names, values: np.ndarray) -> list[float] | dict[Hashable, float]:
    if names == tuple(range(len(names))):
        return values.tolist()
    return dict(zip(names, values.tolist(), strict=True))


class Fixed(Means, lanes=True):
    values: Numbers

    best = Prepared(float)

    @classmethod
    def of(cls, means: GivenMeans, limits: Limits, name: str = "means") -> "Fixed":
        checks.whole("the number of arms", checks.count_numbers(means), 1, checks.MOST_ARMS)
        names = None
        if isinstance(means, Mapping | pd.Series):
            names = arm_names(means.keys())
            means = [checks.number(f"{name}[{checks.brief(arm)}]", x, *limits) for arm, x in means.items()]
        values = np.atleast_1d(checks.array(name, means, *limits))
        if values.ndim > 1:
            raise ValueError(f"{name} must have one number for each arm, not the shape {values.shape}")
        return cls(names or tuple(range(len(values))), values)

    def family_recipe(self) -> Recipe:
        return Recipe({"means": _as_given(self.names, self.values)})

    def _prepare(self, setting: Setting) -> Supplied:
        return {"best": self.values.max()}

    def mean(self, arm: Lanes) -> Lanes:
        return self.values[arm]


class Drawn(Means, lanes=True):
    """Each run has an instance of its own."""

    values = PerArm(float)
    random = Stream("instance")

    def family_recipe(self) -> Recipe:
        others = {name: value for name, value in parameters_of(self).items() if name != "names"}
        return Recipe({"arms": len(self.names), **others}, "random")

    def start(self) -> None:
        for arm in range(self.arms):
            self.values[arm] = self.draw(arm)
        self.best = largest(self.values)

    def draw(self, arm: int) -> Lanes:
        raise NotImplementedError

    def mean(self, arm: Lanes) -> Lanes:
        return self.values[arm]


class DrawnFromBeta(Drawn, lanes=True):
    prior: tuple[float, float] = (1.0, 1.0)

    a = Prepared(float)
    b = Prepared(float)

    def _prepare(self, setting: Setting) -> Supplied:
        a, b = self.prior
        return {"a": a, "b": b}

    def draw(self, arm: int) -> Lanes:
        return self.random.beta(self.a, self.b)


class DrawnFromCounts(Drawn, lanes=True):
    successes: np.ndarray
    trials: np.ndarray

    a = PreparedArray(float)
    b = PreparedArray(float)

    def family_recipe(self) -> Recipe:
        counts = {"successes": _as_given(self.names, self.successes), "trials": self.trials.tolist()}
        return Recipe(dict(counts), "uncertain")

    def _prepare(self, setting: Setting) -> Supplied:
        a, b = Counts(self.names, self.successes, self.trials).shapes()
        return {"a": a, "b": b}

    def draw(self, arm: int) -> Lanes:
        return self.random.beta(self.a[arm], self.b[arm])


class DrawnFromNormal(Drawn, lanes=True):
    center: float = 0.0
    spread: float = 1.0

    def draw(self, arm: int) -> Lanes:
        return self.random.normal(self.center, self.spread)


class Scheduled(Means, lanes=True):
    """A stage lasts from one of the steps until the next."""

    steps: np.ndarray
    table: np.ndarray  # a row of means for each stage
    ramp: bool = False

    values = PreparedArray(float)  # the table, row after row
    changes = PreparedArray(float)  # from each of those values to the next stage's
    starts = PreparedArray(float)  # the steps, and then infinity
    moving = PreparedArray(int)  # whether the means change at every step of each stage
    stage = PerBlock(int)
    elapsed = PerBlock(float)  # the share of the stage that has passed, on a ramp
    best = PerBlock(float)

    @classmethod
    def of(cls, schedule: Mapping[int, GivenMeans], ramp: bool, limits: Limits) -> "Scheduled":
        if not isinstance(schedule, Mapping):
            raise TypeError(f"a schedule is a dict from step to means, not {checks.brief(schedule)}")
        given = {
            checks.whole("a step of the schedule", step, 1, checks.MOST_STEPS): means
            for step, means in schedule.items()
        }
        if 1 not in given:
            raise ValueError(f"a schedule must start at step 1, not {min(given, default='be empty')}")
        stages = {step: Fixed.of(given[step], limits, f"schedule[{step}]") for step in sorted(given)}
        names = stages[1].names
        rows = []
        for step, stage in stages.items():
            by_name = dict(zip(stage.names, stage.values, strict=True))
            if by_name.keys() != set(names):
                raise ValueError(
                    f"the schedule has the arms {checks.brief(list(names))} at step 1,"
                    f" but {checks.brief(list(stage.names))} at step {step}"
                )
            rows.append([by_name[name] for name in names])
        steps = checks.array("steps", list(stages))
        return cls(names, steps, checks.array("schedule", rows), checks.flag("ramp", ramp))

    def family_recipe(self) -> Recipe:
        rows = zip(self.steps, self.table, strict=True)
        stages = {int(step): _as_given(self.names, row) for step, row in rows}
        return Recipe({"schedule": stages, "ramp": self.ramp}, "schedule")

    def _changes(self) -> np.ndarray:
        """A row for each stage: how far its ramp takes the means."""
        return np.diff(self.table, axis=0, append=self.table[-1:]) * self.ramp

    def _lengths(self, steps: int) -> np.ndarray:
        """How many of the first `steps` each stage has."""
        return np.diff(np.minimum(self.steps, steps + 1), append=steps + 1)

    def moving_steps(self, steps: int) -> int:
        """How many of the first `steps` lie on a ramp that is not flat."""
        return int(self._lengths(steps) @ self._changes().any(axis=1))

    def averages(self, steps: int) -> np.ndarray:
        """Each arm's mean over the first `steps`."""
        lengths = self._lengths(steps)
        halfway = (lengths - 1) / 2 / np.diff(self.steps, append=inf)
        sums = lengths[:, None] * (self.table + halfway[:, None] * self._changes())
        return np.array([fsum(column) / steps for column in sums.T])

    def _prepare(self, setting: Setting) -> Supplied:
        changes = self._changes()
        return {
            "values": self.table.ravel(),
            "changes": changes.ravel(),
            "starts": np.append(self.steps, inf),
            "moving": changes.any(axis=1).astype(int),
        }

    def steady_until(self, step: int) -> float:
        return float(step) if self.moving[self.stage] else self.starts[self.stage + 1] - 1.0

    def move(self, step: int) -> None:
        if step == self.starts[self.stage + 1]:
            self.stage += 1
        start = self.starts[self.stage]
        if self.ramp:
            self.elapsed = (step - start) / (self.starts[self.stage + 1] - start)
        if self.ramp or step == start:
            best = self.mean(0)
            for arm in range(1, self.arms):
                best = max(self.mean(arm), best)
            self.best = best

    def mean(self, arm: Lanes) -> Lanes:
        cell = self.stage * self.arms + arm
        return self.values[cell] + self.changes[cell] * self.elapsed


class Drifting(Means, lanes=True):
    """Other means, each plus a random walk."""

    inner: Means
    drift: float

    offsets = PerArm(float)
    random = Prepared(Stream)

    def _prepare(self, setting: Setting) -> Supplied:
        return {"random": normals_for(setting, "drift")}

    def move(self, step: int) -> None:
        self.inner.move(step)
        drift = self.drift if step > 1 else 0.0
        best = -inf
        for arm in range(self.arms):
            self.offsets[arm] = self.random.normal(self.offsets[arm], drift)
            best = max(self.mean(arm), best)
        self.best = best

    def steady_until(self, step: int) -> float:
        return step

    def mean(self, arm: Lanes) -> Lanes:
        return self.inner.mean(arm) + self.offsets[arm]
