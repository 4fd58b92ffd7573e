"""What a bandit study saves of each case."""

from dataclasses import dataclass

from ...studies import ArmFacts


@dataclass(frozen=True, kw_only=True)
class BanditFacts(ArmFacts):
    slope: float = 0.0  # Lai and Robbins's, where the environment has one
    leaps: bool = False
    watched: tuple[str, ...] = ()
