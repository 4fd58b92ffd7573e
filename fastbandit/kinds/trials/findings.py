"""What is recorded of a trial: how it ended, and how near its estimates came to the truth."""

from ...lanes import Rows
from ...parts import Curve, PerRun, Scratch, Tally, Total
from ...random.density import below
from .rules import EQUIVALENCE, INCONCLUSIVE, NO_ARM, SUPERIORITY, Beliefs

INTERVAL = (0.025, 0.975)


class Findings(Beliefs):
    superiority = PerRun(bool)  # whether it has stopped with this verdict
    equivalence = PerRun(bool)
    inconclusive = PerRun(bool)
    sample_size = PerRun(float)
    winner = PerRun(int)
    wrong_winner = PerRun(bool)
    regret = PerRun(float)
    total_reward = PerRun(float)
    pulls = Scratch(float)
    selected = Scratch(bool)
    error = Scratch(float)  # of the posterior mean
    squared_error = Scratch(float)
    coverage = Scratch(bool)  # whether the posterior's 95% interval holds the truth

    _outputs = (
        Curve("superiority"),
        Curve("equivalence"),
        Total("sample_size"),
        Total("superiority"),
        Total("equivalence"),
        Total("inconclusive"),
        Total("wrong_winner"),
        Total("regret"),
        Total("total_reward"),
        Total("winner"),
        Tally("pulls"),
        Tally("selected"),
        Tally("error"),
        Tally("squared_error"),
        Tally("coverage"),
    )

    def note(self, verdict: int) -> None:
        self.superiority = verdict == SUPERIORITY
        self.equivalence = verdict == EQUIVALENCE
        self.inconclusive = verdict == INCONCLUSIVE

    def assess(self, enrolled: float, winner: int, pulls: Rows, successes: Rows, means: Rows) -> None:
        """Once everyone who was enrolled has an outcome."""
        best = max(means) if self.design.higher_is_better else min(means)
        self.sample_size = enrolled
        self.winner = winner
        self.wrong_winner = winner != NO_ARM and means[winner] != best
        for arm in range(self.arms):
            self.regret += pulls[arm] * abs(best - means[arm])
            self.total_reward += successes[arm]
            a, b = self.posterior(arm, pulls[arm], successes[arm])
            error = a / (a + b) - means[arm]
            self.pulls[arm] = pulls[arm]
            self.selected[arm] = arm == winner
            self.error[arm] = error
            self.squared_error[arm] = error * error
            self.coverage[arm] = INTERVAL[0] <= below(a, b, means[arm], 1.0 - means[arm]) <= INTERVAL[1]
