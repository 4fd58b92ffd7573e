"""A bandit whose runs leap where they can, each by its own clock, and share the lanes where they cannot.

Leaping skips, exactly in distribution, the steps that the leading arm is sure to win. docs/leaping.md gives
the method, and the argument that it is exact.
"""

from numba import int32

from ....environments import Bernoulli
from ....lanes import Lanes, add_at, any_lane, cast, least_of_lanes, where
from ....parts import PerArm, PerRun, Prepared, Setting, Supplied
from ....policies import Thompson
from ....posteriors import Betas
from ....random import Stream
from ..process import Bandit
from .leaper import EVENTS, Leaper

LEAPING_STEP_WORK = 20  # more than a plain step's, so that chunks are small enough to share among threads


class Leaping(Bandit, lanes=True):
    environment: Bernoulli
    policy: Thompson
    switch: int  # steps until then are those of a `Bandit`
    patience: float  # times the step: the rate of candidates beyond which plain steps are cheaper

    leaper = Prepared(Leaper)
    means = PerArm(float)
    best = PerRun(float)
    seeds = Stream()  # for the streams of each spell of plain steps
    luck = Stream()

    def _prepare(self, setting: Setting) -> Supplied:
        leaper = Leaper(self.switch, self.patience, setting.detailed)
        return super()._prepare(setting) | {"leaper": leaper}

    def work(self, arms: int, horizon: int) -> int:
        return (arms + LEAPING_STEP_WORK) * horizon

    def start(self) -> None:
        for arm in range(self.arms):
            self.means[arm] = self.environment.source.mean(arm)
        self.best = self.environment.source.best

    def advance(self, step: int, mark: int) -> tuple[int, int]:
        if step < self.switch:
            self.step(step + 1)
            return step + 1, 1
        betas = self.policy.posterior
        now, plain = self.leaper.leap(betas.a, betas.b, self.means, self.pulls, self.rewards, self.best, mark)
        regret, reward, optimal, arm, last_reward = self.leaper.report()
        self.count(regret, reward, optimal)
        self.arm = where(arm < 0, self.arm, cast(arm, int32))
        self.reward = where(arm < 0, self.reward, last_reward)
        cost = self.step_plainly(betas, plain) if any_lane(plain > 0.0) else 0
        return int(least_of_lanes(now)), cost + EVENTS

    def step_plainly(self, betas: Betas, steps: Lanes) -> int:
        """Each run takes its own number of steps. Streams start afresh, so idle draws leave no mark."""
        position = self.seeds.position()
        taken = 0
        betas.restart_from(self.seeds)
        self.luck.restart_from(self.seeds)
        self.seeds.rewind(steps == 0.0, position)
        while any_lane(steps > taken):
            busy = steps > taken
            arm = betas.winner(self.switch, self.luck)
            pulled = where(busy, 1.0, 0.0)
            mean = self.means[arm]
            reward = self.luck.bernoulli(mean) * pulled
            betas.add(arm, reward, pulled)
            self.count((self.best - mean) * pulled, reward, where(mean == self.best, pulled, 0.0))
            add_at(self.pulls, arm, busy)
            if self.detailed:
                self.arm = where(busy, arm, self.arm)
                self.reward = where(busy, reward, self.reward)
                add_at(self.rewards, arm, reward)
            taken += 1
        return taken
