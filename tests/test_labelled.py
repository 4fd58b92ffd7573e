"""Labelled tables as contexts, from Python, from files and from the command."""

import numpy as np
import pandas as pd
import pytest

import fastbandit as fb
from fastbandit.cli import main
from fastbandit.environments import sources

from .helpers import assert_same_tables

FRAME = pd.DataFrame(
    {"age": [20, 35, 50, 35], "town": ["s", "n", "s", "w"], "flat": 0.1, "bought": ["yes", "no", "no", "yes"]}
)
FEATURES = FRAME.drop(columns="bought")
CLEAN = fb.Classification(FEATURES, FRAME.bought)
CSV = FRAME.to_csv(index=False)


def test_encoding():
    root = np.sqrt(2)
    assert (CLEAN.names, CLEAN.features, CLEAN.answers.tolist()) == (("no", "yes"), 6, [1, 0, 0, 1])
    scaled = [[-root, 0, 1, 0, 0, 1], [0, 1, 0, 0, 0, 1], [root, 0, 1, 0, 0, 1], [0, 0, 0, 1, 0, 1]]
    np.testing.assert_allclose(CLEAN.source.table, scaled, atol=1e-15)
    unscaled = fb.Classification(FEATURES.values.tolist(), [10, 2, 2, 10], scale=False)
    assert (unscaled.names, unscaled.source.table[0].tolist()) == ((2, 10), [20, 0, 1, 0, 0.1])


def test_regret_counts_mistakes():
    runs = fb.simulate(CLEAN, fb.LinUCB(), horizon=200, runs=50, seed=1).runs()
    assert (runs.regret + runs.total_reward == 200).all()
    assert runs.regret.between(1, 20).all()


@pytest.mark.parametrize(
    ("features", "labels", "message"),
    [
        (FEATURES.assign(age=[1, None, 2, 3]), FRAME.bought, "'age' has no value in row 1"),
        (FEATURES, ["a", None, "a", "b"], "labels has no value"),
        (FEATURES.assign(age=[1, np.inf, 2, 3]), FRAME.bought, "'age'"),
        (FEATURES.assign(age=[1, "?", 2, 3]), FRAME.bought, "mixes numbers"),
        (FEATURES.assign(age=pd.Timestamp(0)), FRAME.bought, "numbers or text"),
        (FEATURES.assign(age=["1", "?", "2", "3"]), FRAME.bought, "'\\?' among them"),
        (np.ones(30), np.arange(30) / 7, "measurements"),
        (FEATURES, [0, 1], "4 rows, but there are 2 labels"),
        (FEATURES, FRAME.bought[::-1], "different orders"),
        (FRAME, FRAME.bought, "labels are among the features"),
        (FEATURES, "bought", "sequence"),
        (pd.DataFrame({"name": np.arange(200_000).astype(str)}), [0] * 200_000, "'name', with 200,000"),
    ],
)
def test_refusals(features, labels, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fb.Classification(features, labels)


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        FRAME.to_csv(),
        FRAME.to_csv(index=False, sep=";", decimal=","),
        FRAME.to_csv(index=False, sep=" "),
        "Customers in May\n\n" + CSV.replace("\n", "\r\n\r\n").replace(",", ", "),
        CSV.replace("bought", "Bought"),
    ],
)
def test_files_as_people_save_them(text, tmp_path):
    (tmp_path / "f.csv").write_text(text)
    assert fb.read_labelled(tmp_path / "f.csv", label="bought") == CLEAN


def test_labels_that_are_numbers(tmp_path):
    (tmp_path / "f.csv").write_text("x,y\n1,10\n5,2\n3,1.0\n4,1\n")
    assert fb.read_labelled(tmp_path / "f.csv", label="y").names == (1, 2, 10)


def test_pandas_numbered_header_is_no_arm(tmp_path, capsys):
    pd.DataFrame([[1.5, 0.25], [0.5, 5]]).to_csv(tmp_path / "w.csv", index=False)
    with pytest.raises(SystemExit):
        main(["run", "--family=linear", f"--weights={tmp_path / 'w.csv'}"])
    assert "could name the columns" in capsys.readouterr().err


def test_columns_by_position(tmp_path):
    for header in True, False:
        FRAME.to_csv(tmp_path / "f.csv", index=False, header=header)
        assert fb.read_labelled(tmp_path / "f.csv", label=3) == CLEAN
    assert fb.read_labelled(FRAME, label="bought", features=["age"]).features == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CSV.replace("50", "?"), "line 4: column 'age' holds '\\?'"),
        (CSV.replace(",w,", ",NA,"), "line 5: column 'town' has no value"),
        (CSV.replace("0.1,no", "0.1,No", 1), "letter case"),
        (
            pd.concat([FRAME] * 6, ignore_index=True).to_csv(index_label="row"),
            "'row' looks like an identifier",
        ),
    ],
)
def test_a_doubtful_file_is_refused(text, message, tmp_path):
    (tmp_path / "f.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        fb.read_labelled(tmp_path / "f.csv", label="bought")


NAMED = fb.Linear({"red": [1, 0], "blue": [0, 2]}, sd=2, contexts=[[1, 5], [3, 4]])


@pytest.mark.parametrize(
    ("arguments", "environment"),
    [
        ("replay f.csv --label bought", CLEAN),
        ("run labelled.toml", CLEAN),
        ("run --family linear --random 2 --features 3 --sd 2", fb.Linear.random(2, 3, sd=2)),
        ("run --family linear --weights weights.csv --contexts 1,5;3,4 --sd 2", NAMED),
        ("run linear.toml", NAMED),
        ("run --family shared-linear --weights 1,0 --actions 1,0;0,1", fb.SharedLinear([1, 0], np.eye(2))),
    ],
)
def test_the_command(arguments, environment, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "f.csv").write_text(CSV)
    (tmp_path / "weights.csv").write_text("arm,x,y\nred,1,0\nblue,0,2\n")
    (tmp_path / "contexts.csv").write_text("y,x\n5,1\n4,3\n")
    (tmp_path / "labelled.toml").write_text('[environment]\nlabelled = "f.csv"\nlabel = "bought"')
    linear = 'family = "linear"\nweights = "weights.csv"\ncontexts = "contexts.csv"\nsd = 2'
    (tmp_path / "linear.toml").write_text(f"[environment]\n{linear}")
    main([*arguments.split(), "--horizon=20", "--runs=9", "--seed=1", "--format=csv"])
    expected = fb.simulate(environment, fb.LinearThompson(), horizon=20, runs=9, seed=1).summary()
    assert capsys.readouterr().out == expected.to_csv(index=False, lineterminator="\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --features 3", "--features needs --family linear"),
        ("run --family linear --random 3", "--random and --features"),
        ("run --family logistic --random 3 --features 2 --sd 1", "sd"),
        ("run --policy linucb", "needs a context"),
    ],
)
def test_the_commands_refusals(arguments, message, capsys):
    with pytest.raises(SystemExit):
        main(arguments.split())
    assert message in capsys.readouterr().err


def test_skipping_zeros_changes_no_run(monkeypatch):
    cells = np.random.default_rng(0).integers(15, size=(300, 3))
    table = fb.Classification(cells.astype(str), cells[:, 0] % 4, scale=False)
    assert table.source.is_sparse()
    skipping = fb.simulate(table, fb.LinearThompson(), horizon=300, runs=20, seed=1)
    monkeypatch.setattr(sources, "MOST_SPARSE_SHARE", 0)
    assert_same_tables(skipping, fb.simulate(table, fb.LinearThompson(), horizon=300, runs=20, seed=1))
