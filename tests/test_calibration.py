"""Finding thresholds and sample sizes, in Python and with the command."""

import dataclasses
import io
import json

import numpy as np
import pandas as pd
import pytest

import fastbandit as fb
from fastbandit.cli import main

from .helpers import assert_summary, assert_within
from .test_trials import ADAPTR

RUNS = 4000
SEARCH_ERROR = (0.05 * 0.95 / RUNS) ** 0.5
NULL = fb.Bernoulli([0.2, 0.2])
BETTER = fb.Bernoulli([0.2, 0.3])


def test_a_stated_inferiority_is_kept():
    null, design = fb.Bernoulli([0.25] * 3), dataclasses.replace(ADAPTR, superiority=0.9, inferiority=0.005)
    found = fb.calibrate(null, design, runs=RUNS, seed=1)
    assert found == dataclasses.replace(design, superiority=found.superiority)
    assert_summary(fb.trial(null, found, runs=8000, seed=2), "superiority", 0.05, SEARCH_ERROR)


def test_a_fixed_design_of_ten_arms():
    null = fb.Bernoulli([0.3] * 10)
    found = fb.calibrate(null, fb.Design([1000], "equal"), runs=RUNS, seed=1)
    assert found.inferiority < 0.1 < 1 - found.superiority
    assert "inferiority" in repr(found)
    assert_summary(fb.trial(null, found, runs=8000, seed=2), "superiority", 0.05, SEARCH_ERROR)


def test_the_worst_of_several_scenarios_is_held_and_looks_keep_their_shape():
    scenarios = [fb.Gaussian([0, 0, -1]), fb.Gaussian([0, 0, 0]), fb.Gaussian([0, 0, 1])]
    design = fb.Design([50, 100, 200], control=0, superiority=[1, 0.999, 0.99])
    found = fb.calibrate(scenarios, design, rate="false_positive", runs=RUNS, seed=1)
    tails = 1 - np.array(found.superiority)
    assert tails / tails[-1] == pytest.approx([0, 0.1, 1])
    assert found.inferiority == pytest.approx(tails)
    rates = fb.trial(dict(enumerate(scenarios)), found, runs=8000, seed=2).summary()
    assert_within(rates.false_positive.max(), 0.05, SEARCH_ERROR, rates.false_positive_se.max())


def test_a_rate_that_jumps_is_held_under_the_target():
    design = fb.Design([2], control=0)  # one in eight trials has a success against a failure
    null = fb.Bernoulli([0.5, 0.5])
    assert (
        fb.trial(null, fb.calibrate(null, design, runs=RUNS, seed=1), seed=1).summary().superiority.item()
        == 0
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: fb.calibrate(fb.Bernoulli([0.1, 0.9]), fb.Design([200]), runs=500),
            "no threshold.*false_positive",
        ),
        (
            lambda: fb.calibrate(NULL, fb.Design(range(50, 999, 50), inferiority=0.2), runs=500),
            "lower inferiority",
        ),
        (lambda: fb.calibrate(NULL, fb.Design([9]), rate="power"), "rate must be"),
        (lambda: fb.calibrate(NULL, fb.Design([9]), runs=50), "too few"),
        (lambda: fb.calibrate(NULL, fb.Design([9]), checkpoint="c"), "no checkpoint"),
        (lambda: fb.sample_size(NULL, fb.Poisson([1, 2]), fb.Design([9])), "Poisson"),
        (lambda: fb.sample_size(NULL, BETTER, fb.Design([9]), power=0.04), "must be over"),
        (lambda: fb.sample_size(BETTER, NULL, fb.Design([9], control=1), runs=500), "no size"),
    ],
)
def test_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("start", [1, 100, 10**7])
def test_two_proportions(start):
    """By enumeration, the power is 0.7998 at 460 subjects and 0.8014 at 462. A search errs by 1.5%."""
    found = fb.sample_size(NULL, BETTER, fb.Design([start], "equal", control=0), seed=1)
    assert found.looks[-1] == pytest.approx(461, rel=0.06)
    assert_within(found.superiority, 0.9496, (0.05 * 0.95 / 20_000) ** 0.5)


def test_only_the_looks_are_scaled():
    design = fb.Design([10, 20, 40], lag=30, burn_in=7, control=0)
    scenarios = {"null": fb.Gaussian([0, 0, 0]), "real": fb.Gaussian([0, 0, 0.3])}
    found = fb.sample_size(*scenarios.values(), design, power=0.9, runs=RUNS, seed=1)
    assert (found.lag, found.burn_in) == (30, 7)
    assert np.divide(found.looks, found.looks[-1]) == pytest.approx([0.25, 0.5, 1], abs=0.005)
    summary = fb.trial(scenarios, found, runs=8000, seed=2).summary()
    assert_within(summary.false_positive[0], 0.05, SEARCH_ERROR, summary.false_positive_se[0])
    assert_within(summary.power[1], 0.9, (0.9 * 0.1 / RUNS) ** 0.5 * 2, summary.power_se[1])


def test_the_smallest_design_keeps_its_looks_apart():
    found = fb.sample_size(
        fb.Bernoulli([0.5] * 2),
        fb.Bernoulli([0, 1]),
        fb.Design(range(10, 501, 10), control=0),
        runs=1000,
        seed=1,
    )
    assert found.looks == range(1, 51)


STUDY = """seed = 1
runs = 2000
environments.null.means = [0.2, 0.2]
environments.better.means = [0.2, 0.3]
[[designs]]
looks = [100, 200]
control = 0
"""


def test_the_commands_agree_with_python(tmp_path, capsys):
    (tmp_path / "s.toml").write_text(STUDY)
    design = fb.Design([100, 200], control=0)
    expected = {
        "calibrate": fb.calibrate(NULL, design, runs=2000, seed=1),
        "sample-size": fb.sample_size(NULL, BETTER, design, runs=2000, seed=1),
    }
    for name, found in expected.items():
        main([name, str(tmp_path / "s.toml"), "--format", "csv", "--progress", "--out", str(tmp_path / name)])
        printed = capsys.readouterr()
        table = pd.read_csv(io.StringIO(printed.out))
        assert (table.design[0], *table.look, table.superiority[0]) == (
            repr(found),
            *found.looks,
            found.superiority,
        )
        assert "tries" in printed.err
        assert "false_positive" in printed.err
        assert "report.html" in json.loads((tmp_path / name / "study.json").read_text())["files"]


@pytest.mark.parametrize(
    ("line", "study", "message"),
    [
        ("sample-size --null nul", STUDY, "did you mean null"),
        ("sample-size --null null --null better", STUDY, "must be left"),
        ("sample-size", "environment.means = [0.1, 0.1]\n[[designs]]\nlooks = [9]", "needs two scenarios"),
        ("calibrate", "environment.means = [0.1, 0.1]", "no [[designs]]"),
        ("run --horizon 9", STUDY, "--horizon does not apply"),
    ],
)
def test_the_commands_refuse(line, study, message, tmp_path, capsys):
    (tmp_path / "s.toml").write_text(study)
    with pytest.raises(SystemExit, match="2"):
        main([*line.split(), str(tmp_path / "s.toml")])
    assert message in capsys.readouterr().err
