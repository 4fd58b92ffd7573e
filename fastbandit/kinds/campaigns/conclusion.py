"""A campaign's answer, in a few sentences."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import pandas as pd

from ...results.rounding import chance, roughly
from ...results.tables import by_environment, label_of
from ...studies import t95
from .facts import readable_names
from .gains import gain_of
from .plan import days_in_words
from .units import has_values, outcome_of

if TYPE_CHECKING:
    from .result import CampaignResult


def conclusion(result: "CampaignResult", baseline: Hashable) -> list[str]:
    """For each scenario: the best plan against the baseline, and then against the next best."""
    cases = result.study.cases
    label = cases[0].labels["plan"] if baseline is None else label_of(cases, "plan", baseline)
    paragraphs = []
    for opening, rows in by_environment(result.summary()):
        first, *others = _Words(result, rows).paragraphs(label)
        paragraphs += [opening + first, *others]
    return paragraphs


class _Words:
    def __init__(self, result: "CampaignResult", rows: pd.DataFrame) -> None:
        """`rows` are one scenario's, of the summary."""
        self.result = result
        self.rows = rows
        self.names = readable_names(result.study.cases)
        self.best, *self.others = rows["regret"].sort_values(kind="stable").index
        self.outcome = outcome_of(result.study.cases[self.best].facts)
        self.has_values = has_values(result._market)
        self.days = days_in_words(result.horizon)

    def paragraphs(self, baseline: Hashable) -> list[str]:
        if not self.others:
            return [f"{self._alone()} Its chance of shipping the wrong arm is {self._risk(self.best)}."]
        second = self.others[0]
        rival = next((place for place in self.others if self.rows["plan"][place] == baseline), second)
        best = self._name(self.best)
        opening = f"{best} does best: over {self.days} it"
        if not self._is_clear(second):
            opening = f"{best} and {self._name(second)} are too close to call: over {self.days} the first"
        paragraphs = [f"{opening} {self._against(rival)}"]
        return (
            paragraphs
            if rival == second
            else [*paragraphs, f"Against the next best plan, it {self._against(second)}"]
        )

    def _name(self, place: int) -> str:
        return f"“{self.names[self.rows['plan'][place]]}”"

    def _compared(self, rival: int) -> dict[str, float]:
        return gain_of(*(self.result.statistics[place].per_run["regret"] for place in (self.best, rival)))

    def _is_clear(self, rival: int) -> bool:
        gain = self._compared(rival)
        return bool(gain["gain"] > t95(self.result.study.runs) * gain["gain_se"])

    def _against(self, rival: int) -> str:
        gain = self._compared(rival)
        amount = roughly(gain["gain"])
        more = f"{amount} more in value" if self.has_values else f"{amount} more {self.outcome}"
        total = self.rows["value"][rival]
        share = f" ({roughly(100 * gain['gain'] / total)}%)" if total else ""
        return (
            f"brings about {more}{share} than {self._name(rival)}, and between"
            f" {roughly(gain['gain_q05'])} and"
            f" {roughly(gain['gain_q95'])} more in nine campaigns out of ten. Its chance of shipping the"
            f" wrong arm is {self._risk(self.best)}, against {self._risk(rival)}."
        )

    def _alone(self) -> str:
        totals = self.result.statistics[self.best].per_run["value"]
        low, high = (roughly(end, 3) for end in pd.Series(totals).quantile([0.05, 0.95]))
        units = "in value" if self.has_values else self.outcome
        return (
            f"{self._name(self.best)} brings about {roughly(totals.mean(), 3)} {units} over {self.days}:"
            " between"
            f" {low} and {high} in nine campaigns out of ten. That is"
            f" {roughly(self.rows['regret'][self.best])} less than knowing the best arm from the start"
            " would bring."
        )

    def _risk(self, place: int) -> str:
        return chance(self.rows["wrong_winner"][place])
