"""The means that each run starts with."""

import dataclasses
from collections.abc import Hashable
from typing import cast

import numpy as np
import pandas as pd

from ...engine import Machine, Process, Stretch
from ...environments import Environment, setting_in
from ...parts import Curve, PerArm, PerRun, Setting, Tally, Total
from ...results import Piece, as_index
from ...results.tables import stacked_table
from ...studies import Case, Study
from ...studies.playing import play_again, tally_cells
from .facts import BanditFacts
from .process import Bandit


class Instance(Process, lanes=True):
    """It lasts one step. Its environment has the same name as a `Bandit`'s, and so the same streams."""

    environment: Environment
    study_horizon: int

    means = PerArm(float)
    steps = PerRun(float, 1.0)

    _outputs = (Curve("steps"), Total("steps"), Tally("means"))

    def setting(self, horizon: int, seed: int) -> Setting:
        setting = setting_in(self.environment, self.study_horizon, seed)
        if setting.features:
            raise ValueError("instances() needs arms with means of their own, and these depend on a context")
        return setting

    def step(self, step: int) -> None:
        self.environment._first_means(self.means)


def first_means(study: Study[BanditFacts], machine: Machine) -> pd.DataFrame:
    """A row for each environment, run and arm."""
    cases: dict[Hashable, Case[BanditFacts]] = {}
    for case in study.cases:
        labels = {name: label for name, label in case.labels.items() if name != "policy"}
        if labels.get("environment") not in cases:
            process = Instance(cast(Bandit, case.process).environment, study.horizon)
            cases[labels.get("environment")] = Case(labels, process, case.facts)
    study = dataclasses.replace(study, cases=tuple(cases.values()))
    marks = [np.array([1]) for _ in cases]
    played = play_again(study, Stretch(0, study.runs), marks, tally_cells, machine)
    pieces: list[Piece] = []
    for case, tallies in zip(study.cases, played, strict=True):
        names = as_index(case.facts.arms)
        run, arm = np.divmod(np.arange(study.runs * len(names)), len(names))
        pieces.append({"run": run, "arm": names[arm], "mean": tallies["means"].T.ravel()})
    return stacked_table(study.cases, pieces)
