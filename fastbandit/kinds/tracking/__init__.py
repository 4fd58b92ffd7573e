"""Step-size rules following the rewards of one arm."""

from ...results import Kind
from .result import TrackResult
from .verb import track

KIND = Kind(TrackResult, f"{__name__}.command")
