"""Bernoulli divergences, split so that all arms share the logarithms of the rate that they are held to."""

from ..lanes import Lanes, log, where
from ..parts import Part, PerArm

TINY = 1e-300  # its logarithm is finite, so that 0·ln 0 is 0
RESIDUE = 1e-9  # fewer failures than this are what rounding leaves of those that were removed


class Divergences(Part, lanes=True):
    """n·KL(mean, q) = likelihood − successes·ln q − failures·ln(1 − q)."""

    successes = PerArm(float)
    failures = PerArm(float)
    likelihoods = PerArm(float)

    def add(self, arm: Lanes, reward: Lanes) -> tuple[Lanes, Lanes]:
        """The arm's new successes and failures."""
        return self.set(arm, self.successes[arm] + reward, self.failures[arm] + (1.0 - reward))

    def remove(self, arm: Lanes, reward: Lanes, count: Lanes) -> tuple[Lanes, Lanes]:
        """Take away no outcome, or one. Returns as `add` does."""
        successes = max(self.successes[arm] - reward, 0.0)
        failures = self.failures[arm] - (count - reward)
        any_left = successes + failures > 0.5
        return self.set(arm, where(any_left, successes, 0.0), where(failures > RESIDUE, failures, 0.0))

    def clear(self) -> None:
        for arm in range(self.arms):
            self.successes[arm] = 0.0
            self.failures[arm] = 0.0
            self.likelihoods[arm] = 0.0

    def set(self, arm: Lanes, successes: Lanes, failures: Lanes) -> tuple[Lanes, Lanes]:
        n = successes + failures
        log_mean = log(max(successes / n, TINY))
        log_rest = log(max(failures / n, TINY))
        self.successes[arm] = successes
        self.failures[arm] = failures
        self.likelihoods[arm] = successes * log_mean + failures * log_rest
        return successes, failures
