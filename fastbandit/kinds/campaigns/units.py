"""What a campaign's numbers count, in its user's words."""

from .facts import CampaignFacts
from .market import Market


def outcome_of(facts: CampaignFacts) -> str:
    """The name of the column of successes, where there was one."""
    return facts.outcome or "conversions"


def has_values(market: Market) -> bool:
    return not isinstance(market.value, float) or market.value != 1


def units_of(facts: CampaignFacts, market: Market) -> str:
    """Of regret and gain."""
    return "value" if has_values(market) else outcome_of(facts)
