"""Calls that suit rewards of a given scale, for the messages that refuse a policy."""

import math

from ..environments.scales import Scale

UCB1_SD = 0.5  # the largest sd of a reward in [0, 1], for which c = √2 is meant


def gaussian_thompson_for(scale: Scale | None) -> str:
    if scale is None:
        return "GaussianThompson(prior_mean=..., prior_sd=..., noise_sd=...)"
    width = scale.width or abs(scale.centre) or 1.0
    centre = round(scale.centre, 1 - math.floor(math.log10(width)))
    noise_sd = scale.sd or width / 100  # it must be positive, even where rewards are certain
    return (
        f"GaussianThompson(prior_mean={centre:.15g}, prior_sd={_rough(width)}, noise_sd={_rough(noise_sd)})"
    )


def gamma_thompson_for(scale: Scale, counts: bool, family: str | None) -> str:
    """Either prior is worth one event, at the rate that the middle arm has."""
    rate = 1 / scale.centre if counts else scale.centre
    named = f", family={family!r}" if family else ""
    return f"GammaThompson(prior=(1, {_rough(rate)}){named})"


def ucb_for(scale: Scale | None) -> str:
    if scale is None or not scale.sd:
        return "UCB()"
    return f"UCB(c={_rough(math.sqrt(2) * scale.sd / UCB1_SD)})"


def _rough(value: float) -> str:
    """Two significant digits, with no exponent unless one is needed."""
    rounded = float(f"{value:.2g}")
    return f"{rounded:g}"
