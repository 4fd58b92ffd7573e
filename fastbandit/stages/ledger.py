"""Outcomes, from when they happen until the stage at which they are known."""

from ..parts import Apart, Array, PerArm


class Ledger(Apart):
    """For each arm: a count of subjects, the total of their outcomes, and the total of their squares."""

    depth: int  # how many stages can be waited for at once

    counts = PerArm(float)  # of those that are known
    totals = PerArm(float)
    squares = PerArm(float)
    # The rest lie in a ring, with a row for each stage.
    waiting_counts = Array(float, ("depth", "arms"))
    waiting_totals = Array(float, ("depth", "arms"))
    waiting_squares = Array(float, ("depth", "arms"))

    _is_inlined = True

    def expect(self, stage: int, arm: int, count: float, total: float, squares: float) -> None:
        place = stage % self.depth
        self.waiting_counts[place, arm] += count
        self.waiting_totals[place, arm] += total
        self.waiting_squares[place, arm] += squares

    def learn(self, stage: int) -> None:
        """What was expected at this stage becomes known."""
        place = stage % self.depth
        for arm in range(self.arms):
            self.counts[arm] += self.waiting_counts[place, arm]
            self.totals[arm] += self.waiting_totals[place, arm]
            self.squares[arm] += self.waiting_squares[place, arm]
            self.waiting_counts[place, arm] = 0.0
            self.waiting_totals[place, arm] = 0.0
            self.waiting_squares[place, arm] = 0.0
