"""KL-UCB that starts afresh when the means change."""

from math import log, sqrt

from ..parts import PerRun
from .changes import ChangeDetector
from .klucb import KLUCB
from .policy import Policy


class GLRKLUCB(Policy):
    """Play `KLUCB` in episodes, and begin a new one whenever the pulled arm's mean is seen to have changed.

    After Besson, Kaufmann, Maillard and Seznec (2022). With T the horizon, episode e also goes round the arms
    once in every max(K + 1, ⌊√(KT/(e ln T))⌋) steps. At every tenth of an arm's n rewards, they are split
    after each fifth, and a log-likelihood ratio over ln(n^1.5·√T) is a change.

    >>> import fastbandit as fb
    >>> swap = fb.Bernoulli.schedule({1: [0.9, 0.1, 0.1], 301: [0.05, 0.1, 0.3]})
    >>> round(fb.simulate(swap, fb.GLRKLUCB(), horizon=450, seed=1).summary().regret.item())
    49
    """

    reward_range = (0.0, 1.0)

    index = KLUCB()
    detector = ChangeDetector()
    episode = PerRun(int)
    steps = PerRun(int)  # of this episode
    period = PerRun(int)

    def start(self) -> None:
        self.episode += 1
        self.steps = 0
        period = sqrt(self.arms * float(self.horizon) / (self.episode * log(max(self.horizon, 2))))
        self.period = max(int(period), self.arms + 1)

    def choose(self, step: int) -> int:
        in_turn = self.steps % self.period
        self.steps += 1
        by_index = self.index.choose(self.steps)
        return in_turn if in_turn < self.arms else by_index

    def learn(self, arm: int, reward: float) -> None:
        self.index.learn(arm, reward)
        if self.detector.detects(arm, reward):
            self.index.counts.clear()
            self.detector.start()
            self.start()
