"""The even split."""

from .policy import Policy


class Uniform(Policy):
    """Pull any arm with equal chance, afresh at each step: an A/B test, and the yardstick for the others.

    >>> import fastbandit as fb
    >>> round(fb.simulate(fb.Bernoulli([0, 1]), fb.Uniform(), horizon=10, seed=1).summary().regret.item())
    5
    """

    def choose(self, step: int) -> int:
        return self.random.integer(self.arms)

    def learn(self, arm: int, reward: float) -> None:
        pass
