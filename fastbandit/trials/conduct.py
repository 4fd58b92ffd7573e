"""One trial, from look to look."""

from typing import Any

import numpy as np

from .. import checks
from ..lanes import Part, PerArm, PerRun, Prepared, Rows, Scratch
from ..lanes.binding import Setting
from ..lanes.parts import Buffer
from ..lanes.plain import exp, log
from ..random.counts import Counts
from ..random.density import below
from ..random.quadrature import Quadrature
from .allocation import spread
from .design import Design

RUNNING, SUPERIORITY, EQUIVALENCE, INCONCLUSIVE = range(4)


class Conduct(Part):
    """Outcomes are drawn as subjects enrol, and wait in a ring for the look at which they are known."""

    design: Design

    looks = lag = depth = prior_a = prior_b = higher_is_better = Prepared()
    superiority = inferiority = margin = certainty = Prepared()
    power = floor = burn_in = control = control_share = Prepared()

    verdict = PerRun(int)
    winner = PerRun(int, -1)
    enrolled = PerRun(float)
    pulls = successes = known_pulls = known_successes = shares = PerArm(float)
    remaining = PerArm(int, 1)
    waiting_pulls = waiting_successes = Buffer()
    good = bad = chances = spare = Scratch(float)

    allocating = outcomes = Counts()
    quadrature = Quadrature()

    def prepare(self, setting: Setting) -> dict[str, Any]:
        design, looks = self.design, np.array(self.design.looks, float)
        depth = int((np.searchsorted(looks, looks + design.lag) - np.arange(len(looks))).max()) + 1
        prior_a, prior_b = checks.for_each_arm("prior", design.prior, setting.names, dimensions=1).T
        margin, certainty = design.equivalence or (0.0, 1.0)
        return {
            "design": None,
            **{name: getattr(design, name) for name in ("lag", "floor", "burn_in", "higher_is_better")},
            **{"superiority": design.superiority, "inferiority": design.inferiority},
            **{"looks": looks, "depth": depth, "prior_a": prior_a, "prior_b": prior_b},
            **dict.fromkeys(["waiting_pulls", "waiting_successes"], depth * setting.arms),
            **{"margin": margin, "certainty": certainty, "control_share": design.control_share or 0.0},
            "control": -1 if design.control is None else setting.environment.names.index(design.control),
            "power": design.softening if design.allocation == "thompson" else 0.0,
        }

    def start(self) -> None:
        for cell in range(self.depth * self.arms):
            self.waiting_pulls[cell] = self.waiting_successes[cell] = 0.0
        self.allocate(0.0)

    def look(self, look: int, means: Rows) -> int:
        """Enrol up to this look, counted from 0, and take its decisions."""
        if self.verdict == RUNNING:
            self.enrol(look, means)
            burning_in = False
            for arm in range(self.arms):
                cell = look % self.depth * self.arms + arm
                self.known_pulls[arm] += self.waiting_pulls[cell]
                self.known_successes[arm] += self.waiting_successes[cell]
                self.waiting_pulls[cell] = self.waiting_successes[cell] = 0.0
            self.verdict = self.decide(look == len(self.looks) - 1)
            for arm in range(self.arms):
                burning_in |= self.remaining[arm] == 1 and self.known_pulls[arm] < self.burn_in
            self.allocate(0.0 if burning_in else self.power)
        return self.verdict

    def enrol(self, look: int, means: Rows) -> None:
        target = min(self.looks[look] + self.lag, self.looks[len(self.looks) - 1])
        while self.enrolled < target:
            left, rest = max(min(self.looks[look], target) - self.enrolled, 0.0), 1.0
            self.enrolled += left
            last = self.arms - 1
            while self.shares[last] == 0.0:
                last -= 1
            for arm in range(last + 1 if left else 0):
                count = (
                    left if arm == last else self.allocating.binomial(left, min(self.shares[arm] / rest, 1.0))
                )
                left, rest = left - count, max(rest - self.shares[arm], 1e-300)
                won, cell = self.outcomes.binomial(count, means[arm]), look % self.depth * self.arms + arm
                self.pulls[arm] += count
                self.successes[arm] += won
                self.waiting_pulls[cell] += count
                self.waiting_successes[cell] += won
            look += 1

    def decide(self, last_look: bool) -> int:
        dropped, left, best = True, 0, 0
        while dropped:
            for arm in range(self.arms):
                a = self.prior_a[arm] + self.known_successes[arm]
                b = self.prior_b[arm] + (self.known_pulls[arm] - self.known_successes[arm])
                self.good[arm], self.bad[arm] = (a, b) if self.higher_is_better else (b, a)
                self.good[arm] *= self.remaining[arm]
            self.quadrature.chances_of_largest(self.good, self.bad, self.chances)
            dropped, left, best = False, 0, 0
            for arm in range(self.arms):
                if self.remaining[arm] and self.chances[arm] < self.inferiority:
                    self.remaining[arm], dropped = 0, True
                left, best = (
                    left + self.remaining[arm],
                    arm if self.chances[arm] > self.chances[best] else best,
                )
            dropped &= left > 1
        if left == 1 or self.chances[best] > self.superiority:
            self.winner = best
            return SUPERIORITY
        if self.margin and self.equivalent():
            return EQUIVALENCE
        return INCONCLUSIVE if last_look else RUNNING

    def equivalent(self) -> bool:
        """Usually the two farthest arms settle it: they differ if each lies on its own side of a gap."""
        low, high, least, most = 0, 0, 2.0, -1.0
        for arm in range(self.arms):
            mean = self.good[arm] / (self.good[arm] + self.bad[arm])
            if self.remaining[arm] and mean < least:
                low, least = arm, mean
            if self.remaining[arm] and mean >= most:
                high, most = arm, mean
        x = 0.5 * (least + most - self.margin)
        if 0.0 < x < 1.0 - self.margin:
            apart = below(self.good[low], self.bad[low], x, 1.0 - x)
            apart *= below(self.bad[high], self.good[high], 1.0 - self.margin - x, x + self.margin)
            if 1.0 - apart <= self.certainty:
                return False
        return self.quadrature.chance_within(self.good, self.bad, self.margin, self.spare) > self.certainty

    def allocate(self, power: float) -> None:
        controlled = self.control >= 0 and self.remaining[self.control] == 1
        for arm in range(self.arms):
            weight = max(exp(power * log(self.chances[arm])), 1e-300) if power else 1.0
            self.shares[arm] = (
                weight if self.remaining[arm] and not (controlled and arm == self.control) else 0.0
            )
        spread(self.shares, 1.0 - self.control_share * controlled, self.floor)
        if controlled:
            self.shares[self.control] = self.control_share

    def totals(self, means: Rows) -> tuple[float, int, bool, float, float]:
        """The sample size, the winner, whether it was a worse arm, the regret and the total reward."""
        best, regret, reward = max(means) if self.higher_is_better else min(means), 0.0, 0.0
        for arm in range(self.arms):
            regret, reward = regret + self.pulls[arm] * abs(best - means[arm]), reward + self.successes[arm]
        return (
            self.enrolled,
            self.winner,
            self.winner >= 0 and means[self.winner] != best,
            regret,
            reward,
        )

    def estimate(self, arm: int, means: Rows) -> tuple[float, float, bool]:
        """From everyone enrolled: the pulls, the posterior mean's error, and whether 95% covers."""
        a, b = (
            self.prior_a[arm] + self.successes[arm],
            self.prior_b[arm] + (self.pulls[arm] - self.successes[arm]),
        )
        covered = 0.025 <= below(a, b, means[arm], 1.0 - means[arm]) <= 0.975
        return self.pulls[arm], a / (a + b) - means[arm], covered
