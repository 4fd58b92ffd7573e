"""The rules of a trial."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pandas as pd

from ... import checks
from ...checks import Names, Prior
from ...environments import Environment
from ...parts import Part, Recipe, Supplied, parameters_of
from ...posteriors import LARGEST_SHAPE, SMALLEST_SHAPE
from ...stages import MOST_ARMS, check_floor

MOST_LOOKS = 100_000
USUAL_INFERIORITY = 0.01
LEAST_SHARE = 1e-9
DECIMALS = 15  # of 1 − a threshold, so that 1 − 0.975 is 0.025

ByLook = float | Sequence[float]  # one number, or one for each look


class DefaultByLook(tuple[float, ...], checks.Default):
    pass


class Design(Part):
    """When a trial looks at its outcomes, how it allocates subjects, and when it stops: see docs/trials.md.

    An arm's *chance* is that of being better than the control or, without one, of being the best arm.
    `superiority`, `inferiority` and the two probabilities are each one number, or one for each look.

    Args:
        looks: The counts of outcomes at which it looks, in increasing order.
        allocation: "thompson", by each open arm's chance of being the best of them; or "equal".
        lag: How many more subjects are enrolled by the time of a look.
        floor: The least share of all subjects that an open arm gets.
        superiority: An arm whose chance is over this is superior.
        inferiority: An arm whose chance is under this is dropped: by default, min(0.01, 1 − superiority).
        equivalence: (margin, probability). A treatment is dropped if it is that likely to lie within the
            margin of the control. Without a control, the trial stops if all remaining arms are.
        higher_is_better: Whether the best arm has the highest mean, or the lowest.
        prior: For binary outcomes: a Beta pair (a, b), or one for each arm.
        softening: The power to which chances of being the best are raised, for the allocation.
        burn_in: The allocation stays even until every open arm has this many outcomes.
        control: The name of the arm that all others are compared with. It is never dropped.
        control_share: Its share of subjects: by default, 1/(open treatments + 1).
        futility: (margin, probability). A treatment is dropped if it is that likely to beat the control by
            less than the margin.
        stop: "first" ends the trial once a treatment is superior; "all" goes on while any is open.

    >>> Design(looks=[100, 200], superiority=[0.999, 0.975], control="placebo")
    Design(looks=(100, 200), superiority=(0.999, 0.975), control='placebo')
    """

    looks: Sequence[int]
    allocation: str = "thompson"
    lag: int = 0
    floor: float = 0.0
    superiority: ByLook = 0.99
    inferiority: ByLook = checks.DefaultNumber(USUAL_INFERIORITY)
    equivalence: tuple[float, ByLook] | None = None
    higher_is_better: bool = True
    prior: Prior = (1.0, 1.0)
    softening: float = 1.0
    burn_in: int = 0
    control: Hashable = None
    control_share: float | None = None
    futility: tuple[float, ByLook] | None = None
    stop: str = "first"

    _sequences = ("looks", "equivalence", "futility", "prior")

    def _validate(self) -> Supplied:
        looks = _checked_looks(self.looks)
        superiority = _by_look("superiority", self.superiority, len(looks), above=True)
        cleaned: Supplied = {
            "looks": looks,
            "allocation": checks.choice("allocation", self.allocation, "thompson", "equal"),
            "lag": checks.whole("lag", self.lag, 0, LARGEST_SHAPE),
            "floor": checks.number("floor", self.floor, 0, 1),
            "superiority": superiority,
            "inferiority": self._checked_inferiority(superiority, len(looks)),
            "equivalence": _with_margin("equivalence", self.equivalence, len(looks), above=True),
            "futility": _with_margin("futility", self.futility, len(looks), above=False),
            "higher_is_better": checks.flag("higher_is_better", self.higher_is_better),
            "prior": checks.pairs("prior", self.prior, SMALLEST_SHAPE, LARGEST_SHAPE),
            "softening": checks.number("softening", self.softening, 0, 100),
            "burn_in": checks.whole("burn_in", self.burn_in, 0, LARGEST_SHAPE),
            "stop": checks.choice("stop", self.stop, "first", "all"),
        }
        if self.control_share is not None:
            cleaned["control_share"] = checks.number(
                "control_share", self.control_share, LEAST_SHARE, 1 - LEAST_SHARE
            )
        for name in "control_share", "futility", "stop":
            if self.control is None and getattr(self, name) != getattr(Design, name):
                raise ValueError(f"{name} needs a control: name that arm, as in control=0")
        return cleaned

    def _checked_inferiority(self, superiority: ByLook, looks: int) -> ByLook:
        if self.inferiority is None or not self._states_inferiority():
            # Without a control the last arm left wins, so dropping must be as strict as naming a winner.
            default = np.minimum(USUAL_INFERIORITY, complement(superiority)).tolist()
            inferiority: ByLook = (
                DefaultByLook(default) if isinstance(default, list) else checks.DefaultNumber(default)
            )
            return inferiority
        inferiority = _by_look("inferiority", self.inferiority, looks, above=False)
        if self.control is not None and np.any(np.greater(inferiority, superiority)):
            raise ValueError(
                f"inferiority={checks.brief(inferiority)} must not be over"
                f" superiority={checks.brief(superiority)}"
            )
        return inferiority

    def _recipe(self) -> Recipe:
        """Rules that are not in use are left out, so that a checkpoint from before them is of this study."""
        arguments = parameters_of(self)
        for name in "futility", "stop":
            if arguments[name] == getattr(Design, name):
                del arguments[name]
        return Recipe(arguments)

    def _states_inferiority(self) -> bool:
        return not isinstance(self.inferiority, checks.Default)

    def _thresholds(self) -> dict[str, np.ndarray]:
        """Each rule's probability at every look. It is 1 for a rule that the design lacks."""
        given = {
            "superiority": self.superiority,
            "inferiority": self.inferiority,
            "futility": self.futility[1] if self.futility else 1.0,
            "equivalence": self.equivalence[1] if self.equivalence else 1.0,
        }
        return {name: np.broadcast_to(value, len(self.looks)) for name, value in given.items()}

    def _threshold_table(self) -> pd.DataFrame:
        """A row for each look, and a column for each rule that the design has."""
        lacking = [name for name in ("futility", "equivalence") if not getattr(self, name)]
        return pd.DataFrame({"look": self.looks, **self._thresholds()}).drop(columns=lacking)

    def _control_among(self, names: Names) -> int | None:
        if self.control is None:
            return None
        if self.control not in names:
            raise ValueError(f"control={self.control!r} is not among the arms {checks.brief(names)}")
        return names.index(self.control)

    def _check(self, environment: Environment) -> None:
        """Refuse what cannot be done with these arms."""
        arms = checks.whole("the number of arms in a trial", environment.arms, 2, MOST_ARMS)
        if self._control_among(environment.names) is not None:
            check_floor(self.floor, arms - 1, 1 - (self.control_share or 1 / arms))
        else:
            check_floor(self.floor, arms)
            inferiority = np.max(self.inferiority)
            if inferiority * arms >= 1:
                advice = "keep it" if self._states_inferiority() else "that is the default, so state one"
                raise ValueError(f"inferiority={inferiority:g} could drop every arm: {advice} under 1/{arms}")
        if not environment._is_binary():
            if self.prior != Design.prior:
                raise ValueError("prior is for binary outcomes: normal ones have none, so leave it out")
            return
        for name, rule in ("equivalence", self.equivalence), ("futility", self.futility):
            if rule and rule[0] >= 1:
                raise ValueError(f"the margin of {name} is a difference of rates, so it must be under 1")


