"""One run's leaps, from one candidate crossing of the line to the next."""

from math import inf

import numpy as np

from ....lanes import Rows
from ....lanes.plain import log, log1p, logistic
from ....parts import Apart, PerArm, PerRun, Setting, Supplied
from ....random import CountSampler, Stream
from ....random.binomial import geometric_scale
from ....random.density import slope
from .lines import LineFinder
from .tails import envelope_mass, shortfall

ABOVE = 1.0
BELOW = -1.0
AT_ONCE = 0.0  # a step that has always passed

# Only speed depends on these.
EVENTS = 256  # the most in one call, which Ctrl-C must wait for
PLAIN_WORK = 2**16  # the most draws that one call asks its caller for
CANDIDATES_IN_A_PLAN = 64  # after this many, and CANDIDATES_FOR_AN_ARM for each arm, the line is drawn again
CANDIDATES_FOR_AN_ARM = 4
SHORTEST_PLAN = 4.0  # a plan lasts this many steps, plus the run so far over PLANS_IN_A_RUN
PLANS_IN_A_RUN = 3.0
HIGHEST_RATE = 0.5  # of candidates
# A plan is dropped once the leader's rate of candidates passes twice the plan's whole rate, plus this many
# candidates spread over as many steps as the run has taken.
SPARE_CANDIDATES = 8.0
BUDGET_SHARE = 0.9  # of the leader's failures that it is expected to use before its next budget
FIRST_SPELL = 2.0**14  # between plans, a run steps for a sixteenth of this plus its spell so far
PLANS_IN_A_SPELL = 16.0


