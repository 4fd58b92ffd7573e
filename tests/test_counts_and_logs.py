"""Files of totals, and logs of pulls."""

from decimal import Decimal

import pandas as pd
import pytest
from scipy import stats

import fastbandit as fb

from .helpers import assert_distribution

COUNTS = "day,ad,clicks,views\n1,NA,1,10\n1,007,0,5\n2,NA ,2,20\n2,007,1,5\n"
COLUMNS = {"arm": "ad", "successes": "clicks", "trials": "views"}
EXPECTED = fb.Bernoulli({"NA": 0.1, "007": 0.1})


@pytest.fixture
def file(tmp_path):
    def file(text, encoding="utf-8"):
        (tmp_path / "f.csv").write_bytes(text.encode(encoding))
        return tmp_path / "f.csv"

    return file


@pytest.mark.parametrize(
    "text",
    [
        COUNTS,
        COUNTS.upper(),
        "Report for May\n\n" + COUNTS.replace(",", ";"),
        COUNTS.replace("\n", "\r\n\r\n"),
    ],
)
def test_counts(file, text):
    assert fb.read_counts(file(text, "utf-16"), **COLUMNS) == EXPECTED


def test_by_position_from_a_frame_and_with_a_line_skipped(file):
    assert fb.read_counts(file(COUNTS), arm=1, successes=2, trials=3) == EXPECTED
    assert fb.read_counts(file("8,1,4\n3,1,2\n8,1,4\n"), arm=0, successes=1, trials=2) == fb.Bernoulli(
        {8: 0.25, 3: 0.5}
    )
    assert fb.read_counts(pd.DataFrame({"AD": ["x"], "clicks": [1], "views": [4]}), **COLUMNS).means == [0.25]
    assert fb.read_counts(file(COUNTS + "3,NA\n"), **COLUMNS, skip_lines=[6]) == EXPECTED


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("3,NA\n", "line 6: column 'clicks' holds nothing"),
        ("3,NA,70,5\n", "line 2: arm 'NA' has 73 successes in 35 trials"),
        ("3,NA,,5\n", "line 6: column 'clicks' holds nothing.*empty='zero'"),
        ("3,na,1,5\n", "line 6: the arms 'NA' and 'na' differ only in letter case"),
        ("3,NA,0.5,5\n", "line 6: counts must be whole"),
        ("3,,1,5\n", "line 6: column 'ad' holds nothing"),
        (",Total,1,7\n", "line 6: 'total' looks like a total"),
        (",Total,1,7\n3,NA,1,5\n", "line 6: 'total' looks like a total"),
        (",Everything,4,40\n", "line 6: this row sums up"),
        (",Average,1,10\n", "line 6: this row averages"),
        ("3,new,0,0\n", "line 6: arm 'new' has no trials"),
        ('3,NA,1.0,"12,5"\n', "line 6: 12,5 does not fit the decimal mark"),
        ('3,"two\nlines",1,5\n3,NA,x,5\n', "line 8: column 'clicks' holds 'x'"),
    ],
)
def test_refused(file, rows, message):
    with pytest.raises(ValueError, match=message):
        fb.read_counts(file(COUNTS + rows), **COLUMNS)


def test_thousands_and_labels_that_look_alike(file):
    text = 'ad,clicks,views\nà la,100,"1,000"\na\u0300\xa0la,"1,900","1,999,000"\n'
    assert fb.read_counts(file(text), **COLUMNS, decimal=".") == fb.Bernoulli({"à la": 0.001})


def test_log(file):
    log = fb.read_log(
        file('"","arm","ok"\n"1","Café",TRUE\n"2","b",FALSE\n"3","Café",FALSE\n', "cp1252"),
        arm="ARM",
        reward="ok",
    )
    assert log == fb.Log({"Café": [1, 0], "b": [0]}) == eval(repr(log), vars(fb))
    assert fb.trial(log, fb.Design([200])).arms().selected.tolist() == [1, 0]
    with pytest.raises(ValueError, match="row 2 of the DataFrame"):
        fb.read_log(pd.DataFrame({"a": [1, 2], "r": [1, None]}), arm="a", reward="r")


