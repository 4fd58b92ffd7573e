"""What a new kind of study must get right, since shared code relies on it."""

from collections import Counter

import numpy as np
import pytest

import fastbandit as fb
from fastbandit.cli.commands import KIND_MODULES
from fastbandit.engine import Job, Process
from fastbandit.kinds import KINDS
from fastbandit.parts import Curve, Part, Setting, is_users
from fastbandit.results.drawing import Plots
from fastbandit.studies import policy_cases


def repeated(names):
    return [name for name, count in Counter(names).items() if count > 1]


def descendants(cls):
    return {cls}.union(*map(descendants, cls.__subclasses__()))


def test_parts_have_names_of_their_own_since_files_find_them_by_name():
    assert repeated(cls.__qualname__ for cls in descendants(Part) if not is_users(cls)) == []


def test_kinds_have_names_of_their_own_in_saved_results_and_in_study_files():
    assert repeated(kind.result.kind for kind in KINDS) == []
    assert repeated(module.VERB.key for module in KIND_MODULES) == []


def test_no_case_is_built_for_a_policy_that_cannot_play():
    with pytest.raises(ValueError, match="needs rewards from 0 to 1"):
        policy_cases(fb.Gaussian([0, 5]), fb.Thompson(), build=lambda *_: pytest.fail("it was built"))


def test_a_process_must_be_on_lanes():
    with pytest.raises(TypeError, match="lanes=True"):
        type("Plain", (Process,), {})


def test_a_process_must_have_a_total():
    class OnlyCurves(Process, lanes=True):
        level = fb.PerRun(float)
        _outputs = (Curve("level"),)

        def setting(self, horizon, seed):
            return Setting((0,), horizon, seed)

    with pytest.raises(TypeError, match="must record a Total"):
        Job(OnlyCurves(), np.array([1]), seed=1, device="cpu")


def test_plots_must_say_what_a_sweep_draws():
    with pytest.raises(TypeError, match="needs a swept_column"):
        type("Bare", (Plots,), {})
