"""One run's leaps, from one candidate crossing of the line to the next."""

from math import inf
from typing import Any

import numpy as np

from ..lanes import Part, PerArm, PerRun, Rows
from ..lanes.binding import Setting
from ..lanes.plain import log, log1p, logistic
from ..random import Stream
from ..random.counts import Counts, geometric_scale
from ..random.density import slope
from .planning import Planner
from .tails import envelope_mass, shortfall

ABOVE, BELOW = 1.0, -1.0
EVENTS = 256  # in one call, which Ctrl-C must wait for
PLAIN_WORK = 2**16  # likewise, in draws
FIRST_SPELL = 2.0**14  # between plans, a run steps for a sixteenth of this plus its spell so far
PLANS_IN_A_SPELL = 16.0


class Leaper(Part):
    first_step: float
    patience: float
    detailed: bool

    now = PerRun(float)
    plain_until = plan_until = block_until = PerRun(float)  # when to stop stepping, plan again, and renew
    plain_spell = PerRun(float)  # the plain steps since the last plan that allowed leaps
    leader = events = PerRun(int)
    line = x = rest = leeway = PerRun(float)  # the line as log-odds, a probability, and its complement
    allowed = tolerated = PerRun(float)  # the leader's failures that its rate covers, and its highest rate
    waits = PerArm(float)  # the scale of the time between an arm's candidates
    rates = clocks = PerArm(float)  # each arm's chance of a candidate, and the steps taken before its next

    regret = reward = optimal = last_reward = PerRun(float)  # since the last report
    last_arm = PerRun(int)

    planner = Planner()
    counts = Counts()
    random = shown = Stream()

    def prepare(self, setting: Setting) -> dict[str, Any]:
        return {"now": self.first_step}

    def leap(
        self, a: Rows, b: Rows, means: Rows, pulls: Rows, rewards: Rows, best: float, mark: int
    ) -> tuple[float, float]:
        """Go towards `mark`. Returns the step reached, once the caller has taken so many plain steps."""
        self.regret = self.reward = self.optimal = 0.0
        self.last_arm = -1
        for _ in range(EVENTS):
            if self.now == mark:
                break
            if self.now < self.plain_until:
                steps = min(min(self.plain_until, mark) - self.now, 1 + PLAIN_WORK // self.arms)
                self.now += steps
                return self.now, steps
            if self.now >= self.plan_until or self.events > 64 + 4 * self.arms:
                self.plan(a, b, means)
                continue
            if self.now >= self.block_until or self.allowed < 0.0:
                self.renew(a, b, means)
                continue
            end = min(min(self.block_until, self.plan_until), mark)
            for arm in range(self.arms):
                end = min(end, self.clocks[arm])
            if end > self.now:
                arm = self.leader
                steps, successes = self.coast(end - self.now, means[arm])
            else:
                arm, steps = self.decide(a, b), 1.0
                successes = self.last_reward = self.random.bernoulli(means[arm])
            self.now, self.last_arm = self.now + steps, arm
            a[arm], b[arm] = a[arm] + successes, b[arm] + (steps - successes)
            pulls[arm], rewards[arm] = pulls[arm] + int(steps), rewards[arm] + successes
            self.regret += steps * (best - means[arm])
            self.reward += successes
            self.optimal += steps * (means[arm] == best)
            if arm == self.leader:
                self.allowed -= steps - successes
            elif self.schedule(arm, a[arm], b[arm], ABOVE) > self.most_candidates():
                self.plan_until = 0.0
        return self.now, 0.0

    def most_candidates(self) -> float:
        return min(self.patience * (self.now + 1.0), 0.5)

    def report(self) -> tuple[float, float, float, int, float]:
        return self.regret, self.reward, self.optimal, self.last_arm, self.last_reward

    def plan(self, a: Rows, b: Rows, means: Rows) -> None:
        """Draw a new line and wind all the clocks, or else call for plain steps."""
        self.events = 0
        if self.arms == 1:
            self.plan_until = self.block_until = self.allowed = self.clocks[0] = inf
            return
        self.leader, line, self.leeway = self.planner.line_for(a, b)
        total = inf
        if self.leeway >= 0.0:
            self.line = line - log1p(np.floor(b[self.leader] * self.leeway) / b[self.leader])
            self.x, self.rest = logistic(self.line)
            total = self.budget(a, b, means)
            for arm in range(self.arms):
                if arm != self.leader:
                    total += self.schedule(arm, a[arm], b[arm], ABOVE)
        if total <= self.most_candidates():
            self.plain_spell = 0.0
            self.plan_until = self.now + 4.0 + np.floor(self.now / 3.0)
            self.tolerated = min(2.0 * total + 8.0 / (self.now + 1.0), self.most_candidates())
        else:
            # An arm that is found late catches up in a few steps, however long the run has been.
            steps = 1.0 + np.floor(min(self.now, FIRST_SPELL + self.plain_spell) / PLANS_IN_A_SPELL)
            self.plain_spell += steps
            self.plan_until, self.plain_until = 0.0, self.now + steps

    def renew(self, a: Rows, b: Rows, means: Rows) -> None:
        if not self.budget(a, b, means) <= self.tolerated:
            self.plan_until = 0.0

    def budget(self, a: Rows, b: Rows, means: Rows) -> float:
        """Bound the leader's rate for its next failures, and end the block before they are likely spent."""
        leader = self.leader
        self.allowed = np.floor(b[leader] * self.leeway)
        self.block_until = self.now + 1.0 + np.floor((0.9 * self.allowed + 0.5) / (1.0 - means[leader]))
        return self.schedule(leader, a[leader], b[leader] + self.allowed, BELOW)

    def schedule(self, arm: int, a: float, b: float, side: float) -> float:
        self.rates[arm] = rate = envelope_mass(a, b, self.x, self.rest, side)
        self.waits[arm] = geometric_scale(min(rate, 0.5))
        self.clocks[arm] = self.now + self.wait(arm)
        return rate

    def wait(self, arm: int) -> float:
        return self.counts.geometric(self.waits[arm])

    def coast(self, steps: float, mean: float) -> tuple[float, float]:
        """Pull the leader so many times, or until one failure too many: the steps and the successes."""
        successes = self.counts.binomial(steps, mean)
        failures, spent = steps - successes, self.allowed + 1.0
        if (
            failures >= spent
        ):  # the outcomes are in random order, so those before that failure follow Pólya's urn
            successes = self.counts.binomial(successes, self.random.beta(spent, failures + 1.0 - spent))
            self.last_reward = 0.0
            return spent + successes, successes
        if self.detailed:
            self.last_reward = self.shown.bernoulli(successes / steps)
        return steps, successes

    def decide(self, a: Rows, b: Rows) -> int:
        """The arm pulled at a step that has a candidate. Draws are measured from the line."""
        leader, winner, top, fell = self.leader, self.leader, 0.0, 0.0
        self.events += 1
        for arm in range(self.arms):
            if self.clocks[arm] == self.now:
                self.clocks[arm] = self.now + 1.0 + self.wait(arm)
                if arm != leader:
                    crossed = self.thin(a[arm], b[arm])
                    if crossed > top:
                        winner, top = arm, crossed
                elif self.random.unit() * self.rates[arm] < envelope_mass(
                    a[arm], b[arm], self.x, self.rest, BELOW
                ):
                    fell = self.thin(a[arm], b[arm])
        if winner != leader:
            beaten = fell < 0.0 or self.draw_on_side(a[leader], b[leader], ABOVE) < top
            return winner if beaten else leader
        if fell < 0.0:  # every arm is below the line
            for arm in range(self.arms):
                if arm != leader:
                    draw = self.draw_on_side(a[arm], b[arm], BELOW)
                    if draw > fell:
                        winner, fell = arm, draw
        return winner

    def thin(self, a: float, b: float) -> float:
        """A candidate's distance past the line if it truly crossed, else 0."""
        distance = -self.random.exponential() / slope(a, b, self.x, self.rest)
        u = self.random.unit()
        if u > 0.125 * (a + b) * distance * distance:  # the curvature is at most (a + b)/4
            return distance
        return distance if -log1p(-u) > shortfall(a + b, self.line, distance) else 0.0

    def draw_on_side(self, a: float, b: float, side: float) -> float:
        while True:
            ratio, exponent = self.random.gamma_ratio(a, b)
            distance = log(ratio) + exponent - self.line
            if side * distance >= 0.0:
                return distance
