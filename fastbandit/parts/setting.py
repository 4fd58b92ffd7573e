"""What a part may know of the study that it is in."""

from typing import NamedTuple

from ..checks import Names


class Setting(NamedTuple):
    """It says what kind of rewards there are, and never what their means are."""

    names: Names  # of the arms
    horizon: int
    seed: int
    binary: bool = False  # whether every reward is 0 or 1
    family: str | None = None  # of the rewards, such as "poisson", if they have one
    features: int = 0  # in a context, if one is shown
    shared: bool = False  # whether the context has a row for each arm, and the arms share their weights
    sparse: bool = False  # whether most features of a context are 0. Only speed depends on it
    sds: tuple[float, ...] = ()  # of normal rewards: one for all arms, or one for each
    risk: float | None = None  # in a search for the best arm: 0 under a fixed budget
    on_gpu: bool = False  # only speed depends on it
    detailed: bool = False  # whether these runs are being played again, to be looked at closely
    path: str = ""  # from the process to the part that is told, such as ".policy.random"

    @property
    def arms(self) -> int:
        return len(self.names)
