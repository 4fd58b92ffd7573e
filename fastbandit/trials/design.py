"""The rules of a trial."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from .. import checks
from ..environments import Environment
from ..lanes import Part
from ..random.quadrature import LARGEST_SHAPE, SMALLEST_SHAPE

MOST_LOOKS = 100_000
MOST_ARMS = 1000
USUAL_INFERIORITY = 0.01


class Design(Part):
    """When a trial looks at its outcomes, how it allocates subjects, and when it stops: see docs/trials.md.

    >>> Design(looks=[100, 200], superiority=0.975)
    Design(looks=(100, 200), superiority=0.975)
    """

    looks: Any
    allocation: str = "thompson"
    lag: int = 0
    floor: float = 0.0
    superiority: float = 0.99
    inferiority: float = checks.DefaultNumber(USUAL_INFERIORITY)
    equivalence: tuple[float, float] | None = None
    higher_is_better: bool = True
    prior: Any = (1.0, 1.0)
    softening: float = 1.0
    burn_in: int = 0
    control: Hashable = None
    control_share: float | None = None

    sequences = ("looks", "equivalence")

    def validate(self) -> dict[str, Any]:
        if (self.control is None) != (self.control_share is None):
            raise ValueError("control names an arm and control_share gives its share: pass both, or neither")
        superiority = checks.number("superiority", self.superiority, 0, 1, above=True)
        inferiority = checks.number("inferiority", self.inferiority, 0, 1)
        if isinstance(self.inferiority, checks.Default):
            # The last arm left wins, so dropping arms must be at least as strict as declaring a winner.
            inferiority = checks.DefaultNumber(min(USUAL_INFERIORITY, round(1 - superiority, 15)))
        cleaned = {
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
            cleaned["control_share"] = checks.number("control_share", self.control_share, 1e-9, 1 - 1e-9)
        return cleaned

    def check(self, environment: Environment) -> None:
        """Refuse what cannot be done with these arms."""
        arms = checks.whole("the number of arms in a trial", environment.arms, 2, MOST_ARMS)
        if self.inferiority * arms >= 1:
            raise ValueError(f"inferiority={self.inferiority:g} could drop every arm: keep it under 1/{arms}")
        others, room = (arms, 1.0) if self.control_share is None else (arms - 1, 1 - self.control_share)
        if self.floor * others > room + 1e-12:
            raise ValueError(
                f"floor={self.floor:g} for {others} arms is more than the share of {room:g} that they have"
            )
        if self.control is not None and self.control not in environment.names:
            raise ValueError(
                f"control={self.control!r} is not among the arms {checks.brief(environment.names)}"
            )


def _checked_looks(looks: Any) -> range | tuple[int, ...]:
    given: Any = looks if isinstance(looks, Iterable) and not isinstance(looks, str) else [looks]
    checks.whole("the number of looks", len(given), 1, MOST_LOOKS)
    sizes = tuple(checks.whole("a look", size, 1, LARGEST_SHAPE) for size in given)
    if (np.diff(sizes) <= 0).any():
        raise ValueError(f"looks must increase, not {checks.brief(looks)}")
    evenly = len(sizes) > 3 and len(set(np.diff(sizes))) == 1
    return range(sizes[0], sizes[-1] + 1, sizes[1] - sizes[0]) if evenly else sizes
