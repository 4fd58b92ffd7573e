"""Each arm's share of the next subjects, and sending them there."""

from ..lanes import Rows, outline
from ..parts import PerArm, Scratch
from ..random import CountSampler

TINY_SHARE = 1e-300  # an arm with no chance still takes part, and so gets the floor
ROUNDING = 1e-12


class Shares(CountSampler):
    """`weigh` every arm, and then `settle`. Each subject goes to an arm independently."""

    shares = PerArm(float)
    counts = Scratch(float)  # from the last `split`

    def weigh(self, arm: int, weight: float, takes_part: bool) -> None:
        self.shares[arm] = max(weight, TINY_SHARE) if takes_part else 0.0

    def settle(self, total: float, floor: float) -> None:
        spread(self.shares, total, floor)

    def split(self, subjects: float) -> None:
        """A multinomial draw over the arms, as one binomial after another."""
        last = self.last_arm()
        share_left = 1.0
        for arm in range(self.arms):
            count = subjects
            if arm < last:
                count = self.binomial(subjects, min(self.shares[arm] / share_left, 1.0))
            self.counts[arm] = count
            subjects -= count
            share_left = max(share_left - self.shares[arm], TINY_SHARE)

    def pick(self) -> int:
        """The arm of one subject."""
        left = self.random.unit()
        arm = 0
        for earlier in range(self.last_arm()):
            left -= self.shares[earlier]
            arm += left >= 0.0
        return arm

    def last_arm(self) -> int:
        """That has a share. It takes whatever rounding leaves over."""
        last = self.arms - 1
        while self.shares[last] == 0.0:
            last -= 1
        return last


def check_floor(floor: float, arms: int, room: float = 1.0) -> None:
    """`room` is the share that those arms have between them."""
    if floor * arms > room + ROUNDING:
        raise ValueError(
            f"floor={floor:g} for {arms} arms is more than the share of {room:g} that they have:"
            f" keep it at most {room / arms:.6g}"
        )


@outline
def spread(shares: Rows, total: float, floor: float) -> None:
    """Scale the positive weights in `shares` to sum to `total`, with none under `floor`.

    Those under it are raised to it, and the rest share the remainder in proportion, until none is under.
    """
    threshold = 0.0  # weights up to this get the floor
    floored = -1
    while True:
        weight = 0.0
        count = 0
        for arm in range(len(shares)):
            if shares[arm] > threshold:
                weight += shares[arm]
            elif shares[arm] > 0.0:
                count += 1
        if count == floored or weight == 0.0:
            break
        scale = (total - count * floor) / weight
        floored = count
        threshold = max(floor / scale, threshold)
    for arm in range(len(shares)):
        if shares[arm] > 0.0:
            shares[arm] = shares[arm] * scale if shares[arm] > threshold else floor
