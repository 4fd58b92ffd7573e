"""Adaptive trials with binary outcomes, which drop arms and stop."""

from ...results import Kind
from .calibration import calibrate
from .design import Design
from .result import TrialResult
from .verb import trial

KIND = Kind(TrialResult, f"{__name__}.command")
