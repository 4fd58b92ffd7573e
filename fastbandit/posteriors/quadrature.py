"""The chance that each arm's Beta variable is the largest, and that all lie within a margin of each other.

Both are sums of ∫ f_i · Π_{j≠i} G_j, with f a density. For the largest, G_j is the distribution function
F_j(x). For a margin m, x is the smallest value and G_j is F_j(x + m) − F_j(x). They are integrated in the
log-odds u of x/(1 − m), where every density is smooth, marching down through panels of 16 Gauss–Legendre
nodes, each no wider than four local standard deviations of any arm. The same nodes integrate the densities to
give G.

Here lanes hold a panel's nodes. The error is under 1e-7 for shapes from 0.001 to 1e8.
"""

from math import inf, sqrt

import numpy as np
from numba import float64
from numpy.polynomial import legendre

from ..lanes import (
    Lanes,
    LanesType,
    Rows,
    Scratch,
    exp,
    fma,
    lane,
    log,
    outline,
    plain,
    regrouped,
    sum_of_lanes,
)
from ..lanes.elementary import zeros_like
from ..parts import Apart, PreparedArray, Setting, Supplied
from ..random.density import below, log_peak

SMALLEST_SHAPE = 1e-3
LARGEST_SHAPE = 1e8
NODES = 16
PANEL = LanesType(float64, NODES)
FALL = 23.0  # of the log-density from its peak, past which a tail is left out
FAR = 40.0  # a value of u at which x is 1 − m, to float64
# The search for a tail's end starts so many standard deviations out, but no further than this in log-odds.
FIRST_GUESS = 7.0
FARTHEST_GUESS = 3.3
CLOSE_ENOUGH = 0.05  # of the distance from the mode
LARGEST_EXPONENT = 700.0  # that float64 can take
WIDEST_U = 300.0  # up to which products of x and 1 − x cannot underflow
PANEL_GROWTH = 0.4  # a panel may be this share of its distance from 0 wide

# The rows of the rule.
POSITIONS = 0
WEIGHTS = 1
SHARES = 2  # and one more for each further node


def _rule() -> np.ndarray:
    """On [0, 1]: the nodes, their weights, and for each node its share of the integral up to every node."""
    nodes, weights = legendre.leggauss(NODES)
    cardinal = np.linalg.inv(legendre.legvander(nodes, NODES - 1))
    shares = legendre.legval(nodes, legendre.legint(cardinal, lbnd=-1))
    rule = np.vstack([(nodes + 1) / 2, weights / 2, shares / 2]).ravel()
    return np.round(rule * 2**40) / 2**40  # so that every machine's linear algebra gives the same bits


RULE = _rule()


@outline
def _upper_end(a: float, b: float) -> float:
    """In log-odds. The fall is convex, so Newton's steps end at or beyond the root."""
    mode = plain.log(a / b)
    entropy = a * plain.log1p(b / a) + b * plain.log1p(a / b)
    y = mode + min(FIRST_GUESS * sqrt(1.0 / a + 1.0 / b), FARTHEST_GUESS)
    change = inf
    while abs(change) > CLOSE_ENOUGH * (y - mode):
        x, rest = plain.logistic(y)
        change = ((a + b) * plain.softplus(-y) + b * y - entropy - FALL) / (b * x - a * rest)
        y -= change
    return y


@outline
def _to_u(y: float, shift: float, margin: float) -> float:
    """Where x + shift has the log-odds y."""
    if margin == 0.0:
        return y
    x, rest = plain.logistic(y)
    if shift:
        return plain.log(max(x - shift, 0.0)) + plain.softplus(y)
    return -plain.softplus(-y) - plain.log(max(rest - margin, 0.0))


@outline
def _width(n: float, u: float, shift: float, margin: float) -> float:
    """Four local standard deviations, in u."""
    up, down = plain.logistic(min(max(u, -WIDEST_U), WIDEST_U))
    up = up * (1.0 - margin)
    down = down * (1.0 - margin)
    return 4.0 * sqrt((up + shift) * (down + (margin - shift)) / n) / (up * down) * (1.0 - margin)


