"""Saving, extending, precision and checkpoints: however a study is run, it gives the same bits."""

import errno
import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest

import fastbandit as fb
from fastbandit.engine.devices.cpu import CpuPlayer
from fastbandit.storage import archive, checkpoint

from .helpers import ADS, assert_same_tables
from .test_own_code import queue

STUDIES = {
    "named arms": lambda **options: fb.simulate(
        {"a": fb.Bernoulli({"x": 0.2, ("y", 1): 0.4}), 2: fb.Bernoulli([0.1, 0.2, 0.3])},
        {"t": fb.Thompson([2, 3])} | fb.grid(fb.EpsilonGreedy, epsilon=[0.1, 0.2]),
        horizon=900,
        **options,
    ),
    "table": lambda **options: fb.simulate(fb.Table({"a": [0, 1], "b": [1, 1]}), fb.Thompson(), **options),
    "track": lambda **options: fb.track(fb.Gaussian(5), fb.UnbiasedStep(0.1), horizon=3000, **options),
    "evolve": lambda **options: fb.evolve(
        queue, {"wait": 0, "clock": 0}, {"service": 0.5}, horizon=9, **options
    ),
}


def study(**options):
    return fb.simulate(
        ADS, [fb.Uniform(), fb.EpsilonGreedy()], **{"horizon": 2000, "runs": 2500, "seed": 1} | options
    )


@pytest.mark.parametrize("runs", [70, 1300])
@pytest.mark.parametrize("name", STUDIES)
def test_a_loaded_result_is_whole_and_goes_on(name, runs, tmp_path):
    result = STUDIES[name](runs=runs, seed=2**70)
    result.save(tmp_path / "first")
    fb.load(tmp_path / "first").save(tmp_path / "second")
    loaded = fb.load(tmp_path / "second")
    assert_same_tables(loaded, result)
    assert loaded.trace(5).equals(result.trace(5))
    assert_same_tables(loaded.extend(1).extend(1500, threads=2), STUDIES[name](runs=runs + 1501, seed=2**70))
    assert_same_tables(loaded, result)


@pytest.mark.parametrize(
    "value",
    [
        fb.Gaussian.random(3, 1, 2, sd=[1, 2, 3], drift=0.1),
        fb.Bernoulli.random(3, (2, 3)),
        fb.Poisson.schedule({1: {"a": 1}, 9: {"a": 2}}, ramp=True),
        fb.Table([[1, 2]], resample=True),
        fb.Log({"a": [1, 0], 3: [2]}),
        fb.Batched(fb.UCB(step=fb.PolynomialStep(0.6)), 5, 7),
        fb.Design(range(10, 99, 10), equivalence=(0.1, 0.9), control="a", control_share=0.3),
    ],
    ids=repr,
)
def test_parts_are_stored_as_their_calls(value):
    encoder = archive.Encoder()
    assert archive.decode(json.loads(json.dumps(encoder.encode(value))), encoder.arrays) == value


