"""Bernoulli divergences, split so that all arms share the logarithms of the rate that they are held to."""

from ..lanes import Lanes, log
from ..parts import Part, PerArm

TINY = 1e-300  # its logarithm is finite, so that 0·ln 0 is 0


class Divergences(Part, lanes=True):
    """n·KL(mean, q) = likelihood − successes·ln q − failures·ln(1 − q)."""

    successes = PerArm(float)
    failures = PerArm(float)
    likelihoods = PerArm(float)

    def add(self, arm: Lanes, reward: Lanes) -> tuple[Lanes, Lanes]:
        """The arm's new successes and failures."""
        successes = self.successes[arm] + reward
        failures = self.failures[arm] + (1.0 - reward)
        n = successes + failures
        log_mean = log(max(successes / n, TINY))
        log_rest = log(max(failures / n, TINY))
        self.successes[arm] = successes
        self.failures[arm] = failures
        self.likelihoods[arm] = successes * log_mean + failures * log_rest
        return successes, failures