class Quadrature(Apart):
    """Arms whose a is 0 take no part."""

    rule = PreparedArray(float)
    log_betas = Scratch(float)  # ln B(a, b)
    starts = Scratch(float)  # G at the top of the panel
    lows = Scratch(float)  # where in u each density is not negligible
    highs = Scratch(float)
    shifted_lows = Scratch(float)
    shifted_highs = Scratch(float)

    def _prepare(self, setting: Setting) -> Supplied:
        return {"rule": RULE}

    def chances_of_largest(self, a: Rows, b: Rows, chances: Rows) -> None:
        """Fill `chances` with each arm's chance of being the largest."""
        top = -inf
        bottom = -inf
        for arm in range(self.arms):
            if a[arm]:
                self.survey(arm, a[arm], b[arm], 0.0)
                top = max(top, self.highs[arm])
                bottom = max(bottom, self.lows[arm])
                self.starts[arm] = 1.0
        total = self.integrate(a, b, 0.0, top, bottom, chances)
        for arm in range(self.arms):
            chances[arm] /= total

    def chance_within(self, a: Rows, b: Rows, margin: float, scratch: Rows) -> float:
        """The chance that no two arms differ by more than `margin`."""
        top = FAR
        lowest = inf
        bottom = -inf
        for arm in range(self.arms):
            if a[arm]:
                self.survey(arm, a[arm], b[arm], margin)
                top = min(top, self.highs[arm])
                lowest = min(lowest, self.lows[arm])
                bottom = max(bottom, self.shifted_lows[arm])
        up, down = plain.logistic(max(top, -LARGEST_EXPONENT))
        x = up * (1.0 - margin)
        rest = down * (1.0 - margin)
        all_above = 1.0 if top == FAR else 0.0
        for arm in range(self.arms):
            if a[arm] and (top > bottom or all_above):
                under = below(a[arm], b[arm], x, rest + margin)
                self.starts[arm] = below(a[arm], b[arm], x + margin, rest) - under
                all_above *= 1.0 - under
        return all_above + self.integrate(a, b, margin, top, max(bottom, lowest), scratch)

    def survey(self, arm: int, a: float, b: float, margin: float) -> None:
        """Note an arm's normalising constant, and where its density lies."""
        low = -_upper_end(b, a)
        high = _upper_end(a, b)
        self.log_betas[arm] = -a * plain.log1p(b / a) - b * plain.log1p(a / b) - log_peak(a, b)
        self.lows[arm] = _to_u(low, 0.0, margin)
        self.highs[arm] = _to_u(high, 0.0, margin)
        self.shifted_lows[arm] = _to_u(low, margin, margin)
        self.shifted_highs[arm] = _to_u(high, margin, margin)

    def panel_width(self, a: Rows, b: Rows, margin: float, top: float) -> float:
        """As wide as the densities that it meets allow. With a margin, each is met on two sides."""
        width = max(2.0, PANEL_GROWTH * abs(top))  # the logistic function has poles at ±πi
        sides = 2 if margin > 0.0 else 1
        for arm in range(self.arms):
            for side in range(sides if a[arm] > 0.0 else 0):
                low = self.lows[arm]
                high = self.highs[arm]
                if side:
                    low = self.shifted_lows[arm]
                    high = self.shifted_highs[arm]
                start = min(top, high)
                n = a[arm] + b[arm]
                if low < top < high + width:
                    own = min(_width(n, start, side * margin, margin), width)
                    own = min(_width(n, start - own, side * margin, margin), own)
                    width = min(max(top - start, own), width)
        return width

    def integrate(self, a: Rows, b: Rows, margin: float, top: float, bottom: float, sums: Rows) -> float:
        """Fill `sums` with each arm's integral, and return their total."""
        rule = regrouped(self.rule, PANEL)
        total = 0.0
        log_span = plain.log1p(-margin)
        for arm in range(self.arms):
            sums[arm] = 0.0
        while top > bottom:
            width = self.panel_width(a, b, margin, top)
            u = top - width * rule[POSITIONS]
            log_up = min(u, 0.0) - log(1.0 + exp(-abs(u))) + log_span
            log_down = log_up - u
            log_rest = log_down  # of 1 − x, and of x + m
            log_shifted = log_up
            if margin:
                log_rest = log(exp(log_down) + margin)
                log_shifted = log(exp(log_up) + margin)
            logs = (log_up, log_down, log_rest, log_shifted, log_up + log_down - log_span)
            product = width * rule[WEIGHTS]
            # The first pass takes the product of all G, and the second divides by each.
            for second_pass in range(2):
                for arm in range(self.arms):
                    if a[arm] and (margin or self.highs[arm] > top - width):
                        density, factor, end = self.over_panel(arm, a[arm], b[arm], margin, width, logs)
                        if second_pass:
                            share = sum_of_lanes(density * product / factor)
                            sums[arm] = sums[arm] + share
                            total = total + share
                            self.starts[arm] = end
                        else:
                            product *= factor
            top -= width
        return total

    def over_panel(
        self, arm: int, a: float, b: float, margin: float, width: float, logs: tuple[Lanes, ...]
    ) -> tuple[Lanes, Lanes, float]:
        """An arm's density and G at the nodes, and G at the bottom of the panel."""
        log_up, log_down, log_rest, log_shifted, log_slope = logs
        rule = regrouped(self.rule, PANEL)
        scale = log_slope - self.log_betas[arm]
        density = exp(fma(a - 1.0, log_up, fma(b - 1.0, log_rest, scale)))
        change = density
        if margin:
            change = exp(fma(a - 1.0, log_shifted, fma(b - 1.0, log_down, scale))) - density
        integral = zeros_like(change)
        for node in range(NODES):
            integral = fma(rule[SHARES + node], lane(change, node), integral)
        start = self.starts[arm]
        at_nodes = max(start - width * integral, 1e-30)  # which is divided by
        return density, at_nodes, start - width * sum_of_lanes(change * rule[WEIGHTS])
