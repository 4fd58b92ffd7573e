"""How a campaign splits its traffic."""

from ... import checks
from ...parts import Part, Supplied
from ...results.rounding import counted, stated

MOST_DAYS = 100_000


class Plan(Part):
    """How each day's visitors are split between the arms: see docs/campaigns.md.

    Args:
        split: "thompson", by each arm's chance of being the best; or "even".
        days: After so many, all traffic goes for good to the winner. By default it is named at the end.
        floor: The least share that an arm gets until then.

    >>> Plan("even", days=14).name
    'A/B test for 14 days, then ship'
    """

    split: str = "thompson"
    days: int | None = None
    floor: float = 0.0

    _always_shown = ("split",)

    def _validate(self) -> Supplied:
        return {
            "split": checks.choice("split", self.split, "thompson", "even"),
            "days": None if self.days is None else checks.whole("days", self.days, 1, MOST_DAYS),
            "floor": checks.number("floor", self.floor, 0, 1),
        }

    @property
    def name(self) -> str:
        """For a reader who has not seen the call."""
        if self.split == "even":
            name = "Even split" if self.days is None else "A/B test"
        else:
            name = "Thompson sampling" + (f" with a {stated(100 * self.floor)}% floor" if self.floor else "")
        return name if self.days is None else f"{name} for {counted(self.days, 'day')}, then ship"