class Leaper(Apart):
    """Pulls the leader in bulk between the steps at which an arm's draw may cross a line that parts them.

    A *plan* is one such line. A *budget* is the failures that the leader may have under one bound on its
    chance of falling below the line. docs/leaping.md gives the method.
    """

    first_step: float
    patience: float
    detailed: bool

    now = PerRun(float)
    plain_until = PerRun(float)  # the step until which the run steps plainly
    plan_until = PerRun(float)  # at which the line is drawn again
    budget_until = PerRun(float)  # at which the leader gets a new budget
    plain_spell = PerRun(float)  # the plain steps since the last plan that allowed leaps
    events = PerRun(int)  # the steps with a candidate, under this plan

    leader = PerRun(int)
    line = PerRun(float)  # in log-odds
    x = PerRun(float)  # the line as a probability
    rest = PerRun(float)  # 1 − x
    leeway = PerRun(float)  # the share by which the leader's failures may grow within a budget
    allowed = PerRun(float)  # the failures that are left of it
    tolerated = PerRun(float)  # the leader's highest rate under this plan

    rates = PerArm(float)  # the chance of being a candidate at each step
    waits = PerArm(float)  # the scale of the time between candidacies
    clocks = PerArm(float)  # the steps taken before the next one

    regret = PerRun(float)  # since the last report
    reward = PerRun(float)
    optimal = PerRun(float)
    last_reward = PerRun(float)
    last_arm = PerRun(int)

    finder = LineFinder()
    counts = CountSampler()
    random = Stream()
    shown = Stream()  # for the last reward of a leap, which only a trace shows

    def _prepare(self, setting: Setting) -> Supplied:
        return {"now": self.first_step}

    def leap(
        self, a: Rows, b: Rows, means: Rows, pulls: Rows, rewards: Rows, best: float, mark: int
    ) -> tuple[float, float]:
        """Go towards `mark`: the step reached, and the plain steps that the caller takes to get there."""
        self.regret = 0.0
        self.reward = 0.0
        self.optimal = 0.0
        self.last_arm = -1
        for _ in range(EVENTS):
            if self.now == mark:
                break
            if self.now < self.plain_until:
                steps = min(min(self.plain_until, mark) - self.now, 1 + PLAIN_WORK // self.arms)
                self.now += steps
                return self.now, steps
            if (
                self.now >= self.plan_until
                or self.events > CANDIDATES_IN_A_PLAN + CANDIDATES_FOR_AN_ARM * self.arms
            ):
                self.plan(a, b, means)
                continue
            if self.now >= self.budget_until or self.allowed < 0.0:
                self.renew(a, b, means)
                continue
            end = min(min(self.budget_until, self.plan_until), mark)
            for arm in range(self.arms):
                end = min(end, self.clocks[arm])
            if end > self.now:
                arm = self.leader
                steps, successes = self.coast(end - self.now, means[arm])
            else:
                arm = self.decide(a, b)
                steps = 1.0
                successes = self.random.bernoulli(means[arm])
                self.last_reward = successes
            self.now += steps
            self.last_arm = arm
            a[arm] += successes
            b[arm] += steps - successes
            pulls[arm] += int(steps)
            rewards[arm] += successes
            self.regret += steps * (best - means[arm])
            self.reward += successes
            self.optimal += steps if means[arm] == best else 0.0
            if arm == self.leader:
                self.allowed -= steps - successes
            else:
                rate = self.schedule(arm, a[arm], b[arm], ABOVE)
                if rate > self.most_candidates():
                    self.plan_until = AT_ONCE
        return self.now, 0.0

    def most_candidates(self) -> float:
        return min(self.patience * (self.now + 1.0), HIGHEST_RATE)

    def report(self) -> tuple[float, float, float, int, float]:
        return self.regret, self.reward, self.optimal, self.last_arm, self.last_reward

    def plan(self, a: Rows, b: Rows, means: Rows) -> None:
        """Draw a new line and wind all the clocks, or else call for plain steps."""
        self.events = 0
        if self.arms == 1:
            self.plan_until = inf
            self.budget_until = inf
            self.allowed = inf
            self.clocks[0] = inf
            return
        self.leader, line, self.leeway = self.finder.line_for(a, b)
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
            self.plan_until = self.now + SHORTEST_PLAN + np.floor(self.now / PLANS_IN_A_RUN)
            self.tolerated = min(2.0 * total + SPARE_CANDIDATES / (self.now + 1.0), self.most_candidates())
        else:
            # An arm that is found late catches up in a few steps, however long the run has been.
            steps = 1.0 + np.floor(min(self.now, FIRST_SPELL + self.plain_spell) / PLANS_IN_A_SPELL)
            self.plain_spell += steps
            self.plan_until = AT_ONCE
            self.plain_until = self.now + steps

    def renew(self, a: Rows, b: Rows, means: Rows) -> None:
        """Give the leader a new budget, or call for a new plan if its rate has grown too high."""
        if not self.budget(a, b, means) <= self.tolerated:
            self.plan_until = AT_ONCE

    def budget(self, a: Rows, b: Rows, means: Rows) -> float:
        """Bound the leader's rate for its next failures, and renew that before they are likely spent."""
        leader = self.leader
        self.allowed = np.floor(b[leader] * self.leeway)
        self.budget_until = (
            self.now + 1.0 + np.floor((BUDGET_SHARE * self.allowed + 0.5) / (1.0 - means[leader]))
        )
        return self.schedule(leader, a[leader], b[leader] + self.allowed, BELOW)

    def schedule(self, arm: int, a: float, b: float, side: float) -> float:
        """Wind an arm's clock. Returns its chance of being a candidate at each step."""
        rate = envelope_mass(a, b, self.x, self.rest, side)
        self.rates[arm] = rate
        self.waits[arm] = geometric_scale(min(rate, HIGHEST_RATE))
        self.clocks[arm] = self.now + self.wait(arm)
        return rate

    def wait(self, arm: int) -> float:
        return self.counts.geometric(self.waits[arm])

    def coast(self, steps: float, mean: float) -> tuple[float, float]:
        """Pull the leader so many times, or until one failure too many: the steps and the successes."""
        successes = self.counts.binomial(steps, mean)
        failures = steps - successes
        spent = self.allowed + 1.0
        if failures >= spent:
            # The outcomes are in random order, so those before that failure follow Pólya's urn.
            successes = self.counts.binomial(successes, self.random.beta(spent, failures + 1.0 - spent))
            self.last_reward = 0.0
            return spent + successes, successes
        if self.detailed:
            self.last_reward = self.shown.bernoulli(successes / steps)
        return steps, successes

    def decide(self, a: Rows, b: Rows) -> int:
        """The arm pulled at a step that has a candidate. Draws are measured from the line."""
        leader = self.leader
        winner = self.leader
        top = 0.0
        fell = 0.0
        self.events += 1
        for arm in range(self.arms):
            if self.clocks[arm] == self.now:
                self.clocks[arm] = self.now + 1.0 + self.wait(arm)
                if arm != leader:
                    crossed = self.thin(a[arm], b[arm])
                    if crossed > top:
                        winner = arm
                        top = crossed
                else:  # its clock runs at the rate for its whole budget, so this is thinned first
                    rate_now = envelope_mass(a[arm], b[arm], self.x, self.rest, BELOW)
                    if self.random.unit() * self.rates[arm] < rate_now:
                        fell = self.thin(a[arm], b[arm])
        if winner != leader:
            beaten = fell < 0.0 or self.draw_on_side(a[leader], b[leader], ABOVE) < top
            return winner if beaten else leader
        if fell < 0.0:  # every arm is below the line
            for arm in range(self.arms):
                if arm != leader:
                    draw = self.draw_on_side(a[arm], b[arm], BELOW)
                    if draw > fell:
                        winner = arm
                        fell = draw
        return winner

    def thin(self, a: float, b: float) -> float:
        """A candidate's distance past the line if it truly crossed, else 0."""
        distance = -self.random.exponential() / slope(a, b, self.x, self.rest)
        u = self.random.unit()
        if u > 0.125 * (a + b) * distance * distance:  # the curvature is at most (a + b)/4
            return distance
        return distance if -log1p(-u) > shortfall(a + b, self.line, distance) else 0.0

    def draw_on_side(self, a: float, b: float, side: float) -> float:
        """An arm's distance from the line, given that it is on this side."""
        while True:
            ratio, exponent = self.random.gamma_ratio(a, b)
            distance = log(ratio) + exponent - self.line
            if side * distance >= 0.0:
                return distance
