"""The belief about rates that campaigns use: a weak Beta prior, centred on the arms' pooled rate."""

from ..lanes import outline


@outline
def prior_rate(successes: float, trials: float, all_successes: float, all_trials: float) -> float:
    """The pooled rate, brought near enough to the arm's own counts for those to overrule it."""
    pooled = (all_successes + 0.5) / (max(all_trials, all_successes) + 1.0)
    room = max(trials, successes) + 1.0
    return min(max(pooled, (successes - 1.0) / room), (successes + 2.0) / room)


@outline
def pooled_shapes(successes: float, trials: float, rate: float) -> tuple[float, float]:
    """The belief's a and b, given `prior_rate`. The prior's smaller shape is 1.

    Successes can exceed trials, where those are weighted by a season or by how many are reported yet.
    """
    smaller = min(rate, 1.0 - rate)
    return rate / smaller + successes, (1.0 - rate) / smaller + max(trials - successes, 0.0)
