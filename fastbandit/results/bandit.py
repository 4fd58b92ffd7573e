"""The tables of a bandit study."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import checks
from ..engine.jobs import Schema, Stretch
from ..engine.outcomes import Outcome, quantiles
from ..lanes import Part
from ..precision import t95
from .base import Result, as_index

if TYPE_CHECKING:
    from .bandit_plots import BanditPlots

QUANTILE_COLUMNS = ("regret_q05", "regret_q50", "regret_q95")


class BanditResult(Result):
    """What `simulate` returns. Every table is a plain DataFrame, in the order that policies were given."""

    kind = "simulate"

    def summary(self) -> pd.DataFrame:
        """A row for each policy, at the horizon."""
        return self._with_parameters(self._table(map(self._summary, self.outcomes)))

    def _summary(self, outcome: Outcome) -> dict[str, Any]:
        regret, reward = outcome.totals["regret"], outcome.totals["total_reward"]
        return {
            "runs": outcome.runs,
            "regret": regret.mean,
            "regret_se": regret.se,
            **dict(zip(QUANTILE_COLUMNS, quantiles(outcome.per_run["regret"].copy()), strict=True)),
            "total_reward": reward.mean,
            "total_reward_se": reward.se,
            "reward": reward.mean / self.horizon,
            "optimal": outcome.totals["total_optimal"].mean / self.horizon,
        }

    def curves(self) -> pd.DataFrame:
        """A row for each policy and recorded step. `reward` and `optimal` average since the last one."""
        return self._curves(map(self._curve, self.outcomes))

    def _curve(self, outcome: Outcome) -> dict[str, np.ndarray]:
        regret, reward, optimal = outcome.curves.values()
        steps = np.diff(self.study.marks, prepend=0)
        return {
            "regret": regret.mean,
            "regret_se": regret.se,
            **dict(zip(QUANTILE_COLUMNS, outcome.quantiles, strict=True)),
            "reward": reward.mean / steps,
            "reward_se": reward.se / steps,
            "optimal": optimal.mean / steps,
            "optimal_se": optimal.se / steps,
        }

    def runs(self) -> pd.DataFrame:
        """A row for each policy and run."""
        return self._table(
            {
                "run": np.arange(outcome.runs),
                "regret": outcome.per_run["regret"],
                "total_reward": outcome.per_run["total_reward"],
                "optimal": outcome.per_run["total_optimal"] / self.horizon,
            }
            for outcome in self.outcomes
        )

    def arms(self, per_run: bool = False) -> pd.DataFrame:
        """A row for each policy and arm or, playing the runs again, for each policy, run and arm."""
        if checks.flag("per_run", per_run):
            return self._arms_per_run()
        tallies = (outcome.tallies["pulls"] for outcome in self.outcomes)
        return self._table(
            {"arm": names, "pulls": pulls.mean, "pulls_se": pulls.se, "share": pulls.mean / self.horizon}
            for names, pulls in zip(self._arm_names(), tallies, strict=True)
        )

    def _arms_per_run(self) -> pd.DataFrame:
        runs, pieces = self.study.runs, []
        steps = [self.study.marks] * len(self.outcomes)  # a leaping run depends on them
        played = self._replay(Stretch(0, runs), steps, _tally_cells)
        for names, outcome, (_, cells) in zip(self._arm_names(), self.outcomes, played, strict=True):
            pulls, rewards = (half.T.ravel() for half in np.split(cells[:, : outcome.runs], 2))
            run, arm = np.divmod(np.arange(len(pulls)), len(names))
            pieces.append(
                {"run": run, "arm": names[arm], "pulls": pulls.astype(np.int64), "total_reward": rewards}
            )
        return self._table(pieces)

    def trace(self, run: int = 0) -> pd.DataFrame:
        """One run, played again: a row for each policy and step. If long or leaping, the recorded ones."""
        return self._table(
            {"step": trace["step"], "arm": names[trace["arm"].astype(int)]}
            | {"reward": trace["reward"], "regret": trace["regret"]}
            for names, trace in zip(self._arm_names(), self._traces(run), strict=True)
        )

    def compare(self, baseline: Any) -> pd.DataFrame:
        """Each other policy's regret minus the baseline's, paired run by run, with a 95% interval."""
        cases = self.study.cases
        label = self._label_of(baseline)
        regrets = {
            (case.labels.get("environment"), case.labels["policy"]): outcome.per_run["regret"]
            for case, outcome in zip(cases, self.outcomes, strict=True)
        }
        pieces = []
        for (environment, policy), regret in regrets.items():
            theirs = regrets.get((environment, label), regret)  # an unfinished checkpoint may lack them
            runs = min(len(regret), len(theirs))
            paired = regret[:runs] - theirs[:runs]
            mean = paired.mean()
            se = paired.std(ddof=1) / runs**0.5 if runs > 1 else np.nan
            half = t95(runs) * se
            row = {"difference": mean, "difference_se": se, "low": mean - half, "high": mean + half}
            rows = 0 if policy == label or (environment, label) not in regrets else 1
            pieces.append({name: np.full(rows, value) for name, value in row.items()})
        return self._table(pieces)

    def _label_of(self, baseline: Any) -> Hashable:
        labels = {case.labels["policy"]: case.facts["call"] for case in self.study.cases}
        for label, call in labels.items():
            if baseline == label or (isinstance(baseline, Part) and repr(baseline) == call):
                return label
        raise ValueError(
            f"no policy is labelled {checks.brief(baseline)}; there are {checks.brief(list(labels), 300)}"
        )

    def _arm_names(self) -> list[pd.Index]:
        return [as_index(case.facts["arms"]) for case in self.study.cases]

    @property
    def plot(self) -> "BanditPlots":
        """Call it for an overview, or one of its methods for a single plot."""
        from .bandit_plots import BanditPlots

        return BanditPlots(self)


def _tally_cells(schema: Schema) -> range:
    return range(schema.total_cells().stop, schema.cells)
