"""One trial, from look to look."""

from math import inf

import numpy as np

from ...environments.means import Means
from ...parts import Apart, PerArm, PerRun, Prepared, PreparedArray, Setting, Supplied
from ...stages import Ledger, Shares
from .design import Design
from .findings import Findings
from .outcomes import Outcomes
from .rules import RUNNING, Rules, rules_for


class Conduct(Apart):
    """Outcomes are drawn as subjects enrol, and wait in the ledger for the look at which they are known."""

    design: Design
    source: Means  # whose step is the subject's number
    outcomes: Outcomes

    looks = PreparedArray(float)
    ledger = Prepared(Ledger)
    rules = Prepared(Rules)
    findings = Prepared(Findings)

    verdict = PerRun(int, RUNNING)
    enrolled = PerRun(float)
    regret = PerRun(float)
    means = PerArm(float)  # for the next subject
    steady_until = PerRun(float)  # the last subject who has those means
    steady_counts = PerArm(float)  # of the subjects who have had them, and are not yet in the regret

    allocating = Shares()

    def _prepare(self, setting: Setting) -> Supplied:
        looks = np.array(self.design.looks, float)
        looks_ahead = np.searchsorted(looks, looks + self.design.lag) - np.arange(len(looks))
        return {
            "looks": looks,
            "ledger": Ledger(int(looks_ahead.max()) + 1),
            "rules": rules_for(self.design),
            "findings": Findings(self.design, self.source),
        }

    def start(self) -> None:
        self.move_on()
        self.outcomes.begin(self.means)
        self.findings.begin(self.means)
        self.rules.allocate(0.0, self.allocating)

    def look(self, look: int) -> None:
        """Enrol up to this look, counted from 0, and take its decisions. The study may have more looks."""
        if self.verdict != RUNNING:
            return
        self.enrol(look)
        self.ledger.learn(look)
        self.verdict = self.rules.decide(look, self.ledger, self.outcomes, self.allocating)
        if self.verdict != RUNNING:
            self.findings.note(self.verdict, self.rules)

    def enrol(self, look: int) -> None:
        """Subjects are enrolled in groups, each of which has the same means and is known at one look."""
        target = min(self.looks[look] + self.design.lag, self.looks[len(self.looks) - 1])
        while self.enrolled < target:
            while self.looks[look] <= self.enrolled:
                look += 1
            if self.enrolled == self.steady_until:
                self.move_on()
            subjects = min(self.looks[look], target, self.steady_until) - self.enrolled
            if subjects == 1.0 and self.steady_until < inf:  # as on a ramp
                self.enrol_one(look)
            else:
                self.enrol_group(subjects, look)

    def enrol_group(self, subjects: float, look: int) -> None:
        self.enrolled += subjects
        self.allocating.split(subjects)
        for arm in range(self.allocating.last_arm() + 1):
            count = self.allocating.counts[arm]
            total, squares = self.outcomes.draw(arm, count, self.means[arm])
            self.ledger.expect(look, arm, count, total, squares)
            self.steady_counts[arm] += count

    def enrol_one(self, look: int) -> None:
        self.enrolled += 1.0
        arm = self.allocating.pick()
        total, squares = self.outcomes.draw_one(arm, self.means[arm])
        self.ledger.expect(look, arm, 1.0, total, squares)
        self.steady_counts[arm] += 1.0

    def move_on(self) -> None:
        """To the next subject's means."""
        self.count_regret()
        subject = int(self.enrolled) + 1
        self.source.move(subject)
        self.steady_until = self.source.steady_until(subject)
        for arm in range(self.arms):
            self.means[arm] = self.source.mean(arm)

    def count_regret(self) -> None:
        best = max(self.means) if self.design.higher_is_better else min(self.means)
        for arm in range(self.arms):
            self.regret += self.steady_counts[arm] * abs(best - self.means[arm])
            self.steady_counts[arm] = 0.0

    def finish(self) -> None:
        """Everyone who was enrolled gets an outcome."""
        self.count_regret()
        for look in range(self.ledger.depth):
            self.ledger.learn(look)
        self.findings.sample_size = self.enrolled
        self.findings.regret = self.regret
        self.findings.assess(self.ledger, self.outcomes, self.rules.control)
