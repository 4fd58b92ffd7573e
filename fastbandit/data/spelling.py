"""How one cell spells a number: 1250.75, 1,250.75, 1.250,75, $12, 4%, (3.50) or yes."""

import re
from functools import lru_cache
from typing import NamedTuple

TRUE = ("true", "yes", "wahr", "vrai")
FALSE = ("false", "no", "falsch", "faux")
WORDS = dict.fromkeys(TRUE, "1") | dict.fromkeys(FALSE, "0")
LETTERS = {"t": "1", "y": "1", "f": "0", "n": "0"}  # values, but more often the names of columns
BLANKS = ("", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none")

CURRENCY = r"[a-z]{0,2}\$|[¢-¥฿\u20a0-\u20c0]|usd|eur|gbp|chf|jpy|inr|cad|aud|brl|sek|nok|dkk|pln|kr|zł"
CELL = re.compile(
    rf"(?P<sign>[-+−(]?) ?(?:(?P<before>{CURRENCY}) ?(?P<inner_sign>[-−(]?))?"
    r"(?P<digits>[\d.,](?:[\d.,' ’]*[\d.,])?)(?P<exponent>e[-+]?\d+)?"
    rf" ?(?:(?P<percent>%)|(?P<after>{CURRENCY}))?(?P<bracket>\)?)",
    re.ASCII,
)
AMBIGUOUS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 may be over a thousand, or a little over one
OTHER_MARK = {".": ",", ",": "."}
# The digits that each decimal mark allows. Groups of two are as in India's 12,34,567.
DIGITS = {
    mark: re.compile(
        rf"(?:\d+|[1-9]\d{{0,2}}(?:[{other} '’]\d{{2,3}})*[{other} '’]\d{{3}})(?:[{mark}]\d*)?|[{mark}]\d+"
    )
    for mark, other in OTHER_MARK.items()
}


class Spelling(NamedTuple):
    """A cell's value under each decimal mark that it could have."""

    values: dict[str, float]
    currency: str = ""

    @property
    def only_mark(self) -> str | None:
        return next(iter(self.values)) if len(self.values) == 1 else None

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.values.values())) > 1


@lru_cache(maxsize=1024)
def spelling_of(cell: str) -> Spelling:
    """It has no values if the cell is not a number."""
    text = " ".join(cell.casefold().split())
    match = CELL.fullmatch(WORDS.get(text) or LETTERS.get(text) or text)
    if not match:
        return Spelling({})
    signs = match["sign"] + (match["inner_sign"] or "")
    if len(signs) > 1 or (signs == "(") != bool(match["bracket"]):
        return Spelling({})
    values = {}
    for mark, allowed in DIGITS.items():
        if allowed.fullmatch(match["digits"]):
            digits = re.sub(rf"[^\d{mark}]", "", match["digits"]).replace(mark, ".")
            value = float(digits + (match["exponent"] or ""))
            values[mark] = -value if signs in ("-", "−", "(") else value
    if match["exponent"] and len(set(values.values())) > 1:  # such a number has no groups
        values = {mark: value for mark, value in values.items() if mark in match["digits"]}
    if match["percent"]:
        values = {mark: value / 100 for mark, value in values.items()}
    return Spelling(values, match["before"] or match["after"] or "")


def is_number(cell: str) -> bool:
    return cell.casefold() not in LETTERS and bool(spelling_of(cell).values)


def is_blank(cell: str) -> bool:
    return cell.strip().casefold() in BLANKS


def is_plain_integer(cell: str) -> bool:
    """Such as 7, and not 007."""
    return cell.isascii() and cell.isdigit() and (cell == "0" or not cell.startswith("0"))
