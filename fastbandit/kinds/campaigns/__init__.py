"""Campaigns that are played day by day, and tomorrow's split."""

from ...results import Kind
from .allocation import allocate
from .plan import Plan
from .result import CampaignResult
from .verb import campaign

KIND = Kind(CampaignResult, f"{__name__}.command")
