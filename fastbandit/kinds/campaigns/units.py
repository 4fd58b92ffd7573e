"""What a campaign's numbers count, in its user's words."""

from .facts import CampaignFacts
from .market import Market

SHORTEST_WORD = 4  # letters, so that a column called "n" or "cv" does not become a unit


def outcome_of(facts: CampaignFacts) -> str:
    """The name of the column of successes, where it is a plain word."""
    is_word = facts.outcome and len(facts.outcome) >= SHORTEST_WORD
    return str(facts.outcome) if is_word else "conversions"


def has_values(market: Market) -> bool:
    return not isinstance(market.value, float) or market.value != 1


def units_of(facts: CampaignFacts, market: Market) -> str:
    """Of regret and gain."""
    return "value" if has_values(market) else outcome_of(facts)
