"""The kinds of study. Each has a package with its verb, process, result, plots and commands.

To add one, write its package and name it in this file.
"""

from . import bandit, campaigns, evolution, identification, tracking, trials
from .bandit import explain, simulate
from .campaigns import Plan, allocate, campaign
from .evolution import evolve
from .identification import characteristic_time, identify
from .tracking import track
from .trials import Design, calibrate, sample_size, trial

KINDS = (bandit.KIND, tracking.KIND, evolution.KIND, trials.KIND, campaigns.KIND, identification.KIND)

__all__ = [
    "Design",
    "Plan",
    "allocate",
    "calibrate",
    "campaign",
    "characteristic_time",
    "evolve",
    "explain",
    "identify",
    "sample_size",
    "simulate",
    "track",
    "trial",
]
