"""What is recorded of a trial: how it ended, and how near its estimates came to the truth."""

from ...environments.means import Means, Scheduled
from ...lanes import Rows
from ...parts import Apart, Curve, PerArm, PerRun, Prepared, Setting, Supplied, Tally, Total
from ...posteriors import INTERVAL
from ...stages import Ledger
from .design import Design
from .outcomes import Outcomes
from .rules import EQUIVALENCE, FUTILITY, INCONCLUSIVE, NO_ARM, SUPERIORITY, Rules

TIE = 1e-12  # between two truths


class Findings(Apart):
    design: Design
    means: Means | None  # which only `_prepare` sees

    is_scheduled = Prepared(bool)
    truths = PerArm(float)  # each arm's mean over all planned subjects

    superiority = PerRun(bool)  # whether it has stopped with this verdict
    equivalence = PerRun(bool)
    futility = PerRun(bool)
    inconclusive = PerRun(bool)
    false_positive = PerRun(bool)
    power = PerRun(bool)  # superiority, with no false positive
    wrong_winner = PerRun(bool)
    winner = PerRun(int)
    sample_size = PerRun(float)
    regret = PerRun(float)
    total_reward = PerRun(float)
    pulls = PerArm(float)
    selected = PerArm(bool)
    superior = PerArm(bool)
    # Of each arm's last posterior, and of its difference from the control's. All are 0 where there is none.
    estimated = PerArm(bool)
    error = PerArm(float)  # of the mean
    squared_error = PerArm(float)
    coverage = PerArm(bool)  # whether the 95% interval holds the truth
    effect_estimated = PerArm(bool)
    effect_error = PerArm(float)
    effect_squared_error = PerArm(float)
    effect_coverage = PerArm(bool)

    _outputs = (
        *map(Curve, ("superiority", "equivalence", "futility", "false_positive", "power")),
        *map(Total, ("sample_size", "superiority", "equivalence", "futility", "inconclusive")),
        *map(Total, ("false_positive", "power", "wrong_winner", "regret", "total_reward", "winner")),
        *map(Tally, ("pulls", "selected", "superior", "estimated", "error", "squared_error", "coverage")),
        *map(Tally, ("effect_estimated", "effect_error", "effect_squared_error", "effect_coverage")),
    )

    def _prepare(self, setting: Setting) -> Supplied:
        if isinstance(self.means, Scheduled):
            return {"is_scheduled": True, "truths": self.means.averages(self.design.looks[-1])}
        return {"is_scheduled": False}

    def begin(self, means: Rows) -> None:
        for arm in range(0 if self.is_scheduled else self.arms):
            self.truths[arm] = means[arm]

    def is_better(self, arm: int, other: int) -> bool:
        lead = self.truths[arm] - self.truths[other]
        return (lead if self.design.higher_is_better else -lead) > TIE

    def note(self, verdict: int, rules: Rules) -> None:
        """When the trial stops."""
        winner = rules.winner
        self.superiority = verdict == SUPERIORITY
        self.equivalence = verdict == EQUIVALENCE
        self.futility = verdict == FUTILITY
        self.inconclusive = verdict == INCONCLUSIVE
        self.winner = winner
        for arm in range(0 if winner == NO_ARM else self.arms):
            self.selected[arm] = arm == winner
            self.superior[arm] = rules.is_superior[arm]
            if self.is_better(arm, winner):
                self.wrong_winner = True
            if rules.control == NO_ARM:
                is_false = arm != winner and not self.is_better(winner, arm)
            else:
                is_false = rules.is_superior[arm] == 1 and not self.is_better(arm, rules.control)
            if is_false:
                self.false_positive = True
        self.power = verdict == SUPERIORITY and not self.false_positive

    def assess(self, known: Ledger, outcomes: Outcomes, control: int) -> None:
        """Once all outcomes are known."""
        for arm in range(self.arms):
            group = known.counts[arm], known.totals[arm], known.squares[arm]
            self.pulls[arm] = known.counts[arm]
            self.total_reward += outcomes.reward(arm, group)
            if outcomes.has_belief(known.counts[arm]):
                error, covers = outcomes.assess(arm, group, self.truths[arm])
                self.estimated[arm] = True
                self.error[arm] = error
                self.squared_error[arm] = error * error
                self.coverage[arm] = covers
                if control != NO_ARM:
                    outcomes.believe(arm, group)
        if control != NO_ARM and self.estimated[control]:
            for arm in range(self.arms):
                if arm != control and self.estimated[arm]:
                    self.assess_effect(arm, control, outcomes)

    def assess_effect(self, arm: int, control: int, outcomes: Outcomes) -> None:
        """A treatment's effect is its mean minus the control's."""
        effect = self.truths[arm] - self.truths[control]
        error = self.error[arm] - self.error[control]
        over = outcomes.beliefs.chance_ahead(
            arm, control, effect if self.design.higher_is_better else -effect
        )
        self.effect_estimated[arm] = True
        self.effect_error[arm] = error
        self.effect_squared_error[arm] = error * error
        self.effect_coverage[arm] = INTERVAL[0] <= over <= INTERVAL[1]
