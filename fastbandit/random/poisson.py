"""Poisson draws: inversion for small means, and Hörmann's (1993) transformed rejection for the rest."""

from math import floor, sqrt

from ..lanes import Lanes, any_lane, exp, inline, log, log_gamma, refuse, where
from ..lanes.elementary import zeros_like
from .generator import Generator

SMALL_MEAN = 16.0  # under it, inversion is the quicker
NEGLIGIBLE_MASS = 1e-18
SQUEEZE_EDGE = 0.07  # Hörmann's squeeze holds for uniforms at least this far from 0 and 1
LARGEST_MEAN = 1e9  # the acceptance test loses a digit for each power of ten, and has five left here


@inline
def poisson(mean: Lanes, stream: Generator, spare: Generator) -> Lanes:
    """Takes one uniform from `stream` whatever the mean, and any others from `spare`."""
    if any_lane(~((mean >= 0.0) & (mean <= LARGEST_MEAN))):
        refuse("the mean of a Poisson draw must be between 0 and 1e9")
    u = stream.unit()
    large = spare.everywhere() & (mean >= SMALL_MEAN)
    count = _by_inversion(where(large, 0.0, mean), u)
    if any_lane(large):
        count = where(large, _by_rejection(max(mean, SMALL_MEAN), u, large, spare), count)
    return count


@inline
def _by_inversion(mean: Lanes, u: Lanes) -> Lanes:
    count = zeros_like(u)
    mass = exp(-mean)
    k = 0.0
    beyond = u >= mass
    while any_lane(beyond):
        k += 1.0
        count += where(beyond, 1.0, 0.0)
        u = u - mass
        mass = mass * (mean * (1.0 / k))
        beyond &= (u >= mass) & (mass > NEGLIGIBLE_MASS)  # rounding can leave the masses just short of 1
    return count


@inline
def hat(mean: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Hörmann's a, b, 1/α and v_r. The last two are widened: as published, they miss by up to 0.6%."""
    b = 0.931 + 2.53 * sqrt(mean)
    height = 1.1239 + 1.1328 / (b - 3.4)
    squeeze = 0.9277 - 3.6224 / (b - 2.0)
    return 0.02483 * b - 0.059, b, 1.01 * height, 0.98 * squeeze


@inline
def _by_rejection(mean: Lanes, u: Lanes, wanted: Lanes, spare: Generator) -> Lanes:
    a, b, height, squeeze = hat(mean)
    count = zeros_like(u)
    log_mean = log(mean)
    while any_lane(wanted):
        position = spare.position()
        v = spare.unit()
        following = spare.unit()
        spare.rewind(~wanted, position)
        edge = 0.5 - abs(u - 0.5)
        k = floor((2.0 * a / edge + b) * (u - 0.5) + mean + 0.43)
        count = where(wanted, k, count)
        wanted &= (edge < SQUEEZE_EDGE) | (v > squeeze)
        if any_lane(wanted):
            log_mass = k * log_mean - mean - log_gamma(max(k, 0.0) + 1.0)
            wanted &= ~((k >= 0.0) & (log(v * height / (a / (edge * edge) + b)) <= log_mass))
        u = following
    return count
