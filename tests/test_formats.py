"""Encodings, compressed files, workbooks and Parquet."""

import sys

import pandas as pd
import pytest

import fastbandit as fb
from fastbandit.cli import main
from fastbandit.data import files

FRAME = pd.DataFrame({"arm": ["é", "€5", "é"], "r": [1.234, 980, 0]})
EXPECTED = fb.Log({"é": [0, 1.234], "€5": [980]})


def read(path, **options):
    return fb.read_log(path, arm="arm", reward="r", **options)


@pytest.mark.parametrize("name", ["f.csv.gz", "f.zip", "f.CSV.BZ2", "f.xz", "f.xlsx", "f.parquet"])
def test_formats(name, tmp_path):
    write = {"f.xlsx": FRAME.to_excel, "f.parquet": FRAME.set_index("arm").to_parquet}.get(name, FRAME.to_csv)
    write(tmp_path / name)
    assert read(tmp_path / name) == EXPECTED
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:40])
    with pytest.raises(ValueError, match=f"{name}: cannot read it"):
        read(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp858", "utf-16-be"])
def test_encodings(encoding, tmp_path):
    FRAME.to_csv(tmp_path / "f", encoding=encoding)
    assert read(tmp_path / "f", encoding=encoding) == EXPECTED
    if encoding == "utf-16-be":
        with pytest.raises(ValueError, match="encoding="):
            read(tmp_path / "f")
    elif encoding != "cp858":
        assert read(tmp_path / "f") == EXPECTED


def test_a_workbook_with_a_title_totals_and_other_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "f.xlsx") as book:
        pd.DataFrame([["Read me"]]).to_excel(book, sheet_name="Notes")
        pd.DataFrame([["May"]]).to_excel(book, sheet_name="Log", header=False, index=False)
        rows = pd.concat([FRAME, pd.DataFrame({"arm": ["Total"], "r": [981.234]})])
        rows.to_excel(book, sheet_name="Log", startrow=2, startcol=1, index=False)
    assert read(tmp_path / "f.xlsx", sheet="Log") == EXPECTED
    assert read(tmp_path / "f.xlsx", sheet="Log", skip_lines=[5]).names == ("é",)
    with pytest.raises(ValueError, match=r"\['Notes', 'Log'\]: pass sheet="):
        read(tmp_path / "f.xlsx")


def test_a_missing_package_is_named(tmp_path, monkeypatch):
    FRAME.to_excel(tmp_path / "f.xlsx")
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(ValueError, match="pip install openpyxl"):
        read(tmp_path / "f.xlsx")


def test_the_limit_holds_for_what_a_file_unpacks_to(tmp_path, monkeypatch):
    pd.concat([FRAME] * 1000).to_csv(tmp_path / "f.gz", index=False)
    monkeypatch.setattr(files, "LARGEST_FILE", 1000)
    with pytest.raises(ValueError, match="over 2 GB"):
        read(tmp_path / "f.gz")


def test_the_command_says_what_it_left_out(tmp_path, capsys):
    (tmp_path / "f").write_text("May\nday;ad;n;k\n1;a;9;1\n1;b;9;\n2;b;9;2\nTotal: Account;--;27;3\n")
    main(
        [
            "replay",
            str(tmp_path / "f"),
            "--arm=ad",
            "--successes=k",
            "--trials=n",
            "--empty=skip",
            "--horizon=2",
        ]
    )
    assert capsys.readouterr().err.splitlines()[-4:] == [
        "left out line 1: above the table",
        "left out line 6: totals",
        "left out line 4: empty cells",
        "left out column 'day': not asked for",
    ]


def test_a_study_file_in_utf_8(tmp_path, capsys):
    (tmp_path / "s.toml").write_text('horizon = 2\nenvironment.means = { "€5" = 0.1 }', "utf-8")
    main(["run", str(tmp_path / "s.toml"), "--show=arms"])
    assert "€5" in capsys.readouterr().out


def test_an_error_in_a_workbook_is_not_an_empty_cell(tmp_path):
    pd.DataFrame({"arm": ["a", "a"], "r": [2, "#DIV/0!"]}).to_excel(tmp_path / "f.xlsx")
    with pytest.raises(ValueError, match="line 3: column 'r' holds '#ERROR'"):
        read(tmp_path / "f.xlsx", empty="zero")