def test_a_pull_draws_from_its_arms_rewards():
    log = fb.Log({"a": [2, 0, 1], "b": [3, 4]})
    runs = fb.simulate(log, fb.Uniform(), horizon=1, runs=50_000, seed=1).runs()
    assert_distribution(runs.query("optimal == 0").total_reward, stats.randint(0, 3))
    assert_distribution(runs.query("optimal == 1").total_reward, stats.randint(3, 5))
    assert set(runs.regret) == {0, 2.5}
    with pytest.raises(ValueError, match="holds 2 for arm 'a'"):
        fb.simulate(log, fb.Thompson(), horizon=1)


CLEAN = "ad,views,clicks\nred,12000,6\nblue,20000,4\n"
RATES = fb.Bernoulli({"red": 6 / 12000, "blue": 4 / 20000})
GOOGLE = """Ad report
"May 1, 2026 - May 31, 2026"
Ad status,ad,Campaign,views,clicks,CTR,Cost
Enabled,red,Total,"12,000",6,0.05%,"1,250.75"
Paused,blue,Total,"20,000",4,0.02%,3.50
Total: Ads, --, --,"32,000",10,0.03%,"1,254.25"
Total: Account, --, --,"90,000",99, --,"9,000.00"
Total: Search, --, --,0,0, --,0.00
"""


@pytest.mark.parametrize(
    "text",
    [
        GOOGLE,
        CLEAN + "Total: Account,90000,99\nTotal: Search,0,--\n",
        CLEAN + "Grand Total,32000,10\n",
        CLEAN + "TOTAL,90000,99\n",
        CLEAN + "All,32000,10\n",
        CLEAN + ",32000,10\n",
        "ad,views,clicks\n,32000,10\nred,12000,6\nblue,20000,4\n",
        "day,ad,views,clicks\n1,red,12000,6\n1,blue,20000,4\nTotal,Every ad,32000,10\n",
        "day,ad,views,clicks\n1,red,12000,6\n1,blue,20000,4\nTotal,red,12000,6\nTotal,blue,20000,4\n",
        "ad,views,clicks\nred,2000,6\nred,10000,0\nred Total,12000,6\nblue,20000,4\nblue Total,20000,4\n",
        "ad,views,clicks\nred,12000,6\nSubtotal,12000,6\nblue,20000,4\nSubtotal,20000,4\nTotal,32000,10\n",
        "ad,views,clicks\nred,1,2\nred,11999,4\nblue,20000,4\n",
        "Account,12345,EUR\nRows,2,\n" + CLEAN,
        *(
            CLEAN.replace(",", separator).replace(f"000{separator}", f"{mark}000{separator}")
            for separator, mark in ["\t.", "\t,", ";,", ";.", ",.", "; ", ";'", ";\u202f"]
        ),
        CLEAN.replace("000,", "000.0,"),
        "ad,views,clicks\nred,12000.000,6.000\nblue,20000.000,4.000\n",
        "ad;views;clicks\nred;12.000;6,00\nblue;20.000;4,00\n",
        CLEAN.replace(",", "|"),
        "clicks and views by ad\n" + CLEAN.replace(",", "   "),
        "# " + CLEAN.replace(",", " "),
    ],
)
def test_counts_as_they_are_exported(file, text):
    assert fb.read_counts(file(text), **COLUMNS) == RATES


@pytest.mark.parametrize("name", ["Average", "Total Care", "Colgate Total", "All", "Sum", "€5 off", "Acme™"])
@pytest.mark.parametrize(
    "rows", ["{0},9,1\nb,9,1\nc,7,3\n", "b,9,1\n{0},9,1\nc,7,3\n", "c,7,3\nb,9,1\n{0},9,1\n"]
)
def test_an_arm_may_have_almost_any_name(file, name, rows):
    path = file("ad,views,clicks\n" + rows.format(name))
    assert set(fb.read_counts(path, **COLUMNS).names) == {name, "b", "c"}
    assert set(fb.read_log(path, arm="ad", reward="clicks").names) == {name, "b", "c"}


