"""Files as people save them give the clean file's result, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest

import fastbandit as fb

CLEAN = "Café,NA\n0.5,1\n0,0.25\n1,0\n"
EXPECTED = fb.Table({"Café": [0.5, 0, 1], "NA": [1, 0.25, 0]})


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "f.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return fb.read_table(tmp_path / "f.csv", **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,\n"),
        "sep=,\n" + CLEAN,
        "Clicks in May\n\n" + CLEAN,
        "Clicks in May,\n,\n" + CLEAN,
        '"Café","NA"\n"0.5","TRUE"\n"false","0.25"\n"1","0"',
        ",Café,NA\n0,0.5,1\n1,0,0.25\n2,1,0\n",
        ",,Café,NA\n,a,0.5,1\n,b,0,0.25\n,c,1,0\n",
        "Café,NA,DATE\n0.5,1,1 May\n0,0.25,2 May\n1,0,3 May\n",
    ],
)
def test_same_as_the_clean_file(read, content):
    assert read(content) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        (b"PK\3\4\0\0\0\x08\0", "not text"),
        ("a,b\n1,0\n\n1,x\n", "line 4: column 'b' holds 'x'"),
        ("a,b\n1,0\n1\n0,0\n", "line 3: column 'b' holds nothing"),
        ("a,b\n1,0\n1,inf\n", "line 3: column 'b' holds inf"),
        ("a,b\n1,0\n1,0,1\n0,0\n", "line 3: it has more cells"),
        ("a,b\n" + "1,0\n" * 200 + "1,0,1\n", "line 202: it has more cells"),
        ("a,a\n1,0\n", "two arms are named 'a'"),
        ("a,,b\n1,0,1\n", "column 2 has no name"),
        ('a,b\n1,"0\n1,0\n', "quotation mark"),
        ("1,2,3\n0,1,0\n", "line 1: this row could name the arms"),
        ("x\n0,5\n1,5\n", "could name the arms"),
        ("user,a\n1,0\n2,0\n3,1\n", "column 'user' counts upward"),
        ("a,b,Total\n1,0,1\n1,1,2\n", "column 'Total' looks like a summary"),
        ("a,b\n1,0\n1,1\n0,1\n1,0\n3,2\n", "line 6: this row sums up"),
        (",a\n1,1\n2,0\nTotal,1\n", "line 4: this row sums up"),
        ("a;b\n1.234;5\n2;7\n", "line 2: 1.234 could mean two things"),
        ("a\tb\n1,234\t5\n2\t7\n", "1,234 could mean two things"),
    ],
)
def test_refused(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_arguments_settle_doubt(read):
    assert read("1,2,3\n0,1,0\n", header=True).names == ("1", "2", "3")
    assert read("1,2,3\n0,1,0\n", header=False).rewards.tolist() == [[1, 2, 3], [0, 1, 0]]
    assert read("user,A,b\n1,0,1\n2,0,1\n3,1,1\n", arms=["b", "a"]) == fb.Table(
        {"b": [1, 1, 1], "A": [0, 0, 1]}
    )
    assert read("x\n0,5\n1,5\n", decimal=",").means.tolist() == [1]
    assert read("a;b\n1.234;5\n", decimal=".").means.tolist() == [1.234, 5]
    assert read("1,0,0\n0,1,1\n", arms=[2], resample=True).means.tolist() == [0.5]
    with pytest.raises(ValueError, match="no column is called 'c'"):
        read("a,b\n1,0\n", arms=["c"])


def test_without_a_header_and_with_one_column(read):
    assert read("1,0,0\n0,1,1\n") == fb.Table([[1, 0, 0], [0, 1, 1]])
    assert read("4.7\n4.6\n") == fb.Table([4.7, 4.6])
    assert read("reward\n4.7\n4.6\n") == fb.Table({"reward": [4.7, 4.6]})


def test_missing_file(tmp_path):
    with pytest.raises(ValueError, match=r"none\.csv: cannot read it"):
        fb.read_table(tmp_path / "none.csv")


CLICKS = fb.Table({"a": [0, 1, 0, 1], "b": [1, 0, 1, 1]})


def beside_clicks(name, cells):
    return f"{name},a,b\n" + "".join(
        f"{cell},{a:g},{b:g}\n" for cell, (a, b) in zip(cells, CLICKS.rewards, strict=True)
    )


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("user_id", [8512, 8043, 6615, 8535]),
        ("Kunde", [8512, 8043, 6615, 8535]),
        ("hour", [2, 0, 1, 0]),
        ("heure", [9, 17, 4, 12]),
        ("Year", [2026] * 4),
        ("Round", [3, 1, 2, 1]),
        ("variant", [0, 1, 1, 0]),
        ("No", [1, 2, 3, 4]),
    ],
)
def test_a_label_never_becomes_an_arm(read, name, cells):
    with pytest.raises(ValueError, match=f"'{name}'.*pass arms="):
        read(beside_clicks(name, cells))
    assert read(beside_clicks(name, cells), arms=["a", "b"]) == CLICKS


def test_hours_beside_revenue(read):
    rows = "".join(f"{step % 24},{step * 37 % 50}.5,{step * 11 % 40}\n" for step in range(60))
    with pytest.raises(ValueError, match="'Stunde' counts upward"):
        read("Stunde,a,b\n" + rows)


@pytest.mark.parametrize("name", ["Round", "Time", "Month", "Average", "Total Care", "treatment"])
@pytest.mark.parametrize("cells", [[0, 1, 1, 0], [0, 0, 1, 1], [0, 0, 0, 0]])
def test_an_arm_is_not_lost_for_its_name(read, name, cells):
    assert read(beside_clicks(name, cells)).names == (name, "a", "b")


@pytest.mark.parametrize("cells", [[1, 2, 3, 4], [1, 1, 2, 3], [9, 7, 4, 2], [0.1, 0.2, 0.3, 0.4], "abcd"])
def test_steps_are_left_out(read, cells):
    assert read(beside_clicks("Round", cells)) == CLICKS


@pytest.mark.parametrize("delimiter", " ,\t")
@pytest.mark.parametrize("header", ["", "a b"])
def test_what_numpy_saves(delimiter, header, tmp_path):
    values = np.array([[0.25, 1.5], [3, 0], [1, 1]])
    np.savetxt(tmp_path / "t.txt.gz", values, delimiter=delimiter, header=header.replace(" ", delimiter))
    assert fb.read_table(tmp_path / "t.txt.gz") == fb.Table(values, labels=header.split() or None)


def test_what_r_saves(read):
    assert read('"a" "b"\n"1" 0 1\n"2" 1 0\n"3" 0 1\n"4" 1 1\n') == CLICKS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Date,a,b\nx,1,0\ny,0,1\nz,1,1\nTotal,2,2\nCTR,67%,67%\n", "line 5: this row sums up"),
        ("a,b\n1,0\n0,1\n1,1\n2,2\n0.67,0.67\n", "line 5: this row sums up"),
        ("False,True\n3.5,4.5\n2.5,1.5\n", "could name the arms"),
        ("2024\n0.5\n0.7\n", "could name the arms"),
        (",a,b,Alle\nx,1,0,1\ny,0,1,1\nz,1,1,2\n", "'Alle' looks like a summary"),
        ("Zeit,a,b\n0.0,1,0\n0.5,0,1\n1.0,1,1\n1.5,0,0\n", "'Zeit' counts upward"),
        ("a,b\n1.250,980\n2.500,12\n", "could mean two things"),
    ],
)
def test_more_that_is_in_doubt(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_decimal_commas_beside_other_separators(read):
    assert read("a,b\n1.250,980\n", decimal=",").means.tolist() == [1250, 980]
    assert read("a b\n0,5 0,1\n0,7 0,3\n") == fb.Table({"a": [0.5, 0.7], "b": [0.1, 0.3]})


def test_the_margins_of_a_pivot_are_no_step():
    with pytest.raises(ValueError, match="row 3 of the DataFrame: this row sums up"):
        fb.read_table(pd.DataFrame({"a": [0, 1, 0.5], "b": [1, 1, 1]}, ["x", "y", "All"]))
