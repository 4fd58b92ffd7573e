"""How strongly the rewards so far say that one arm beats another.

W(i, j) is the log-likelihood ratio of "i has the larger mean" against "the two are equal", and 0 unless i's
sample mean is the larger (Garivier and Kaufmann 2016). Rewards are normal with known sds, or lie in [0, 1].
"""

from math import inf, sqrt

import numpy as np

from ..lanes import Lanes, Scratch, any_lane, exp, inline, largest, log, refuse, where
from ..lanes.elementary import zeros_like
from ..parts import Part, PerArm, PerRun, Prepared, PreparedArray, Setting, Supplied
from .divergence import PERFECT, TINY, Point, log_likelihood, newton_step, search_bounds

NEEDS = "weighing one arm against another needs Gaussian arms with every sd above 0, or rewards in [0, 1]"

Arm = tuple[Lanes, ...]  # four numbers: its sample mean, its count, and two that a subclass needs

ROUNDING = 1e-6  # by which a bound on W must miss the threshold, for W itself to be skipped
NEAR = 1e-3  # of p(1 − p): so close to p, KL(p, q) is taken from its series, since its logarithms cancel
HEADROOM = 1e-3  # of the way to 1, by which a search starts above the means


@inline
def threshold(step: int, risk: float) -> Lanes:
    """Garivier and Kaufmann's heuristic."""
    return log((log(step) + 1.0) / risk)


@inline
def _either(mask: Lanes, this: Arm, that: Arm) -> Arm:
    return (
        where(mask, this[0], that[0]),
        where(mask, this[1], that[1]),
        where(mask, this[2], that[2]),
        where(mask, this[3], that[3]),
    )


class Evidence(Part, lanes=True):
    """Each arm's sample."""

    only_stops: bool = False  # whether only `is_sure` is asked, so that the rest can wait until it needs them

    counts = PerArm(float)
    totals = PerArm(float)
    means = PerArm(float, -inf)
    unpulled = PerRun(float)  # how many arms are
    against = Scratch(float)  # W(leader, arm), from `weigh`
    bounds = Scratch(float)  # from `bounds_part`

    def _prepare(self, setting: Setting) -> Supplied:
        return {"unpulled": setting.arms}

    def add(self, arm: Lanes, reward: Lanes) -> tuple[Lanes, Lanes]:
        """The arm's new count and total."""
        count = self.counts[arm] + 1.0
        total = self.totals[arm] + reward
        self.counts[arm] = count
        self.totals[arm] = total
        self.means[arm] = total / count
        self.unpulled -= where(count == 1.0, 1.0, 0.0)
        return count, total

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        self.add(arm, reward)

    def catch_up(self) -> None:
        """Work out what `learn` left undone."""

    def weigh(self, leader: Lanes) -> None:
        """Fill `against`."""
        first = self.picked(leader)
        self.against[0] = 0.0
        for place in range(self.arms - 1):  # among each run's other arms, which saves weighing its leader
            is_past = leader <= place
            other = _either(is_past, self.of(place + 1), self.of(place))
            ratio = where((first[0] > other[0]) & (other[1] > 0.0), self.ratio(first, other), 0.0)
            self.against[place] = where(is_past, self.against[place], ratio)
            self.against[place + 1] = where(is_past, ratio, 0.0)

    def leader(self) -> tuple[Lanes, Lanes]:
        """An arm with the largest mean; and whether it is the only one, with every arm pulled."""
        top = largest(self.means)
        leader = zeros_like(self.unpulled)
        ties = leader
        for arm in range(self.arms):
            leader = where(self.means[arm] == top, arm + 0.0, leader)
            ties += where(self.means[arm] == top, 1.0, 0.0)
        return leader, (ties == 1.0) & (self.unpulled == 0.0)

    def is_sure(self, level: Lanes) -> Lanes:
        """Whether W(leader, arm) is over `level` for every other arm. A bound nearly always says no."""
        leader, sure = self.leader()
        first = self.picked(leader)
        for arm in range(self.arms):
            sure &= (leader == arm) | ~self.is_surely_under(first, self.of(arm), level - ROUNDING)
        if any_lane(sure):
            if self.only_stops:
                self.catch_up()
            self.weigh(leader)
            for arm in range(self.arms):
                sure &= (leader == arm) | (self.against[arm] > level)
        return sure

    def picked(self, leader: Lanes) -> Arm:
        """Each run's own arm. The callers go through all arms anyway, and this is quicker than indexing."""
        picked = self.of(0)
        for arm in range(1, self.arms):
            picked = _either(leader == arm, self.of(arm), picked)
        return picked

    def of(self, arm: int) -> Arm:
        raise NotImplementedError

    def ratio(self, first: Arm, other: Arm) -> Lanes:
        """W, given that the first has the larger mean."""
        raise NotImplementedError

    def is_surely_under(self, first: Arm, other: Arm, level: Lanes) -> Lanes:
        """False where it cannot tell whether W is."""
        raise NotImplementedError

    def divergences(self, first: Arm, other: Arm, pulls: Lanes) -> tuple[Lanes, Lanes, Lanes]:
        """At so many `pulls` of the other for one of the first: each one's KL from their pooled mean.

        The third number is how fast the other's falls with those pulls.
        """
        raise NotImplementedError

    def bounds_part(self, leader: Lanes, level: Lanes) -> Lanes:
        """Whether the leader's lower bound reaches every other upper bound, where n·KL(mean, q) is `level`.

        The largest of `bounds` is then at the other arm whose bound is the highest.
        """
        raise NotImplementedError


