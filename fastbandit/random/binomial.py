"""Binomial and geometric draws for counts up to 1e12, one run at a time."""

from math import inf, sqrt

import numpy as np

from ..lanes import outline
from ..lanes.plain import exp, log, log1p
from ..parts import Apart
from .density import fall, log_peak
from .poisson import NEGLIGIBLE_MASS, SMALL_MEAN, SQUEEZE_EDGE
from .stream import Stream


@outline
def hat(n: float, p: float) -> tuple[float, float, float, float]:
    """Hörmann's a, b, α and v_r, the last two widened a little for safety."""
    sd = sqrt(n * p * (1.0 - p))
    b = 1.15 + 2.53 * sd
    return 0.0248 * b + 0.01 * p - 0.0873, b, 1.01 * (2.83 + 5.1 / b) * sd, 0.98 * (0.92 - 4.2 / b)


@outline
def _log_mass(k: float, n: float, p: float) -> float:
    if k == 0.0 or k == n:
        return n * (log(p) if k else log1p(-p))
    return log(n / (k * (n - k))) + log_peak(k, n - k) - fall(k, n - k, p, 1.0 - p)


@outline
def geometric_scale(p: float) -> float:
    return -1.0 / log1p(-p) if p > 0.0 else inf


class CountSampler(Apart):
    random = Stream()

    def geometric(self, scale: float) -> float:
        """The failures before the first success, given `geometric_scale` of its chance."""
        return np.floor(self.random.exponential() * scale) if scale < inf else inf

    def binomial(self, n: float, p: float) -> float:
        rare = min(p, 1.0 - p)
        count = self.by_inversion(n, rare) if n * rare < SMALL_MEAN else self.by_rejection(n, rare)
        return count if p <= 0.5 else n - count

    def by_inversion(self, n: float, p: float) -> float:
        u = self.random.unit()
        mass = exp(n * log1p(-p))
        odds = p / (1.0 - p)
        count = 0.0
        while (
            u >= mass and mass > NEGLIGIBLE_MASS and count < n
        ):  # rounding can leave the masses just short of 1
            count += 1.0
            u = u - mass
            mass = mass * (odds * (n + 1.0 - count) / count)
        return count

    def by_rejection(self, n: float, p: float) -> float:
        """Hörmann's (1993) transformed rejection with a squeeze."""
        a, b, height, squeeze = hat(n, p)
        while True:
            u = self.random.unit() - 0.5
            v = self.random.unit()
            edge = 0.5 - abs(u)
            k = np.floor((2.0 * a / edge + b) * u + n * p + 0.5)
            if edge >= SQUEEZE_EDGE and v <= squeeze:
                return k
            if 0.0 <= k <= n:
                relative = _log_mass(k, n, p) - _log_mass(np.floor((n + 1.0) * p), n, p)
                if log(v * height / (a / (edge * edge) + b)) <= relative:
                    return k
