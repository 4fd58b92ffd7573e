"""The quadrature for normal beliefs, whose axis u is x itself."""

from math import inf, sqrt

from ..lanes import Lanes, Scratch, exp, outline, plain
from ..lanes.elementary import HALF_LOG_TWO_PI
from ..parts import Array
from .quadrature import CURVES, PANEL_SDS, REACH, SHIFTED, Nodes, Quadrature

CERTAIN = 8.3  # standard deviations, past which the distribution function rounds to 1
# So that float64 can resolve a belief, its sd is at least this share of its mean, and at least this.
NARROWEST = 1e-10
LEAST_SD = 1e-150
LEAST_PANEL = 1e-15  # of its distance from 0, or the march would stand still


@outline
def normal_below(z: float) -> float:
    """Φ(z) to 1e-15, as ½ + φ(z)·(z + z³/3 + z⁵/15 + ...). Unlike erfc, it has the same bits everywhere."""
    if abs(z) > CERTAIN:
        return 1.0 if z > 0.0 else 0.0
    term = z
    series = 0.0
    odd = 1.0
    while series + term != series:
        series += term
        odd += 2.0
        term *= z * z / odd
    return min(max(0.5 + series * plain.exp(-0.5 * z * z - HALF_LOG_TWO_PI), 0.0), 1.0)


class NormalQuadrature(Quadrature):
    sds = Scratch(float)
    centres = Array(float, CURVES)

    def place(self, arm: int, first: float, second: float) -> None:
        """Its mean and its sd."""
        self.means[arm] = first
        self.sds[arm] = max(second, NARROWEST * abs(first), LEAST_SD)

    def under(self, arm: int, x: float) -> float:
        return normal_below((x - self.means[arm]) / self.sds[arm])

    def lay_out(self, side: int, arm: int, margin: float) -> None:
        centre = self.means[arm] - (margin if side == SHIFTED else 0.0)
        self.centres[side, arm] = centre
        self.lows[side, arm] = centre - REACH * self.sds[arm]
        self.highs[side, arm] = centre + REACH * self.sds[arm]

    def farthest(self) -> float:
        return inf

    def widest_panel(self, top: float) -> float:
        return inf

    def panel_for(self, side: int, arm: int, top: float, widest: float) -> float:
        return max(PANEL_SDS * self.sds[arm], LEAST_PANEL * abs(top))

    def nodes_at(self, u: Lanes) -> Nodes:
        return (u,)

    def density(self, side: int, arm: int, nodes: Nodes) -> Lanes:
        precision = 1.0 / self.sds[arm]
        z = (nodes[0] - self.centres[side, arm]) * precision
        return exp(-0.5 * z * z - HALF_LOG_TWO_PI) * precision

    def mass_below(self, side: int, arm: int, u: float) -> float:
        return normal_below((u - self.centres[side, arm]) / self.sds[arm])

    def chance_ahead(self, arm: int, other: int, margin: float) -> float:
        sd = sqrt(self.sds[arm] * self.sds[arm] + self.sds[other] * self.sds[other])
        return normal_below((self.means[arm] - self.means[other] - margin) / sd)
