"""Quantiles of the normal and Beta distributions, in plain Python that a policy may call."""

from math import erfc, exp, inf, log, sqrt

from ..lanes.elementary import HALF_LOG_TWO_PI, STIRLING

NORMAL_ROUNDS = 3
LARGEST_SHAPE = 1e10
STIRLING_FROM = 10.0
MOST_ROUNDS = 100  # two or three are usual
CONVERGED = 1e-4  # in the tail's logarithm, before a last step that cubes it
MOST_TERMS = 10**6  # of the continued fraction. At the median it needs about √(a + b), and in a tail about 20
LAST_TERM = 1e-14


def normal_quantile(p: float) -> float:
    """The z under which a standard normal draw falls with probability `p`.

    Args:
        p: From 0 to 1.

    >>> round(normal_quantile(0.975), 9)
    1.959963985
    """
    if not 0 <= p <= 1:
        raise ValueError("normal_quantile() needs a probability, from 0 to 1")
    tail = min(p, 1.0 - p)
    z = 0.0 if tail == 0.5 else inf
    if 0 < tail < 0.5:
        z = _rough_normal_quantile(log(tail))
        for _ in range(NORMAL_ROUNDS):  # Newton's method, on the tail's logarithm
            log_tail = log(max(erfc(z / sqrt(2)) / 2, tail / 2, 5e-324))
            z += (log_tail - log(tail)) * exp(log_tail + z * z / 2 + HALF_LOG_TWO_PI)
    return -z if p < 0.5 else z


def _rough_normal_quantile(log_tail: float) -> float:
    """Of the upper tail, to 3e-3 (Abramowitz and Stegun, 26.2.22)."""
    t = sqrt(-2 * log_tail)
    return t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t))


def beta_quantile(p: float, a: float, b: float) -> float:
    """The x under which a draw from Beta(a, b) falls with probability `p`.

    Args:
        p: From 0 to 1.
        a, b: The shapes: positive, and at most 1e10.

    >>> round(beta_quantile(0.25, 2, 1), 9)
    0.5
    """
    if not (0 <= p <= 1 and 0 < a <= LARGEST_SHAPE and 0 < b <= LARGEST_SHAPE):
        raise ValueError("beta_quantile() needs a probability, and two positive shapes of at most 1e10")
    if p == 0 or p == 1:
        return float(p)
    # The upper tail of one Beta is the lower tail of its mirror image.
    mirrored = p > 0.5
    log_odds = _log_odds_at(log(min(p, 1.0 - p)), float(b if mirrored else a), float(a if mirrored else b))
    x, rest, _, _ = _from_log_odds(log_odds)
    return rest if mirrored else x


def _log_odds_at(log_tail: float, a: float, b: float) -> float:
    """Where the lower tail has this logarithm. That is concave in the log-odds, so the search converges."""
    log_beta = _log_gamma(a) + _log_gamma(b) - _log_gamma(a + b)
    log_odds = _first_guess(log_tail, a, b)
    for _ in range(MOST_ROUNDS):
        x, rest, log_x, log_rest = _from_log_odds(log_odds)
        log_density = a * log_x + b * log_rest - log_beta
        is_low = x * (b + 1) < rest * (a + 1)  # the fraction converges quickly only on the nearer side
        ratio = _tail_over_density(x if is_low else rest, a if is_low else b, b if is_low else a)
        if not is_low:
            ratio = exp(-log_density) - ratio
        excess = log_density + log(ratio) - log_tail
        # Halley's step, held within twice Newton's.
        bend = (a * rest - b * x) * ratio - 1
        log_odds -= excess * ratio / min(max(1 - excess * bend / 2, 0.5), 2.0)
        if abs(excess) < CONVERGED:
            break
    return log_odds


def _first_guess(log_tail: float, a: float, b: float) -> float:
    """Abramowitz and Stegun, 26.5.22, which is meant for shapes over 1."""
    z = _rough_normal_quantile(log_tail)
    spread_a = 1 / (2 * max(a, 1.0) - 1)
    spread_b = 1 / (2 * max(b, 1.0) - 1)
    spread = (spread_a + spread_b) / 2
    bend = (z * z - 3) / 6
    w = z * sqrt(spread + bend * spread * spread) - (spread_b - spread_a) * (bend + 5 / 6 - 2 / 3 * spread)
    return log(a / b) - 2 * w


def _from_log_odds(log_odds: float) -> tuple[float, float, float, float]:
    """x and 1 − x, and then their logarithms."""
    odds = exp(-abs(log_odds))
    larger = 1 / (1 + odds)
    log_larger = log(larger)
    if log_odds > 0:
        return larger, odds * larger, log_larger, log_larger - log_odds
    return odds * larger, larger, log_larger + log_odds, log_larger


def _tail_over_density(x: float, a: float, b: float) -> float:
    """I_x(a, b) over x^a·(1 − x)^b / B(a, b), by the continued fraction of DiDonato and Morris (1992)."""
    shortfall = a - (a + b) * x + 1
    # The last two convergents are `older` over `older_under`, and `value` over 1.
    value = (a + 1) / (a * shortfall)
    older = 0.0
    older_under = value
    for term in range(1, MOST_TERMS):
        middle = a + 2 * term - 1
        inverse = 1 / (middle * (middle + 2))
        share = term * (b - term) * x * (middle + 2) * inverse
        above = (a + term - 1) * (a + b + term - 1) * x * share * (middle + 2) * inverse
        below = term + share + (a + term) * (shortfall + term * (2 - x)) * middle * inverse
        scale = 1 / (below + above * older_under)
        newer = (below * value + above * older) * scale
        change = newer - value
        older = value * scale
        older_under = scale
        value = newer
        if abs(change) <= LAST_TERM * value:
            break
    return value


def _log_gamma(x: float) -> float:
    """`math.lgamma` has neither lanes nor the same bits on every machine."""
    product = 1.0
    while x < STIRLING_FROM:
        product *= x
        x += 1
    inverse = 1 / x
    series = 0.0
    for coefficient in STIRLING:
        series = series * inverse * inverse + coefficient
    return (x - 0.5) * log(x) - x + HALF_LOG_TWO_PI + series * inverse - log(product)
