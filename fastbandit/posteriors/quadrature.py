"""Chances that compare independent beliefs: which is the largest, and how far apart they are.

Each is a sum of ∫ f_i · Π_{j≠i} G_j, with f a density. For the largest, G_j is the distribution function
F_j(x). For all to lie within a margin m, x is the smallest value and G_j is F_j(x + m) − F_j(x).

The integrals march down an axis u on which every density is smooth, through panels of 16 Gauss–Legendre
nodes, each no wider than four local standard deviations of any arm. The same nodes integrate the densities to
give G. Here lanes hold a panel's nodes.
"""

from math import inf, sqrt

import numpy as np
from numba import float64
from numpy.polynomial import legendre

from ..lanes import Lanes, LanesType, Rows, Scratch, fma, lane, regrouped, sum_of_lanes
from ..lanes.elementary import zeros_like
from ..parts import Apart, Array, PreparedArray, Setting, Supplied

NODES = 16
PANEL = LanesType(float64, NODES)
PANEL_SDS = 4.0
FALL = 23.0  # of the log-density from its peak, past which a tail is left out
REACH = sqrt(2 * FALL)  # the same, in a normal density's standard deviations
LEAST_FACTOR = 1e-30  # G is divided by

# An arm has a curve on each side of a margin: its density at x, and at x + m.
AT_X = 0
SHIFTED = 1
CURVES = (2, "arms")

# The rows of the rule.
POSITIONS = 0
WEIGHTS = 1
SHARES = 2  # and one more for each further node

Nodes = tuple[Lanes, ...]  # whatever all densities share at a panel's nodes


def _rule() -> np.ndarray:
    """On [0, 1]: the nodes, their weights, and for each node its share of the integral up to every node."""
    nodes, weights = legendre.leggauss(NODES)
    cardinal = np.linalg.inv(legendre.legvander(nodes, NODES - 1))
    shares = legendre.legval(nodes, legendre.legint(cardinal, lbnd=-1))
    rule = np.vstack([(nodes + 1) / 2, weights / 2, shares / 2]).ravel()
    return np.round(rule * 2**40) / 2**40  # so that every machine's linear algebra gives the same bits


RULE = _rule()


