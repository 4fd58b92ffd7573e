"""Successes and trials behind an environment's rates, and what can be believed from them."""

from typing import Any, NamedTuple

import numpy as np

from .. import checks
from ..checks import Names
from ..posteriors import INTERVAL, pooled_shapes, prior_rate

MOST_TRIALS = 10**12


class Counts(NamedTuple):
    names: Names
    successes: np.ndarray
    trials: np.ndarray
    outcome: str | None = None  # what the user calls a success, such as "orders"

    def checked(self) -> "Counts":
        checks.number("the trials in all", self.trials.sum(), 0, MOST_TRIALS)
        for name, successes, trials in zip(self.names, self.successes, self.trials, strict=True):
            if successes > trials:
                raise ValueError(
                    f"arm {checks.brief(name)} has {successes:,g} successes in {trials:,g} trials"
                )
        if not self.trials.any():
            raise ValueError("no arm has any trials, so there is nothing to learn the rates from")
        return self

    def prior_rates(self) -> np.ndarray:
        totals = self.successes.sum(), self.trials.sum()
        return np.array(
            [_plain(prior_rate)(*own, *totals) for own in zip(self.successes, self.trials, strict=True)]
        )

    def shapes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each arm's belief is Beta(a, b)."""
        arms = zip(self.successes, self.trials, self.prior_rates(), strict=True)
        a, b = np.transpose([_plain(pooled_shapes)(*own) for own in arms])
        return a, b

    def beliefs(self) -> dict[str, np.ndarray]:
        """Columns for a table: the counts, and the belief's mean and 95% interval."""
        from scipy.special import betaincinv  # only here, since SciPy is slow to import

        a, b = self.shapes()
        is_whole = not (self.successes % 1).any() and not (self.trials % 1).any()
        return {
            "successes": self.successes.astype(np.int64 if is_whole else float),
            "trials": self.trials.astype(np.int64 if is_whole else float),
            "rate": a / (a + b),
            "low": betaincinv(a, b, INTERVAL[0]),
            "high": betaincinv(a, b, INTERVAL[1]),
        }

    def mostly_prior(self) -> np.ndarray:
        """Whether each arm has too few trials for one success to be expected."""
        return self.trials * self.prior_rates() < 1


def _plain(function: Any) -> Any:
    """A kernel's helper, as the Python function that it was written as."""
    return function.py_func