def test_empty_cells(file):
    path = file("ad,views,clicks\nred,100,\nred,300,4\nblue,500,10\nblue,500, --\n")
    assert fb.read_counts(path, **COLUMNS, empty="zero").means.tolist() == [0.01, 0.01]
    assert fb.read_counts(path, **COLUMNS, empty="skip").means.tolist() == [4 / 300, 0.02]
    assert fb.read_log(path, arm="ad", reward="clicks", empty="zero").means.tolist() == [2, 5]
    assert fb.read_log(file("a,NA\nb,1\na,3\n"), arm=0, reward=1, empty="skip") == fb.Log(
        {"b": [1], "a": [3]}
    )
    with pytest.raises(ValueError, match="line 4: 'Source: us' has no numbers"):
        fb.read_log(file("a,r\nx,1\ny,\nSource: us\n"), arm="a", reward="r", empty="zero")


def rewards(file, cells, separator="\t", **options):
    rows = "".join(f'{arm}{separator}"{cell}"\n' for arm, cell in enumerate(cells))
    return fb.read_log(file(f"arm{separator}r\n{rows}"), arm="arm", reward="r", **options).means.tolist()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["yes", "No", "TRUE", "f", "Y"], [1, 0, 1, 0, 1]),
        (["$12.50", "-$1", "$-2", "($3.00)", "0"], [12.5, -1, -2, -3, 0]),
        (["12,50 €", "1.250,00\xa0€", "−1,250 €"], [12.5, 1250, -1.25]),
        (["EUR 3", "4 eur"], [3, 4]),
        (["4%", "2.5 %"], [0.04, 0.025]),
        (["1,250.75", "1,250", "12,34,567"], [1250.75, 1250, 1234567]),
        (["1.250", "1.250.000"], [1250, 1250000]),
        (["1.250", "0.125"], [1.25, 0.125]),
        (["1,250E+03", "1,5e-1"], [1250, 0.15]),
    ],
)
@pytest.mark.parametrize("separator", ",;\t")
def test_rewards_as_they_are_spelt(file, cells, values, separator):
    assert rewards(file, cells, separator) == values


@pytest.mark.parametrize(
    ("cells", "separator", "message"),
    [
        *((["1.250", "980"], separator, "line 2: 1.250 could mean two things") for separator in ",;\t"),
        *((["1,250", "2,500"], separator, "decimal=") for separator in ",;\t"),
        (["1.5", "1,5"], ";", "line 3: 1,5 does not fit"),
        (["$1", "€1"], ",", "line 3: €1 is not in"),
        *(
            ([cell], ",", "where a number is needed")
            for cell in ["1.2.3", "1,2,3", "5k", "(1", "1-", "ABC1", "$"]
        ),
    ],
)
def test_rewards_in_doubt(file, cells, separator, message):
    with pytest.raises(ValueError, match=message):
        rewards(file, cells, separator)


def test_the_decimal_mark_can_be_named_or_shown_late(file):
    assert rewards(file, ["1.250", "980"], decimal=",") == [1250, 980]
    assert rewards(file, ["1.250", "980"], decimal=".") == [1.25, 980]
    assert rewards(file, ["1.250", "2.375"], ",") == [1.25, 2.375]
    late = file("a\tr\n" + "x\t1.250\n" * 20_000 + "y\t0.5\n")
    assert fb.read_log(late, arm="a", reward="r").means.tolist() == [1.25, 0.5]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,1,\nb,0,late\nb,1,late\na,0,early\n", {}),
        ("a,1\nb,0,late\nb,1,late\na,0,early\n", {"header": False}),
        ("My log\na,1,x; y\nb,0,x; y\nb,1,x; y\na,0,x; y\n", {}),
        ("Exported,2026\narm,r,note\na,1,x\nb,0,x\nb,1,x\na,0,x\n", {}),
        ("  a  1\n  b  0\n  b  1\n  a  0\n", {}),
        ("a:1\nb:0\nb:1\na:0\n", {"sep": ":"}),
        ("arm,r,note\na,1,1;2\nb,0,1;2\nb,1,1;2\na,0,1;2\n", {"arm": "arm", "reward": "r"}),
        ('"arm" "r"\n"1" "a" 1\n"2" "b" 0\n"3" "b" 1\n"7" "a" 0\n', {"arm": "arm", "reward": "r"}),
        ("arm\tr\n1\ta\t1\n2\tb\t0\n3\tb\t1\n4\ta\t0\n", {"arm": "arm", "reward": "r"}),
    ],
)
def test_no_row_of_a_log_is_lost(file, text, options):
    assert fb.read_log(file(text), **{"arm": 0, "reward": 1} | options) == fb.Log({"a": [0, 1], "b": [0, 1]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,\nb,0\na,1\n", "line 1: column 1 holds nothing"),
        ("a,oops\nb,0\na,1\n", "line 1: column 1 holds 'oops'"),
        ("0,1\na,0\nb,1\n", "could number the columns"),
        ("arm,r\na,0,5\nb,1,5\n", "more cells"),
    ],
)
def test_nor_is_a_damaged_one(file, text, message):
    with pytest.raises(ValueError, match=message):
        fb.read_log(file(text), arm=0, reward=1)


