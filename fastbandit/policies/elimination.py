"""What the policies that drop arms in phases share."""

from math import inf

import numpy as np

from ..parts import PerArm, PerRun, PreparedArray, Setting, Supplied
from .policy import Policy


class Elimination(Policy):
    """Pull the survivors in turn. Once each has its phase's quota of outcomes, drop some."""

    quotas = PreparedArray(float)  # and then infinity
    phase = PerRun(int)
    lacking = PerRun(int)  # the survivors that are short of the quota
    survives = PerArm(bool, True)
    survivors = PerRun(int)
    turn = PerRun(int)
    following = PerArm(int)  # the survivor whose turn comes after each
    counts = PerArm(float)
    totals = PerArm(float)
    phase_counts = PerArm(float)
    phase_totals = PerArm(float)
    scores = PerArm(float)

    def _prepare(self, setting: Setting) -> Supplied:
        if setting.risk:
            raise ValueError(
                f"{type(self).__name__} divides a fixed budget: give identify a horizon, and no risk"
            )
        return {"quotas": np.append(self._quotas(setting.arms, setting.horizon), inf)}

    def _quotas(self, arms: int, horizon: int) -> list[int]:
        """The pulls that each survivor gets in each phase."""
        raise NotImplementedError

    def drop_arms(self) -> None:
        """At the end of a phase."""
        raise NotImplementedError

    def start(self) -> None:
        self.begin_phase()

    def begin_phase(self) -> None:
        self.survivors = 0
        for arm in range(self.arms - 1, -1, -1):
            self.following[arm] = self.turn if self.survivors else -1
            self.phase_counts[arm] = 0.0
            self.phase_totals[arm] = 0.0
            if self.survives[arm]:
                self.turn = arm
                self.survivors += 1
        for arm in range(self.arms):
            if self.following[arm] < 0:
                self.following[arm] = self.turn
        self.lacking = self.survivors if self.quotas[self.phase] else 0

    def choose(self, step: int) -> int:
        arm = self.turn
        self.turn = self.following[arm]
        return arm

    def learn(self, arm: int, reward: float) -> None:
        self.counts[arm] += 1.0
        self.totals[arm] += reward
        self.phase_totals[arm] += reward
        count = self.phase_counts[arm] + 1.0
        self.phase_counts[arm] = count
        if count == self.quotas[self.phase] and self.survives[arm]:
            self.lacking -= 1
        while self.lacking == 0:
            self.drop_arms()
            self.phase += 1
            self.begin_phase()

    def stops(self, step: int) -> bool:
        return self.survivors == 1

    def winner(self) -> int:
        """The survivor with the best mean. Once it has finished, there is only one."""
        for arm in range(self.arms):
            is_known = self.survives[arm] and self.counts[arm] > 0.0
            self.scores[arm] = self.totals[arm] / self.counts[arm] if is_known else -inf
        return self.random.argmax(self.scores)
