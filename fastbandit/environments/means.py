"""Where the arms' means come from: given, drawn for each run, scheduled or drifting.

Each has `move(step)`, called once at the start of a step; then `mean(arm)` and `best` hold for that step.
"""

from collections.abc import Mapping
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from .. import checks
from ..lanes import Lanes, Part, PerArm, PerRun, Prepared
from ..lanes.binding import Setting
from ..lanes.parts import PerBlock
from ..random import Stream
from ..random.stream import largest
from .base import arm_names

Names = checks.Names


class Means(Part, lanes=True):
    names: Names

    def recipe(self) -> tuple[str, dict[str, Any]]:
        """How a family is built on these means."""
        raise NotImplementedError

    def move(self, step: int) -> None:
        pass


def _as_given(names: Names, values: np.ndarray) -> Any:
    unnamed = names == tuple(range(len(names)))
    return values.tolist() if unnamed else dict(zip(names, values.tolist(), strict=True))


class Fixed(Means, lanes=True):
    values: np.ndarray

    best = Prepared()

    @classmethod
    def of(cls, means: Any, limits: tuple[Any, ...], name: str = "means") -> "Fixed":
        names = None
        checks.whole("the number of arms", checks.count_numbers(means), 1, checks.MOST_ARMS)
        if isinstance(means, Mapping | pd.Series):
            names = arm_names(means.keys())
            means = [checks.number(f"{name}[{checks.brief(key)}]", x, *limits) for key, x in means.items()]
        values = np.atleast_1d(checks.array(name, means, *limits))
        if values.ndim > 1:
            raise ValueError(f"{name} must have one number for each arm, not the shape {values.shape}")
        return cls(names or tuple(range(len(values))), values)

    def recipe(self) -> tuple[str, dict[str, Any]]:
        return "", {"means": _as_given(self.names, self.values)}

    def prepare(self, setting: Setting) -> dict[str, Any]:
        return {"best": self.values.max()}

    def mean(self, arm: Lanes) -> Lanes:
        return self.values[arm]


class Drawn(Means, lanes=True):
    """Each run has an instance of its own."""

    values = PerArm(float)
    best = PerRun(float)
    random = Stream("instance")

    def recipe(self) -> tuple[str, dict[str, Any]]:
        _, *others = self.parameters().items()
        return ".random", {"arms": len(self.names), **dict(others)}

    def start(self) -> None:
        for arm in range(self.arms):
            self.values[arm] = self.draw()
        self.best = largest(self.values)

    def draw(self) -> Lanes:
        raise NotImplementedError

    def mean(self, arm: Lanes) -> Lanes:
        return self.values[arm]


class DrawnFromBeta(Drawn, lanes=True):
    prior: tuple[float, float] = (1.0, 1.0)

    def draw(self) -> Lanes:
        return self.random.beta(self.prior[0], self.prior[1])


class DrawnFromNormal(Drawn, lanes=True):
    center: float = 0.0
    spread: float = 1.0

    def draw(self) -> Lanes:
        return self.random.normal(self.center, self.spread)


class Scheduled(Means, lanes=True):
    steps: np.ndarray
    table: np.ndarray  # a row of means for each of the steps
    ramp: bool = False

    values = changes = starts = Prepared()
    stage = PerBlock(int)
    best = elapsed = PerBlock(float)

    @classmethod
    def of(cls, schedule: Any, ramp: Any, limits: tuple[Any, ...]) -> "Scheduled":
        if not isinstance(schedule, Mapping):
            raise TypeError(f"a schedule is a dict from step to means, not {checks.brief(schedule)}")
        given = {checks.whole("a step of the schedule", key, 1, 1e12): x for key, x in schedule.items()}
        if 1 not in given:
            raise ValueError(f"a schedule must start at step 1, not {min(given, default='be empty')}")
        stages = {step: Fixed.of(given[step], limits, f"schedule[{step}]") for step in sorted(given)}
        names, rows = stages[1].names, []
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

    def recipe(self) -> tuple[str, dict[str, Any]]:
        stages = {
            int(step): _as_given(self.names, row) for step, row in zip(self.steps, self.table, strict=True)
        }
        return ".schedule", {"schedule": stages, "ramp": self.ramp}

    def prepare(self, setting: Setting) -> dict[str, Any]:
        changes = np.diff(self.table, axis=0, append=self.table[-1:])
        return {
            "values": self.table.ravel(),
            "changes": changes.ravel(),
            "starts": np.append(self.steps, inf),
        }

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

    inner: Any
    drift: float

    offsets = PerArm(float)
    best = PerRun(float)
    random = Stream("drift")

    def move(self, step: int) -> None:
        self.inner.move(step)
        best, drift = -inf, self.drift if step > 1 else 0.0
        for arm in range(self.arms):
            self.offsets[arm] = self.random.normal(self.offsets[arm], drift)
            best = max(self.mean(arm), best)
        self.best = best

    def mean(self, arm: Lanes) -> Lanes:
        return self.inner.mean(arm) + self.offsets[arm]
