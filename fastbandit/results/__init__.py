"""What a study returns: tables and plots."""

import os

from ..storage.archive import checked_path, read
from .bandit import BanditResult
from .base import Result
from .evolution import EvolveResult
from .tracking import TrackResult
from .trials import TrialResult

__all__ = ["BanditResult", "EvolveResult", "Result", "TrackResult", "TrialResult", "load"]


def load(path: str | os.PathLike[str]) -> Result:
    """A result that was saved, or a checkpoint with the runs that it has. Tables need no code of yours."""
    kind, study, outcomes, version = read(checked_path("path", path))
    if not any(outcomes):
        raise ValueError(
            f"{path} is the checkpoint of an unfinished study, with no runs yet: make the same call to go on"
        )
    for cls in Result.__subclasses__():
        if cls.kind == kind:
            return cls(study, outcomes, version=version)
    raise ValueError(f"{path} holds a result of {kind!r}, which this version of fastbandit does not know")
