"""Upper confidence bounds from the Kullback–Leibler divergence."""

from ..lanes import Lanes, Scratch, log, where
from ..parts import PerRun, Prepared, Setting, Supplied
from .divergence import Divergences, search_bounds
from .policy import Policy
from .window import Memory, checked_window, memory_for


class KLUCB(Policy, lanes=True):
    """Pull unpulled arms first, then the one with the largest q such that n·KL(mean, q) ≤ ln t.

    KL is the Bernoulli divergence (Garivier and Cappé 2011, with their c = 0).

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
        _, self.level = search_bounds(self.counts, self.level, log(self.memory.span(step)), self.indices)
        return self.random.argmax(self.indices)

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
