"""What a campaign saves of each case."""

import dataclasses
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...environments import Counts, Environment
from ...studies import ArmFacts, Case
from .plan import Plan


@dataclass(frozen=True, kw_only=True)
class CampaignFacts(ArmFacts):
    name: str = ""  # of the plan, in words
    # The counts that the rates come from, if there are any.
    successes: Sequence[float] = ()
    trials: Sequence[float] = ()
    outcome: str | None = None
    exact: bool = False  # whether their rates were taken as the truth

    @classmethod
    def of(cls, environment: Environment, plan: Plan, days: int, certain: bool) -> Self:
        ships = plan.days is not None and plan.days < days
        name = plan.name if ships else dataclasses.replace(plan, days=None).name
        counts = environment._counts()
        if counts is None:
            return cls(arms=environment.names, name=name)
        return cls(
            arms=environment.names,
            name=name,
            successes=counts.successes.tolist(),
            trials=counts.trials.tolist(),
            outcome=counts.outcome,
            exact=certain,
        )

    @property
    def counts(self) -> Counts | None:
        if not self.trials:
            return None
        return Counts(self.arms, np.array(self.successes), np.array(self.trials), self.outcome)


def readable_names(cases: Sequence[Case[CampaignFacts]]) -> dict[Hashable, str]:
    """By label: the user's own label, or else the plan's name, unless another plan has that too."""
    names = {}
    for case in cases:
        label = case.labels["plan"]
        is_own = label != case.facts.call and case.facts.family is None
        names[label] = str(label) if is_own else case.facts.name
    shared = {name for name, count in Counter(names.values()).items() if count > 1}
    return {label: str(label) if name in shared else name for label, name in names.items()}
