"""Logs whose arms were not randomised evenly."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import fastbandit as fb
from fastbandit.cli import main

from .helpers import assert_frequencies, assert_same_tables, assert_summary

# Old users convert more, and mostly saw A. Within each kind of user, B is the better.
USERS = {("old", "A"): (90, 45), ("old", "B"): (10, 6), ("new", "A"): (30, 3), ("new", "B"): (270, 54)}
FRAME = pd.DataFrame(
    {"user": user, "arm": arm, "r": int(row < won), "p": rows / (100 if user == "old" else 300)}
    for (user, arm), (rows, won) in USERS.items()
    for row in range(rows)
)
TRUTH = [0.25 * 0.5 + 0.75 * 0.1, 0.25 * 0.6 + 0.75 * 0.2]


def read(frame=FRAME, **options):
    return fb.read_log(frame, arm="arm", reward="r", **options)


@pytest.mark.parametrize(
    "options", [{"propensity": "p"}, {"segment": "user"}, {"segment": ["user"], "propensity": 3}], ids=str
)
def test_weighing_undoes_simpsons_paradox(options, tmp_path):
    log = read(**options)
    assert (read().means.argmax(), log.means.tolist()) == (0, pytest.approx(TRUTH))
    result = fb.simulate(log, fb.Uniform(), horizon=50, runs=5000, seed=1)
    assert_summary(result, "total_reward", 25 * sum(TRUTH))
    assert_summary(result, "regret", 25 * 0.1)
    assert fb.trial(log, fb.Design([3000]), runs=50, seed=1).arms().selected.tolist() == [0, 1]
    result.save(tmp_path / "r")
    assert_same_tables(fb.load(tmp_path / "r").extend(9), result.extend(9))
    assert eval(repr(log), vars(fb)) == log == pickle.loads(pickle.dumps(log))


def test_segments_are_combinations():
    frame = pd.DataFrame({"x": list("aaaaabbb"), "y": list("cccddccc"), "arm": list("AABABABB")})
    log = read(frame.assign(r=[1, 3, 0, 8, 0, 4, 0, 8]), segment=("x", "y"))
    assert log.means.tolist() == pytest.approx([(3 * 2 + 2 * 8 + 3 * 4) / 8, 3 * 4 / 8])


@pytest.mark.parametrize("size", [1, 2, 3, 8, 37])
def test_rows_are_drawn_by_their_weights(size):
    rng = np.random.default_rng(size)
    rewards, weights = rng.permutation(size), rng.random(size) + 0.1
    log = fb.Log({"a": [99] * 3, "b": rewards}, {"a": [1, 2, 3], "b": weights})
    drawn = fb.simulate(log, fb.Uniform(), horizon=1, runs=100_000, seed=1).runs().total_reward.astype(int)
    assert_frequencies(np.bincount(drawn[drawn != 99])[rewards], weights / weights.sum())


@pytest.mark.parametrize("name", ["propensity", "Propensity_Score", "pscore"])
def test_an_unused_propensity_is_refused(name):
    frame = FRAME.rename(columns={"p": name})
    with pytest.raises(ValueError, match=f"propensity='{name}'"):
        read(frame)
    assert read(frame, propensity=False) == read() == read(frame.assign(**{name: frame.arm == "A"}))


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (FRAME.assign(p=FRAME.p.where(FRAME.index != 4, 0)), {"propensity": "p"}, "row 5 .* above 0"),
        (FRAME.assign(p=FRAME.p * 100), {"propensity": "p"}, "row 1 .* at most 1"),
        (FRAME.assign(p=np.nan), {"propensity": "p"}, "holds nothing"),
        (FRAME.drop(range(90, 100)), {"segment": "user"}, "{'user': 'old'} has no row for arm 'B'"),
        (FRAME, {"segment": "users"}, "no column is called 'users'"),
    ],
)
def test_refused(frame, options, message):
    with pytest.raises(ValueError, match=message):
        read(frame, **options)


def test_in_the_command_and_study_files(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.rename(columns={"p": "pscore"}).to_csv("f.csv", sep=";", decimal=",")
    (tmp_path / "s.toml").write_text(
        'environment = { log = "f.csv", arm = "arm", reward = "r", propensity = "pscore" }'
    )
    expected = fb.simulate(read(segment="user"), fb.Thompson(), horizon=20, seed=1).summary().regret.item()
    replay = ["replay", "f.csv", "--arm=arm", "--reward=r"]
    for line in (
        ["run", "s.toml"],
        [*replay, "--propensity=pscore"],
        [*replay, "--segment=user", "--propensity=false"],
    ):
        main([*line, "--horizon=20", "--seed=1", "--format=json"])
        assert json.loads(capsys.readouterr().out)[0]["regret"] == pytest.approx(expected)
