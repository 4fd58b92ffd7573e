"""Finding the best arm, on a fixed budget or at a fixed risk."""

from ...results import Kind
from .complexity import characteristic_time
from .result import IdentifyResult
from .verb import identify

KIND = Kind(IdentifyResult, f"{__name__}.command")
