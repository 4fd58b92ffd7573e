"""Successive rejects, for finding the best arm on a fixed budget."""

import math
from fractions import Fraction
from functools import cache
from itertools import pairwise

from .elimination import Elimination

DOUBT = 1e-13  # of a quotient: so near a whole number, rounding could change its ceiling


class SuccessiveRejects(Elimination):
    """In each of K − 1 phases, pull the survivors equally and drop the one with the worst mean.

    With L = ½ + 1/2 + 1/3 + ... + 1/K, phase k brings each to ⌈(horizon − K)/(L(K + 1 − k))⌉ pulls (Audibert,
    Bubeck and Munos 2010). The horizon must be over K.

    >>> import fastbandit as fb
    >>> arms = fb.Bernoulli([0.35, 0.42, 0.4, 0.5, 0.4])
    >>> fb.identify(arms, fb.SuccessiveRejects(), horizon=112).summary().sample_size.item()
    107.0
    """

    def _quotas(self, arms: int, horizon: int) -> list[int]:
        if horizon <= arms:
            raise ValueError(f"SuccessiveRejects needs a horizon over the {arms:,} arms, not {horizon:,}")
        scale = 0.5 + math.fsum(1 / i for i in range(2, arms + 1))
        pulls = [0]
        for survivors in range(arms, 1, -1):
            quotient = (horizon - arms) / (scale * survivors)
            is_in_doubt = abs(quotient - round(quotient)) <= DOUBT * quotient
            pulls.append(
                math.ceil((horizon - arms) / (_exact_scale(arms) * survivors) if is_in_doubt else quotient)
            )
        return [later - earlier for earlier, later in pairwise(pulls)]

    def drop_arms(self) -> None:
        for arm in range(self.arms):
            self.scores[arm] = -self.totals[arm] / self.counts[arm] if self.survives[arm] else -math.inf
        self.survives[self.random.argmax(self.scores)] = False


@cache
def _exact_scale(arms: int) -> Fraction:
    return Fraction(1, 2) + sum(Fraction(1, i) for i in range(2, arms + 1))
