"""Explore, then commit."""

from numba import int32

from .. import checks
from ..lanes import Lanes, add_at, cast
from ..parts import PerArm, PerBlock, PerRun, Supplied
from .policy import Policy


class ExploreThenCommit(Policy, lanes=True):
    """Go round the arms `pulls` times, then keep to the best mean (Lattimore and Szepesvári 2020, ch. 6).

    Args:
        pulls: How often each arm is explored.

    >>> import fastbandit as fb
    >>> fb.simulate(fb.Bernoulli([0, 1]), fb.ExploreThenCommit(5), horizon=100).summary().regret.item()
    5.0
    """

    pulls: int

    totals = PerArm(float)
    choice = PerRun(int32)
    learned = PerBlock(int)
    committed = PerBlock(int)

    def _validate(self) -> Supplied:
        return {"pulls": checks.whole("pulls", self.pulls, 1, checks.MOST_STEPS)}

    def choose(self, step: int) -> Lanes:
        if self.learned < self.pulls * self.arms:
            self.choice = cast((step - 1) % self.arms, int32)
        elif not self.committed:
            rounds = self.learned // self.arms
            for arm in range(self.arms):
                has_one_more = arm < self.learned % self.arms  # as a batch may bring
                self.totals[arm] /= rounds + 1 if has_one_more else rounds
            self.choice = self.random.argmax(self.totals)
            self.committed = 1
        return self.choice

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        if not self.committed:
            add_at(self.totals, arm, reward)
            self.learned += 1
