"""The rules of a trial."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from ... import checks
from ...checks import Prior
from ...environments import Environment
from ...parts import Part, Supplied
from ...posteriors import LARGEST_SHAPE, SMALLEST_SHAPE

MOST_LOOKS = 100_000
MOST_ARMS = 1000
USUAL_INFERIORITY = 0.01
LEAST_SHARE = 1e-9
ROUNDING = 1e-12


class Design(Part):
    """When a trial looks at its outcomes, how it allocates subjects, and when it stops: see docs/trials.md.

    Args:
        looks: The counts of outcomes at which it looks, in increasing order.
        allocation: "thompson", by each arm's chance of being the best; or "equal".
        lag: How many more subjects are enrolled by the time of a look.
        floor: The least share that a remaining arm gets.
        superiority: It stops for an arm whose chance of being the best is over this.
        inferiority: It drops an arm whose chance is under this: by default, min(0.01, 1 − superiority).
        equivalence: (margin, probability). It stops if the remaining arms are that likely to lie within the
            margin of each other.
        higher_is_better: Whether the best arm has the highest rate, or the lowest.
        prior: A Beta pair (a, b), or one for each arm.
        softening: The power to which chances are raised, for the allocation.
        burn_in: The allocation stays even until every remaining arm has this many outcomes.
        control: The name of an arm that has a fixed share.
        control_share: That share.

    >>> Design(looks=[100, 200], superiority=0.975)
    Design(looks=(100, 200), superiority=0.975)
    """

    looks: Sequence[int]
    allocation: str = "thompson"
    lag: int = 0
    floor: float = 0.0
    superiority: float = 0.99
    inferiority: float = checks.DefaultNumber(USUAL_INFERIORITY)
    equivalence: tuple[float, float] | None = None
    higher_is_better: bool = True
    prior: Prior = (1.0, 1.0)
    softening: float = 1.0
    burn_in: int = 0
    control: Hashable = None
    control_share: float | None = None

    _sequences = ("looks", "equivalence", "prior")

    def _validate(self) -> Supplied:
        if (self.control is None) != (self.control_share is None):
            raise ValueError("control names an arm and control_share gives its share: pass both, or neither")
        superiority = checks.number("superiority", self.superiority, 0, 1, above=True)
        inferiority = checks.number("inferiority", self.inferiority, 0, 1)
        if isinstance(self.inferiority, checks.Default):
            # The last arm left wins, so dropping arms must be at least as strict as declaring a winner.
            inferiority = checks.DefaultNumber(min(USUAL_INFERIORITY, round(1 - superiority, 15)))
        cleaned: Supplied = {
            "looks": _checked_looks(self.looks),
            "allocation": checks.choice("allocation", self.allocation, "thompson", "equal"),
            "lag": checks.whole("lag", self.lag, 0, LARGEST_SHAPE),
            "floor": checks.number("floor", self.floor, 0, 1),
            "superiority": superiority,
            "inferiority": inferiority,
            "higher_is_better": checks.flag("higher_is_better", self.higher_is_better),
            "prior": checks.pairs("prior", self.prior, SMALLEST_SHAPE, LARGEST_SHAPE),
            "softening": checks.number("softening", self.softening, 0, 100),
            "burn_in": checks.whole("burn_in", self.burn_in, 0, LARGEST_SHAPE),
        }
        if self.equivalence is not None:
            pair = checks.array("equivalence", self.equivalence, 0, 1, above=True)
            if pair.shape != (2,) or pair[0] == 1:
                raise ValueError(
                    f"equivalence must be (a margin under 1, a probability), not {self.equivalence}"
                )
            cleaned["equivalence"] = tuple(pair.tolist())
        if self.control_share is not None:
            cleaned["control_share"] = checks.number(
                "control_share", self.control_share, LEAST_SHARE, 1 - LEAST_SHARE
            )
        return cleaned

    def _check(self, environment: Environment) -> None:
        """Refuse what cannot be done with these arms."""
        arms = checks.whole("the number of arms in a trial", environment.arms, 2, MOST_ARMS)
        if self.inferiority * arms >= 1:
            raise ValueError(f"inferiority={self.inferiority:g} could drop every arm: keep it under 1/{arms}")
        others = arms if self.control_share is None else arms - 1
        room = 1 - (self.control_share or 0.0)
        if self.floor * others > room + ROUNDING:
            raise ValueError(
                f"floor={self.floor:g} for {others} arms is more than the share of {room:g} that they have"
            )
        if self.control is not None and self.control not in environment.names:
            raise ValueError(
                f"control={self.control!r} is not among the arms {checks.brief(environment.names)}"
            )


def _checked_looks(looks: Sequence[int] | int) -> range | tuple[int, ...]:
    given = looks if isinstance(looks, Iterable) and not isinstance(looks, str) else [looks]
    checks.whole("the number of looks", len(given), 1, MOST_LOOKS)
    sizes = tuple(checks.whole("a look", size, 1, LARGEST_SHAPE) for size in given)
    if (np.diff(sizes) <= 0).any():
        raise ValueError(f"looks must increase, not {checks.brief(looks)}")
    evenly = len(sizes) > 3 and len(set(np.diff(sizes))) == 1
    return range(sizes[0], sizes[-1] + 1, sizes[1] - sizes[0]) if evenly else sizes
