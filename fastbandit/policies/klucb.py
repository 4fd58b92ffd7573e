"""Upper confidence bounds from the Kullback–Leibler divergence."""

from math import inf

from ..lanes import Lanes, Scratch, any_lane, exp, fma, largest, log, where
from ..parts import PerRun, Prepared, Setting, Supplied
from .divergence import Divergences
from .policy import Policy
from .window import Memory, checked_window, memory_for

PERFECT = 1e300  # the index of an arm that has never failed; an unpulled arm's is infinite
MOST_ROUNDS = 100  # two or three are usual; past 1e10 pulls, rounding could keep the last digits moving
CONVERGED = 1e-6


class KLUCB(Policy, lanes=True):
    """Pull unpulled arms first, then the one with the largest q such that n·KL(mean, q) ≤ ln t.

    KL is the Bernoulli divergence (Garivier and Cappé 2011, with their c = 0).

    Only the largest q matters. In its log-odds y, each arm's n·KL − ln t is convex, so from any y above the
    arm's mean a Newton step lands at or above the arm's root. Stepping all arms from one y, and moving to the
    largest result, therefore descends to the largest root with one logarithm for each round.

    Args:
        window: Counts only this many of the latest outcomes, and t no further.

    >>> import fastbandit as fb
    >>> result = fb.simulate(fb.Bernoulli([0.9, 0.8]), fb.KLUCB(), horizon=1000, runs=4000, seed=1)
    >>> round(result.summary().regret.item())
    8
    """

    window: int | None = None

    reward_range = (0.0, 1.0)

    memory = Prepared(Memory)
    counts = Divergences()
    indices = Scratch(float)
    level = PerRun(float)  # where the search starts: the last root, and above every mean

    def _validate(self) -> Supplied:
        return {"window": checked_window(self.window)}

    def _prepare(self, setting: Setting) -> Supplied:
        return {"memory": memory_for(self.window, setting, needs_every_arm=True)}

    def choose(self, step: int) -> Lanes:
        budget = log(self.memory.span(step))
        level = self.level
        searching = self.random.everywhere()
        top = level
        for _ in range(MOST_ROUNDS):
            top = self.newton_step(level, budget)
            searching &= (top < PERFECT) & (abs(top - level) > CONVERGED * max(abs(level), 1.0))
            level = where(searching, top, level)
            if not any_lane(searching):
                break
        self.level = where(top < PERFECT, top, level)
        return self.random.argmax(self.indices)

    def newton_step(self, level: Lanes, budget: Lanes) -> Lanes:
        """Step every arm from the log-odds `level` towards its root. Returns the largest result."""
        odds_against = exp(-level)
        surprise = log(1.0 + odds_against)  # −ln q
        miss = odds_against / (1.0 + odds_against)  # 1 − q
        for arm in range(self.arms):
            failures = self.counts.failures[arm]
            n = self.counts.successes[arm] + failures
            excess = fma(n, surprise, fma(failures, level, self.counts.likelihoods[arm] - budget))
            root = level - excess / fma(n, -miss, failures)
            self.indices[arm] = where(failures > 0.0, root, where(n > 0.0, PERFECT, inf))
        return largest(self.indices)

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        successes, failures = self.counts.add(arm, reward)
        self._start_above(successes, failures)
        self.memory.remember(self, arm, reward)

    def _forget(self, arm: Lanes, reward: Lanes, count: Lanes) -> None:
        successes, failures = self.counts.remove(arm, reward, count)
        self._start_above(successes, failures)

    def _start_above(self, successes: Lanes, failures: Lanes) -> None:
        """The next search must start above an arm's new mean."""
        above_mean = (successes + 0.5 + 1e-9 * successes) / failures
        self.level = where(failures > 0.0, max(log(above_mean), self.level), self.level)