class NormalEvidence(Evidence, lanes=True):
    variances = PreparedArray(float)

    def _prepare(self, setting: Setting) -> Supplied:
        return super()._prepare(setting) | {"variances": np.broadcast_to(setting.sds, setting.arms) ** 2.0}

    def of(self, arm: int) -> Arm:
        count = self.counts[arm]
        return self.means[arm], count, zeros_like(count) + self.variances[arm], count

    def fraction(self, first: Arm, other: Arm) -> tuple[Lanes, Lanes]:
        """W's numerator and denominator."""
        mean, count, variance, _ = first
        other_mean, other_count, other_variance, _ = other
        gap = mean - other_mean
        return gap * gap * count * other_count, 2.0 * (variance * other_count + other_variance * count)

    def ratio(self, first: Arm, other: Arm) -> Lanes:
        above, below = self.fraction(first, other)
        return above / below

    def is_surely_under(self, first: Arm, other: Arm, level: Lanes) -> Lanes:
        above, below = self.fraction(first, other)
        return above < level * below

    def divergences(self, first: Arm, other: Arm, pulls: Lanes) -> tuple[Lanes, Lanes, Lanes]:
        mean, _, variance, _ = first
        other_mean, _, other_variance, _ = other
        inverse = 1.0 / (other_variance + pulls * variance)
        pull = (mean - other_mean) * inverse
        theirs = 0.5 * pull * pull * other_variance
        return 0.5 * pull * pull * pulls * pulls * variance, theirs, 2.0 * theirs * variance * inverse

    def bounds_part(self, leader: Lanes, level: Lanes) -> Lanes:
        lower = zeros_like(self.unpulled)
        for arm in range(self.arms):
            count = self.counts[arm]
            width = sqrt(2.0 * self.variances[arm] * level / count)
            lower = where(leader == arm, self.means[arm] - width, lower)
            self.bounds[arm] = where(leader == arm, -inf, where(count > 0.0, self.means[arm] + width, inf))
        return lower >= largest(self.bounds)