class Quadrature(Apart):
    """`place` each arm's belief, and then ask. `among` is true for the arms that a question is about."""

    rule = PreparedArray(float)
    means = Scratch(float)
    lows = Array(float, CURVES)  # where in u each curve is not negligible
    highs = Array(float, CURVES)
    starts = Scratch(float)  # G at the top of the panel

    def _prepare(self, setting: Setting) -> Supplied:
        return {"rule": RULE}

    # What a family of beliefs supplies.

    def place(self, arm: int, first: float, second: float) -> None:
        """Take an arm's two parameters, and set its mean."""
        raise NotImplementedError

    def under(self, arm: int, x: float) -> float:
        """The arm's distribution function."""
        raise NotImplementedError

    def lay_out(self, side: int, arm: int, margin: float) -> None:
        """Put a curve on the axis, and set its `lows` and `highs`."""
        raise NotImplementedError

    def farthest(self) -> float:
        """Where the axis ends, as far as float64 can tell."""
        raise NotImplementedError

    def widest_panel(self, top: float) -> float:
        """From `top` down, whatever the curves are."""
        raise NotImplementedError

    def panel_for(self, side: int, arm: int, top: float, widest: float) -> float:
        """How wide a panel from `top` down may be, for this curve."""
        raise NotImplementedError

    def nodes_at(self, u: Lanes) -> Nodes:
        raise NotImplementedError

    def density(self, side: int, arm: int, nodes: Nodes) -> Lanes:
        """In u."""
        raise NotImplementedError

    def mass_below(self, side: int, arm: int, u: float) -> float:
        raise NotImplementedError

    def chance_ahead(self, arm: int, other: int, margin: float) -> float:
        """The chance that `arm` exceeds `other` by more than `margin`, which may be negative."""
        raise NotImplementedError

    # The questions.

    def chances_of_largest(self, among: Rows, chances: Rows) -> None:
        """Fill `chances` with each arm's chance of being the largest."""
        self.open_chances(chances)
        for arm in range(self.arms):
            if among[arm]:
                self.lay_out(AT_X, arm, 0.0)
        self.close_chances(chances, self.add_chances(among, inf, -inf, chances))

    def are_within(self, among: Rows, margin: float, probability: float) -> bool:
        """Whether `chance_within` is over `probability`.

        Usually the two farthest arms settle it: they differ if each lies on its own side of a gap.
        """
        low = -1
        high = -1
        for arm in range(self.arms):
            if among[arm] and (low < 0 or self.means[arm] < self.means[low]):
                low = arm
            if among[arm] and (high < 0 or self.means[arm] >= self.means[high]):
                high = arm
        gap_start = 0.5 * (self.means[low] + self.means[high] - margin)
        apart = self.under(low, gap_start) * (1.0 - self.under(high, gap_start + margin))
        return 1.0 - apart > probability and self.chance_within(among, margin) > probability

    def chance_within(self, among: Rows, margin: float) -> float:
        """The chance that no two arms differ by more than `margin`."""
        top = self.farthest()
        lowest = inf
        bottom = -inf
        for arm in range(self.arms):
            if among[arm]:
                self.lay_out(AT_X, arm, margin)
                self.lay_out(SHIFTED, arm, margin)
                top = min(top, self.highs[AT_X, arm])
                lowest = min(lowest, self.lows[AT_X, arm])
                bottom = max(bottom, self.lows[SHIFTED, arm])
        chance = 1.0  # that all lie above the axis, and so within the margin of the range's end
        for arm in range(self.arms):
            if among[arm]:
                below = self.mass_below(AT_X, arm, top)
                self.starts[arm] = self.mass_below(SHIFTED, arm, top) - below
                chance *= 1.0 - below
        while top > max(bottom, lowest):
            width = self.panel_width(among, 2, top)
            chance += self.chance_within_panel(among, top, width)
            top -= width
        return min(chance, 1.0)

    # Their panels.

    def open_chances(self, chances: Rows) -> None:
        for arm in range(self.arms):
            chances[arm] = 0.0
            self.starts[arm] = 1.0

    def close_chances(self, chances: Rows, total: float) -> None:
        for arm in range(self.arms):
            chances[arm] /= total

    def add_chances(self, among: Rows, ceiling: float, floor: float, chances: Rows) -> float:
        """Add each arm's chance of being the largest between two values of u, and return their total."""
        top = -inf
        bottom = floor
        for arm in range(self.arms):
            if among[arm]:
                top = max(top, self.highs[AT_X, arm])
                bottom = max(bottom, self.lows[AT_X, arm])
        top = min(top, ceiling)
        total = 0.0
        while top > bottom:
            width = min(self.panel_width(among, 1, top), top - floor)
            total += self.add_panel_chances(among, top, width, chances)
            top = max(top - width, floor)
        return total

    def add_panel_chances(self, among: Rows, top: float, width: float, chances: Rows) -> float:
        nodes = self.nodes_at(self.positions(top, width))
        product = self.weights(width)
        total = 0.0
        # The first pass takes the product of all G, and the second divides by each.
        for second_pass in range(2):
            for arm in range(self.arms):
                if among[arm] and self.highs[AT_X, arm] > top - width:
                    density = self.density(AT_X, arm, nodes)
                    factor, end = self.descend(self.starts[arm], width, density)
                    if second_pass:
                        share = density * product / factor
                        chance = sum_of_lanes(share)
                        chances[arm] += chance
                        total += chance
                        self.note_largest(share, nodes)
                        self.starts[arm] = end
                    else:
                        product *= factor
        return total

    def note_largest(self, masses: Lanes, nodes: Nodes) -> None:
        """Is told one arm's chance of being the largest at each node."""

    def chance_within_panel(self, among: Rows, top: float, width: float) -> float:
        nodes = self.nodes_at(self.positions(top, width))
        product = self.weights(width)  # of the G of the arms so far
        total = zeros_like(product)  # of the terms in which one of those arms is the smallest
        for arm in range(self.arms):
            if among[arm]:
                density = self.density(AT_X, arm, nodes)
                change = self.density(SHIFTED, arm, nodes) - density
                factor, self.starts[arm] = self.descend(self.starts[arm], width, change)
                total = fma(total, factor, density * product)
                product *= factor
        return sum_of_lanes(total)

    def panel_width(self, among: Rows, sides: int, top: float) -> float:
        width = self.widest_panel(top)
        for arm in range(self.arms):
            for side in range(sides if among[arm] else 0):
                width = self.narrowed(side, arm, top, width)
        return width

    def narrowed(self, side: int, arm: int, top: float, width: float) -> float:
        """The width of a panel from `top` down, if it is to suit this curve too."""
        high = self.highs[side, arm]
        if not self.lows[side, arm] < top < high + width:
            return width
        start = min(top, high)
        return min(max(top - start, self.panel_for(side, arm, start, width)), width)

    def positions(self, top: float, width: float) -> Lanes:
        return top - width * regrouped(self.rule, PANEL)[POSITIONS]

    def weights(self, width: float) -> Lanes:
        return width * regrouped(self.rule, PANEL)[WEIGHTS]

    def descend(self, start: float, width: float, slope: Lanes) -> tuple[Lanes, float]:
        """G at a panel's nodes and at its bottom, from G at its top and its slope at the nodes."""
        rule = regrouped(self.rule, PANEL)
        integral = zeros_like(slope)
        for node in range(NODES):
            integral = fma(rule[SHARES + node], lane(slope, node), integral)
        at_nodes = max(start - width * integral, LEAST_FACTOR)
        return at_nodes, start - width * sum_of_lanes(slope * rule[WEIGHTS])
