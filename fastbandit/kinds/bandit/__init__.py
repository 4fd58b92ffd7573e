"""Policies playing environments, judged by their regret."""

from ...results import Kind
from .explanation import explain
from .result import BanditResult
from .verb import simulate

KIND = Kind(BanditResult, f"{__name__}.command")