def test_damaged_and_newer_files_are_refused_by_name(tmp_path, monkeypatch):
    result, path = study(runs=50, horizon=9), tmp_path / "r.npz"
    result.save(path)
    whole = path.read_bytes()
    flipped = bytes([whole[len(whole) // 2] ^ 1]).join(
        [whole[: len(whole) // 2], whole[len(whole) // 2 + 1 :]]
    )
    for content in b"", b"a,b\n", whole[:-100], flipped:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"r\.npz is damaged"):
            fb.load(path)
    np.savez(path, header=np.array([{}]))  # a pickle
    with pytest.raises(ValueError, match="damaged"):
        fb.load(path)
    with monkeypatch.context() as newer:
        newer.setattr(archive, "FORMAT", 3)
        result.save(path)
    with pytest.raises(ValueError, match=r"r\.npz has format 3"):
        fb.load(path)


OWN = """
import sys, fastbandit as fb
class Loyal(fb.Policy):
    def choose(self, step):
        return {arm}
    def learn(self, arm, reward):
        pass
{action}
"""


def test_users_results_need_their_code_only_to_play(tmp_path):
    def script(arm, action):
        command = [sys.executable, "-c", OWN.format(arm=arm, action=action)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    script(0, "fb.simulate(fb.Bernoulli([0, 1]), Loyal(), horizon=5).save('r.npz')")
    result = fb.load(tmp_path / "r.npz")
    assert result.summary().regret.item() == 5
    for play in result.trace, lambda: result.extend(5), lambda: result.arms(per_run=True):
        with pytest.raises(ValueError, match="__main__:Loyal is missing"):
            play()
    assert script(0, "print(fb.load('r.npz').extend(5).summary().runs.item())").stdout == "1005\n"
    assert "has changed" in script(1, "fb.load('r.npz').extend(5)").stderr


@pytest.mark.parametrize("options", [{}, {"runs": None, "precision": 0.015}], ids=["runs", "precision"])
def test_a_full_disk_loses_no_finished_work(options, tmp_path, monkeypatch):
    path, played, play, fsync, writes = tmp_path / "c.npz", [], CpuPlayer.play, os.fsync, []

    def every_third_write_fails(descriptor):
        writes.append(descriptor)
        if len(writes) % 3 == 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    monkeypatch.setattr(checkpoint, "INTERVAL", 0)
    monkeypatch.setattr(checkpoint, "SHARE", 1e9)
    monkeypatch.setattr(os, "fsync", every_third_write_fails)
    monkeypatch.setattr(
        CpuPlayer, "play", lambda self, runs, *rest: played.append(runs.runs) or play(self, runs, *rest)
    )
    for _ in range(99):
        try:
            result = study(seed=None, checkpoint=path, threads=1, **options)
            break
        except OSError:
            assert [file.name for file in tmp_path.iterdir()] == ["c.npz"]
    assert len(writes) > 9
    assert sum(played) < 4 * len(result.runs())
    monkeypatch.undo()
    assert_same_tables(result, study(seed=result.seed, **options))
    assert_same_tables(fb.load(path), result)


def test_resumes_after_kill_9(tmp_path):
    path = tmp_path / "c.npz"
    call = f"fb.simulate(fb.{ADS}, fb.Uniform(), horizon=50_000, runs=8000, checkpoint={str(path)!r})"
    script = f"import fastbandit as fb; fb.storage.checkpoint.INTERVAL = 0; {call}"
    with subprocess.Popen([sys.executable, "-c", script]) as child:
        while child.poll() is None and not (path.exists() and any(archive.read(path, {}).statistics)):
            time.sleep(0.01)
        child.kill()
    partial, result = fb.load(path), eval(call)
    assert "unfinished" in repr(partial)
    assert partial.runs().equals(result.runs().head(len(partial.runs())))
    assert_same_tables(result, fb.simulate(ADS, fb.Uniform(), horizon=50_000, runs=8000, seed=result.seed))


@pytest.mark.parametrize(
    "change", [{"seed": 2}, {"horizon": 8}, {"runs": 51}, {"record": [3, 9]}, {"precision": 0.1}]
)
def test_another_studys_checkpoint_is_kept(change, tmp_path):
    options = {"runs": 50, "horizon": 9, "checkpoint": tmp_path / "c.npz"}
    study(**options)
    before = options["checkpoint"].read_bytes()
    with pytest.raises(ValueError, match=f"another study, which differs in its {next(iter(change))}"):
        study(**options | change)
    assert options["checkpoint"].read_bytes() == before


def test_a_checkpoint_tells_tables_apart_and_spares_other_files(tmp_path):
    fb.simulate(fb.Table(np.zeros((999, 2))), fb.Thompson(), runs=2, checkpoint=tmp_path / "c")
    with pytest.raises(ValueError, match="another study"):
        fb.simulate(fb.Table(np.ones((999, 2))), fb.Thompson(), runs=2, checkpoint=tmp_path / "c")
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(ValueError, match="not a result"):
        study(checkpoint=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def interrupt_after(monkeypatch, stretches):
    played, play = [], CpuPlayer.play

    def play_or_stop(self, runs, *rest):
        played.append(runs)
        if len(played) > stretches:
            raise KeyboardInterrupt
        return play(self, runs, *rest)

    monkeypatch.setattr(CpuPlayer, "play", play_or_stop)


def test_an_interrupted_checkpoint_opens_with_the_runs_that_it_has(tmp_path, monkeypatch):
    policies = {"a": fb.Uniform(), "b": fb.EpsilonGreedy(), "c": fb.UCB()}
    options = {"horizon": 10_000, "runs": 96, "seed": 1, "threads": 1}
    with monkeypatch.context() as patch:
        interrupt_after(patch, 4)  # of 32 runs each
        with pytest.raises(KeyboardInterrupt):
            fb.simulate(ADS, policies, checkpoint=tmp_path / "c", **options)
    fb.load(tmp_path / "c").save(tmp_path / "copy")
    partial, whole = fb.load(tmp_path / "copy"), fb.simulate(ADS, policies, **options)
    assert (partial.finished, whole.finished) == (False, True)
    assert "unfinished: 128 of the study's 288 runs, and none yet for 1 more" in repr(partial)
    assert partial.summary().runs.tolist() == [96, 32]
    assert partial.runs().equals(whole.runs().head(128))
    assert len(partial.arms(per_run=True)) == 1280
    regret = whole.runs().regret.to_numpy()
    assert partial.compare("a").difference.item() == (regret[96:128] - regret[:32]).mean()
    assert len(partial.plot().axes) == 4
    assert_same_tables(partial.extend(4), whole.extend(4))


def test_a_checkpoint_with_no_runs_says_so(tmp_path, monkeypatch):
    interrupt_after(monkeypatch, 0)
    with pytest.raises(KeyboardInterrupt):
        study(checkpoint=tmp_path / "c", threads=1)
    with pytest.raises(ValueError, match="no runs yet"):
        fb.load(tmp_path / "c")


@pytest.mark.parametrize("threads", [1, 2])
def test_finished_runs_are_saved_while_the_next_are_played(threads, tmp_path, monkeypatch):
    path, play, seen = tmp_path / "c", CpuPlayer.play, []

    def stall_after_two(self, runs, requests, report):
        deadline = time.monotonic() + 60
        while runs.first == 64 and not seen and time.monotonic() < deadline:
            report(0)
            seen.extend(
                outcome.runs
                for outcome in archive.read(path, {}).statistics
                if outcome and outcome.runs == 64
            )
        return play(self, runs, requests, report)

    fb.simulate(ADS, fb.Uniform(), horizon=5)
    monkeypatch.setattr(checkpoint, "INTERVAL", 0.5)
    monkeypatch.setattr(CpuPlayer, "play", stall_after_two)
    fb.simulate(ADS, fb.Uniform(), horizon=10_000, runs=96, threads=threads, checkpoint=path)
    assert seen == [64]