def complement(thresholds: ByLook | np.ndarray) -> np.ndarray:
    return np.round(1 - np.asarray(thresholds), DECIMALS)


def _by_look(name: str, given: object, looks: int, above: bool) -> float | tuple[float, ...]:
    """`above` excludes 0."""
    if not isinstance(given, Iterable) or isinstance(given, str):
        return checks.number(name, given, 0, 1, above)
    values = checks.array(name, given, 0, 1, above, MOST_LOOKS)
    if values.shape != (looks,):
        raise ValueError(
            f"{name} must be one number, or one for each of the {looks} look(s), not {checks.brief(given)}"
        )
    return tuple(values.tolist())


def _with_margin(name: str, given: object, looks: int, above: bool) -> tuple[float, ByLook] | None:
    """`above` excludes a margin of 0."""
    if given is None:
        return None
    if not isinstance(given, Sequence | np.ndarray) or isinstance(given, str) or len(given) != 2:
        raise ValueError(f"{name} must be (a margin, a probability), not {checks.brief(given)}")
    margin = checks.number(f"the margin of {name}", given[0], 0, above=above)
    return margin, _by_look(f"the probability of {name}", given[1], looks, above=True)


def _checked_looks(looks: Sequence[int] | int) -> range | tuple[int, ...]:
    given = looks if isinstance(looks, Iterable) and not isinstance(looks, str) else [looks]
    checks.whole("the number of looks", len(given), 1, MOST_LOOKS)
    sizes = tuple(checks.whole("a look", size, 1, LARGEST_SHAPE) for size in given)
    if (np.diff(sizes) <= 0).any():
        raise ValueError(f"looks must increase, not {checks.brief(looks)}")
    evenly = len(sizes) > 3 and len(set(np.diff(sizes))) == 1
    return range(sizes[0], sizes[-1] + 1, sizes[1] - sizes[0]) if evenly else sizes