def test_an_unknown_keyword_names_the_reader():
    with pytest.raises(TypeError, match=r"read_log\(\) got an unexpected keyword argument 'delimiter'"):
        fb.read_log("f", arm=0, reward=1, delimiter=";")


@pytest.mark.parametrize("labels", [("1.1", "1.10", "1.2"), ("01", "1", "001"), ("TRUE", "FALSE", "9.90")])
def test_labels_keep_their_spelling(file, labels):
    text = "".join(f"{label},1\n" for label in labels)
    assert fb.read_log(file("ad,r\n" + text), arm="ad", reward="r").names == labels
    assert fb.read_log(file(text), arm=0, reward=1).names == labels


@pytest.mark.parametrize(
    "text",
    [
        CLEAN + "Gesamtergebnis,32000,10\n",
        "ad,views,clicks\nred,12000,6\nred Ergebnis,12000,6\nblue,20000,4\nblue Ergebnis,20000,4\n",
        "c,ad,views,clicks\nX,red,12000,6\nX Total,,12000,6\nY,blue,20000,4\nY Total,,20000,4\n",
    ],
)
def test_pivot_tables(file, text):
    assert fb.read_counts(file(text), **COLUMNS) == RATES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "Total - Whitening,2500,90\n", "line 4: .* looks like a total"),
        (CLEAN + "Razem,32000,10\n", "line 4: this row sums up"),
        ("ad,views,clicks\nSearch,30,5\nred,10,1\nblue,20,4\nGrand Total,30,5\n", "line 5: .* looks like"),
        ("ad,views,clicks\na,9,1\na,9,1\nb,5,2\nb,5,2\nNULL,14,3\n", "line 6: this row sums up"),
        ("ad,clicks,views,cost\na,10,1000,5\nb,4,20", "line 3: this row is cut short"),
        (
            "ad clicks views cost\na 10 1000 2000\nb    900 1500\nc 5 100 300\n",
            "line 3: this row is cut short",
        ),
    ],
)
def test_rows_in_doubt(file, text, message):
    with pytest.raises(ValueError, match=message):
        fb.read_counts(file(text), **COLUMNS)


def test_an_arm_called_total_is_not_dropped_from_a_log(file):
    with pytest.raises(ValueError, match="looks like a total"):
        fb.read_log(file("ad,r\nBP,1\nShell,1\nShell,0\nTotal,1\nTotal,0\n"), arm="ad", reward="r")


def test_positions_letters_and_frames(file):
    expected = fb.Log({1: [0, 1], 2: [0]})
    assert fb.read_log(file('"ad" "r"\n"1" 1 1\n"2" 2 0\n"3" 1 0\n'), arm=0, reward=1) == expected
    assert fb.read_log(file("c,t\na,f\n"), arm=0, reward=1) == fb.Log({"c": [1], "a": [0]})
    assert fb.read_log(file('ad,r\na,"1,250"\n'), arm="ad", reward="r", decimal=",").means == [1.25]
    frame = pd.DataFrame({"day": [1], "ad": ["a"], "clicks": [Decimal("10.000")], "views": [50_000]})
    assert fb.read_counts(frame, **COLUMNS).means == [0.0002]
    assert fb.read_log(frame.set_index("day"), arm="ad", reward="clicks", segment="day").means == [10]
    with pytest.raises(TypeError, match="not as a Series"):
        fb.read_log(frame, arm=frame.ad, reward="clicks")
