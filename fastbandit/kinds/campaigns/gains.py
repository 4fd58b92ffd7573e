"""What one plan gains over another that met the same rates."""

import numpy as np

from ...engine.statistics import quantiles
from ...results.tables import paired, paired_difference


def gain_of(regret: np.ndarray, baselines: np.ndarray) -> dict[str, float]:
    mean = paired_difference(baselines, regret)
    gains = paired(baselines, regret)
    chance_better = (gains > 0).mean()
    low, _, high = quantiles(gains)
    return {
        "gain": mean["difference"],
        "gain_se": mean["difference_se"],
        "gain_q05": low,
        "gain_q95": high,
        "chance_better": chance_better,
    }
