"""Sequential halving, for finding the best arm on a fixed budget."""

from math import inf

from .elimination import Elimination


class SequentialHalving(Elimination):
    """In each of ⌈log₂K⌉ rounds, pull the survivors equally and keep the best half, rounded up.

    Each gets ⌊horizon/(survivors × rounds)⌋ pulls, and only that round's rewards count (Karnin, Koren and
    Somekh 2013). The horizon must be at least K × rounds.

    >>> import fastbandit as fb
    >>> result = fb.identify(fb.Bernoulli([0, 0, 1, 0]), fb.SequentialHalving(), horizon=8)
    >>> result.arms().selected.tolist()
    [0.0, 0.0, 1.0, 0.0]
    """

    def _quotas(self, arms: int, horizon: int) -> list[int]:
        rounds = (arms - 1).bit_length()
        if horizon < arms * rounds:
            raise ValueError(
                f"SequentialHalving needs a horizon of at least {arms * rounds:,} for {arms:,} arms,"
                f" not {horizon:,}"
            )
        survivors = [-(-arms // 2**done) for done in range(rounds)]  # rounded up
        return [horizon // (count * rounds) for count in survivors]

    def drop_arms(self) -> None:
        for arm in range(self.arms):
            self.scores[arm] = self.phase_totals[arm] / self.phase_counts[arm] if self.survives[arm] else -inf
        places = (self.survivors + 1) // 2
        cutoff = self.score_of_rank(places)
        tied = 0
        for arm in range(self.arms):
            places -= self.scores[arm] > cutoff
            tied += self.scores[arm] == cutoff
        for arm in range(self.arms):
            self.survives[arm] = self.scores[arm] > cutoff
            if self.scores[arm] == cutoff:  # the places that are left go to any of those, with equal chances
                self.survives[arm] = self.random.integer(tied) < places
                places -= self.survives[arm]
                tied -= 1

    def score_of_rank(self, rank: int) -> float:
        """The largest is rank 1. It halves a range whose ends are always scores."""
        high = max(self.scores)
        low = high
        for score in self.scores:
            if -inf < score < low:
                low = score
        while low < high:
            middle = (low + high) / 2 if (low + high) / 2 < high else low
            above = 0
            least_above = high
            most_below = low
            for score in self.scores:
                if score > middle:
                    above += 1
                    least_above = min(least_above, score)
                else:
                    most_below = max(most_below, score)
            if above >= rank:
                low = least_above
            else:
                high = most_below
        return low
