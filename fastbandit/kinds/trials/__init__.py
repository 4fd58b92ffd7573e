"""Adaptive trials with binary or normal outcomes, which drop arms and stop."""

from ...results import Kind
from .calibration import calibrate
from .design import Design
from .result import TrialResult
from .sizing import sample_size
from .verb import trial

KIND = Kind(TrialResult, f"{__name__}.command")
