"""From counts to a split: what a Thompson plan does each morning, and `allocate` does once."""

from ...lanes import Rows
from ...parts import Apart, Numbers, Scratch
from ...posteriors import WorthQuadrature, pooled_shapes, prior_rate
from ...random import Stream
from ...stages import Shares


class Adviser(Apart):
    """`believe` the counts first."""

    values: Numbers
    floor: float

    a = Scratch(float)  # the belief about each rate is Beta(a, b)
    b = Scratch(float)
    chances = Scratch(float)  # of being the best
    beliefs = WorthQuadrature()
    random = Stream()

    def believe(self, successes: Rows, trials: Rows) -> None:
        all_successes = 0.0
        all_trials = 0.0
        for arm in range(self.arms):
            all_successes += successes[arm]
            all_trials += trials[arm]
        for arm in range(self.arms):
            rate = prior_rate(successes[arm], trials[arm], all_successes, all_trials)
            self.a[arm], self.b[arm] = pooled_shapes(successes[arm], trials[arm], rate)

    def rate(self, arm: int) -> float:
        return self.a[arm] / (self.a[arm] + self.b[arm])

    def share_by_chances(self, shares: Shares) -> None:
        for arm in range(self.arms):
            self.beliefs.place(arm, self.a[arm], self.b[arm])
        self.beliefs.chances_of_best(self.values, self.chances)
        for arm in range(self.arms):
            shares.weigh(arm, self.chances[arm], True)
        shares.settle(1.0, self.floor)

    def winner(self) -> int:
        """The arm that is expected to be worth the most."""
        for arm in range(self.arms):
            self.chances[arm] = self.values[arm] * self.rate(arm)
        return self.random.argmax(self.chances)
