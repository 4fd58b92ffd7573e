"""One trial, from look to look."""

import numpy as np

from ...lanes import Rows
from ...parts import Apart, Array, PerArm, PerRun, Prepared, PreparedArray, Setting, Supplied
from ...random import CountSampler
from .design import Design
from .findings import Findings
from .rules import RUNNING, TINY_SHARE, Rules


class Conduct(Apart):
    """Outcomes are drawn as subjects enrol, and wait in a ring for the look at which they are known."""

    design: Design

    looks = PreparedArray(float)
    depth = Prepared(int)  # of the ring: the most looks whose subjects can be enrolled at once
    rules = Prepared(Rules)
    findings = Prepared(Findings)

    verdict = PerRun(int, RUNNING)
    enrolled = PerRun(float)
    pulls = PerArm(float)
    successes = PerArm(float)
    known_pulls = PerArm(float)
    known_successes = PerArm(float)
    waiting_pulls = Array(float, ("depth", "arms"))
    waiting_successes = Array(float, ("depth", "arms"))

    allocating = CountSampler()
    outcomes = CountSampler()

    def _prepare(self, setting: Setting) -> Supplied:
        looks = np.array(self.design.looks, float)
        looks_ahead = np.searchsorted(looks, looks + self.design.lag) - np.arange(len(looks))
        return {
            "looks": looks,
            "depth": looks_ahead.max() + 1,
            "rules": Rules(self.design),
            "findings": Findings(self.design),
        }

    def look(self, look: int, means: Rows) -> None:
        """Enrol up to this look, counted from 0, and take its decisions. The study may have more looks."""
        if self.verdict != RUNNING:
            return
        self.enrol(look, means)
        place = look % self.depth
        for arm in range(self.arms):
            self.known_pulls[arm] += self.waiting_pulls[place, arm]
            self.known_successes[arm] += self.waiting_successes[place, arm]
            self.waiting_pulls[place, arm] = 0.0
            self.waiting_successes[place, arm] = 0.0
        self.verdict = self.rules.decide(self.known_pulls, self.known_successes, look == len(self.looks) - 1)
        self.findings.note(self.verdict)

    def enrol(self, look: int, means: Rows) -> None:
        """Subjects are enrolled in groups, each of which has its outcomes by one look."""
        target = min(self.looks[look] + self.design.lag, self.looks[len(self.looks) - 1])
        while self.enrolled < target:
            subjects = min(self.looks[look], target) - self.enrolled
            if subjects > 0.0:
                self.enrol_group(subjects, look % self.depth, means)
            look += 1

    def enrol_group(self, subjects: float, place: int, means: Rows) -> None:
        """A multinomial draw over the arms, as one binomial after another."""
        self.enrolled += subjects
        shares = self.rules.shares
        last = self.arms - 1
        while shares[last] == 0.0:
            last -= 1
        share_left = 1.0
        for arm in range(last + 1):
            count = subjects
            if arm < last:
                count = self.allocating.binomial(subjects, min(shares[arm] / share_left, 1.0))
            subjects -= count
            share_left = max(share_left - shares[arm], TINY_SHARE)
            won = self.outcomes.binomial(count, means[arm])
            self.pulls[arm] += count
            self.successes[arm] += won
            self.waiting_pulls[place, arm] += count
            self.waiting_successes[place, arm] += won

    def finish(self, means: Rows) -> None:
        self.findings.assess(self.enrolled, self.rules.winner, self.pulls, self.successes, means)
