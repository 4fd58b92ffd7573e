"""The same bits however a study is run, in bounded memory, until it is interrupted."""

import os
import re
import signal
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastbandit as fb
from fastbandit.engine.devices import cpu
from fastbandit.lanes.compiler import layout
from fastbandit.studies.marks import default_record

from .helpers import ADS, assert_same_tables

STUDIES = {
    "thompson": lambda **options: fb.simulate(ADS, fb.Thompson(), horizon=700, **options),
    "small prior": lambda **options: fb.simulate(ADS, fb.Thompson((0.3, 0.3)), horizon=99, **options),
    "testbed": lambda **options: fb.simulate(
        fb.Gaussian.random(10), fb.EpsilonGreedy(), horizon=700, **options
    ),
}


@pytest.mark.parametrize("lanes", [1, 8, 32])
def test_same_bits_at_every_width(width, lanes):
    expected = [study(runs=1003, seed=7) for study in STUDIES.values()]
    width(lanes)
    for study, result in zip(STUDIES.values(), expected, strict=True):
        assert_same_tables(study(runs=1003, seed=7), result)


@pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)
def test_same_bits_whatever_the_threads_runs_and_pauses(study, monkeypatch):
    one = study(runs=3000, seed=7, threads=1)
    assert_same_tables(study(runs=3000, seed=7, threads=3), one)
    assert study(runs=100, seed=7).runs().equals(one.runs()[:100])
    assert not study(runs=100, seed=8).runs().equals(one.runs()[:100])
    monkeypatch.setattr(cpu.Pace, "steps", property(lambda self: 7, lambda self, steps: None), raising=False)
    assert_same_tables(study(runs=3000, seed=7), one)


def test_streams_ignore_labels_order_and_recording():
    alone = fb.simulate(ADS, fb.Thompson(), horizon=50, seed=1).runs()
    among = fb.simulate(ADS, {"a": fb.Uniform(), "b": fb.Thompson()}, horizon=50, seed=1, record=[7]).runs()
    assert among.query("policy == 'b'").regret.tolist() == alone.regret.tolist()


def test_a_fresh_seed_is_kept():
    first, second = (fb.simulate(ADS, fb.Uniform(), horizon=20) for _ in range(2))
    assert first.seed != second.seed
    assert_same_tables(first, fb.simulate(ADS, fb.Uniform(), horizon=20, seed=first.seed))


HEEDS_CTRL_C = "import signal; signal.signal(2, signal.default_int_handler)"  # a background job would not
SCRIPT = """
import fastbandit as fb
result = fb.simulate(fb.Bernoulli([0.3, 0.5, 0.4]), fb.Thompson(), horizon=200, runs=200, seed=7)
print(result.curves().to_csv())
"""


def test_same_bits_in_fresh_processes_on_a_cold_cache_and_without_avx2_or_fma(tmp_path):
    targets = [{}, {}, {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}]
    environments = [os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)} | target for target in targets]
    command = [sys.executable, "-c", SCRIPT]
    children = [subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) for env in environments]
    printed = [child.communicate()[0] for child in children]
    cached = subprocess.run(command, env=environments[0], capture_output=True, text=True, check=True).stdout
    assert set(printed) == {cached}
    assert "regret_se" in cached
    assert list(tmp_path.rglob("*.nbc"))


def test_parameters_do_not_recompile():
    fb.simulate(fb.Bernoulli([0.1, 0.2]), fb.EpsilonGreedy(0.1), horizon=5)
    before = layout.view_type.cache_info().misses
    fb.simulate(ADS, [fb.EpsilonGreedy(1), fb.EpsilonGreedy(0, initial=[1] * 10)], horizon=9).trace()
    assert layout.view_type.cache_info().misses == before


def test_no_array_of_runs_by_steps():
    fb.simulate(ADS, fb.Uniform(), horizon=5)
    tracemalloc.start()
    fb.simulate(ADS, fb.Uniform(), horizon=100_000, runs=10_000, threads=2).curves()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6  # such an array would take 8e9


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_study(threads):
    study = (
        f"fb.simulate(fb.Bernoulli([.5, .5]), fb.Uniform(), horizon=1e12, threads={threads}, progress=True)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", f"{HEEDS_CTRL_C}; import fastbandit as fb; {study}"], stderr=subprocess.PIPE
    ) as child:
        try:
            seen = b""
            while not re.search(rb"[MG] steps/s", seen) and (more := child.stderr.read1()):
                seen += more
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]
        finally:
            child.kill()


@given(st.integers(1, 10**12) | st.integers(900, 5000))
def test_default_record(horizon):
    steps = default_record(horizon)
    assert (steps[0], steps[-1]) == (1, horizon)
    assert min(horizon, 500) <= len(steps) <= 1000
    assert 0 < np.diff(steps, prepend=0).min() <= np.diff(steps, prepend=0).max() <= horizon / 450 + 1
    assert (steps[1:] <= 1.07 * steps[:-1] + 1).all()


def test_progress_goes_to_standard_error(capsys):
    fb.simulate(ADS, fb.Uniform(), horizon=10)
    assert capsys.readouterr() == ("", "")
    fb.simulate(ADS, fb.Uniform(), horizon=10, progress=True)
    printed = capsys.readouterr()
    assert (printed.out, "steps" in printed.err) == ("", True)


@pytest.mark.parametrize("arms", [1, 4, 8, 9, 10, 16, 17])
def test_every_pull_is_counted_and_finds_its_mean(arms):
    """Up to 16 arms, pulls share one word and means are looked up in registers."""
    means = np.arange(arms) / 32
    result = fb.simulate(
        fb.Gaussian(means, sd=0), fb.ExploreThenCommit(3), horizon=70_000, runs=40, record=[1]
    )
    pulls = [*[3] * (arms - 1), 70_000 - 3 * (arms - 1)]
    assert result.arms().pulls.tolist() == pulls
    assert result.summary().total_reward.item() == means @ pulls
