"""The steps at which curves are kept."""

from collections.abc import Sized

import numpy as np

from .. import checks

MOST_RECORDED = 10**6
DEFAULT_RECORDED = 1000


def default_record(horizon: int) -> np.ndarray:
    """Half evenly spaced and half geometrically, to look right on linear and logarithmic axes alike."""
    if horizon <= DEFAULT_RECORDED:
        return np.arange(1, horizon + 1, dtype=np.int64)
    half = DEFAULT_RECORDED // 2
    even = np.arange(1, half + 1, dtype=np.int64) * horizon // half
    # Geometric steps end where they grow wider than the even ones, so that no interval is a sliver.
    ratio = horizon ** (1 / half)
    handover = even[np.searchsorted(even, min(even[0] / (ratio - 1), horizon))]
    geometric = np.geomspace(1, handover, int(np.log(handover) / np.log(ratio)) + 1).round().astype(np.int64)
    return np.union1d(geometric, even[even >= handover])


def checked_record(record: object, horizon: int) -> np.ndarray:
    if not isinstance(record, Sized) or isinstance(record, str):
        raise TypeError(f"record must be a sequence of steps, such as [10, 100], not {checks.brief(record)}")
    checks.whole("the number of recorded steps", len(record), 1, MOST_RECORDED)
    steps = checks.array("record", sorted(record) if isinstance(record, set) else record, 1, horizon).ravel()
    fractional = steps[steps % 1 != 0]
    if fractional.size:
        raise ValueError(f"a recorded step must be a whole number, not {fractional[0]:g}")
    return np.unique(steps).astype(np.int64)
