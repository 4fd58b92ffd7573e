"""What a search for the best arm saves of each case."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...studies import ArmFacts
from .complexity import time_for


@dataclass(frozen=True, kw_only=True)
class IdentifyFacts(ArmFacts):
    risk: float | None = None
    # For the characteristic time, where there is a risk and the arms are fixed and not too many.
    means: Sequence[float] = ()
    sds: Sequence[float] = ()

    def asymptotic_size(self) -> float | None:
        """T*·ln(1/risk), if there is one."""
        if not self.means or not self.risk:
            return None
        size = time_for(np.array(self.means), np.array(self.sds)) * np.log(1 / self.risk)
        return float(size) if np.isfinite(size) else None