class BernoulliEvidence(Evidence, lanes=True):
    binary = Prepared(bool)
    likelihoods = PerArm(float)  # logarithms, each at the arm's own mean
    left_out = PerRun(float)  # the leader, while `bounds_part` searches
    last_bound = PerRun(float)  # as log-odds

    def _prepare(self, setting: Setting) -> Supplied:
        return super()._prepare(setting) | {"binary": setting.binary}

    def learn(self, arm: Lanes, reward: Lanes) -> None:
        count, total = self.add(arm, reward)
        if not self.only_stops:
            if not self.binary and any_lane((reward < 0.0) | (reward > 1.0)):
                refuse(NEEDS)
            self.likelihoods[arm] = log_likelihood(total, count - total)

    def catch_up(self) -> None:
        for arm in range(self.arms):
            self.likelihoods[arm] = log_likelihood(self.totals[arm], self.counts[arm] - self.totals[arm])

    def of(self, arm: int) -> Arm:
        return self.means[arm], self.counts[arm], self.totals[arm], self.likelihoods[arm]

    def ratio(self, first: Arm, other: Arm) -> Lanes:
        _, count, total, likelihood = first
        _, other_count, other_total, other_likelihood = other
        successes = total + other_total
        pooled = log_likelihood(successes, count + other_count - successes)
        return max(likelihood + other_likelihood - pooled, TINY)

    def is_surely_under(self, first: Arm, other: Arm, level: Lanes) -> Lanes:
        """1/(x(1 − x)) is convex, so KL(p, q) ≤ (p − q)²/6 · (1/(p(1 − p)) + 2/(q(1 − q))).

        That is within about 1% of W for all but extreme rates. It is multiplied out here, to need no
        division.
        """
        mean, count, total, _ = first
        other_mean, other_count, other_total, _ = other
        n = count + other_count
        successes = total + other_total
        pooled_spread = successes * (n - successes)
        spread = mean * (1.0 - mean)
        other_spread = other_mean * (1.0 - other_mean)
        both = n * n * spread * other_spread
        gap = mean - other_mean
        weight = 2.0 * n * both + pooled_spread * (count * spread + other_count * other_spread)
        return gap * gap * count * other_count * weight < 6.0 * level * pooled_spread * both

    def divergences(self, first: Arm, other: Arm, pulls: Lanes) -> tuple[Lanes, Lanes, Lanes]:
        gap = first[0] - other[0]
        share = 1.0 / (1.0 + pulls)  # of the first
        drop = gap * pulls * share  # from its mean to the pooled one
        pooled = other[0] + gap * share
        rest = (1.0 - first[0]) + drop
        logs = log(pooled), log(rest)
        fall = gap * gap * share * share * share / (pooled * rest)
        return self.divergence(first, -drop, logs), self.divergence(other, gap * share, logs), fall

    def divergence(self, arm: Arm, distance: Lanes, logs: tuple[Lanes, Lanes]) -> Lanes:
        """KL(mean, q), for the q at that distance from it, given ln q and ln(1 − q)."""
        mean, count, _, likelihood = arm
        result = likelihood / count - mean * logs[0] - (1.0 - mean) * logs[1]
        is_near = abs(distance) < NEAR * mean * (1.0 - mean)
        if any_lane(is_near):
            between = mean + distance * (2.0 / 3.0)
            result = where(is_near, 0.5 * distance * distance / (between * (1.0 - between)), result)
        return result

    def bounds_part(self, leader: Lanes, level: Lanes) -> Lanes:
        second = zeros_like(self.unpulled)
        for arm in range(self.arms):
            second = max(where((leader == arm) | (self.means[arm] == 1.0), 0.0, self.means[arm]), second)
        above = second + HEADROOM * (1.0 - second)
        self.left_out = leader
        top, self.last_bound = search_bounds(
            self, max(log(above / (1.0 - above)), self.last_bound), level, self.bounds
        )
        mean, count, total, likelihood = self.picked(leader)
        odds_against = exp(-top)
        distance = likelihood + count * log(1.0 + odds_against) + (count - total) * top  # n·KL(mean, bound)
        return (top < PERFECT) & (mean * (1.0 + odds_against) > 1.0) & (distance >= level)

    def root_from(self, arm: int, point: Point, budget: Lanes) -> Lanes:
        count = self.counts[arm]
        root = newton_step(count, count - self.totals[arm], self.likelihoods[arm], point, budget)
        return where(self.left_out == arm, -inf, root)


def evidence_for(setting: Setting, only_stops: bool = False) -> Evidence:
    return NormalEvidence(only_stops) if setting.sds else BernoulliEvidence(only_stops)
