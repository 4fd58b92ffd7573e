"""Finding the table in delimited text, from its first rows: the separator, any titles, and the first row."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from .messages import Fault
from .spelling import is_number

SPACES = " "
SEPARATORS = ("\t", ";", "|", ",", SPACES)  # those that are rarer within cells come first
SAMPLE_ROWS = 100
SAMPLE_CELLS = 50  # of a row, where only their kind matters


class Row(NamedTuple):
    line: int  # where it starts, counted from 1
    end: int  # its last line
    cells: list[str]  # without the empty ones at the end
    length: int  # with them
    quoted: bool  # whether it starts with a quotation mark

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""

    @property
    def has_number(self) -> bool:
        return any(map(is_number, self.cells[:SAMPLE_CELLS] + self.cells[-1:]))


class TextLayout(NamedTuple):
    separator: str
    titles: list[Row]
    first: Row  # which may be a header
    rest: list[Row]  # a sample of those under it
    has_row_names: bool  # in a first column that the header has no cell for


def key_of(name: object) -> str:
    """Names match whatever their letter case and spacing. NumPy puts `# ` before a header."""
    return " ".join(str(name).casefold().replace("_", " ").removeprefix("# ").split())


def rows_of(data: bytes, separator: str) -> Iterator[Row]:
    lines: list[str] = []

    def remembered() -> Iterator[str]:
        for text in io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""):
            lines.append(text)
            yield text

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            yield Row(line, reader.line_num, cells, len(raw), lines[0].startswith('"'))
            line = reader.line_num + 1
            lines.clear()
    except csv.Error:  # a cell past the module's limit: a wide table, under the wrong separator
        yield Row(line, line, ["?"], 1, False)


def find_layout(
    data: bytes, separators: Collection[str], names: Collection[str], header: bool | None, decimal: str | None
) -> TextLayout:
    """`names` are columns that the header is known to have, and the last two are what the user said."""
    samples = {
        separator: list(islice((row for row in rows_of(data, separator) if row.cells), SAMPLE_ROWS))
        for separator in separators
    }
    if not all(samples.values()):
        raise Fault("the file is empty")
    if len(samples) > 1 and _commas_are_decimal(samples, decimal):
        del samples[","]
    separator, start = _row_naming(names, samples) or (_likeliest_separator(samples), None)
    rows = samples[separator]
    if start is None:
        start = _count_titles(rows, separator, header)
    first = rows[start]
    rest = rows[start + 1 :]
    if separator == SPACES and first.cells[0] == "#" and rest and len(first.cells) > _usual_width(rest):
        first = first._replace(cells=first.cells[1:], length=first.length - 1)
    has_row_names = header is not False and _lacks_a_name_for_row_names(first, rest)
    if has_row_names:
        first = first._replace(cells=["", *first.cells], length=first.length + 1)
    return TextLayout(separator, rows[:start], first, rest, has_row_names)


def _commas_are_decimal(samples: dict[str, list[Row]], decimal: str | None) -> bool:
    """Whether rows such as `0,5` or `0,5 1,5` hold numbers with commas, and not cells between commas."""
    first = samples[","][0]
    last = samples[SPACES][-1]
    has_header_with_commas = len(first.cells) > 1 and not first.has_number
    if has_header_with_commas or not all(is_number(cell) and not cell.endswith(",") for cell in last.cells):
        return False
    return decimal == "," or len(last.cells) > 1


def _row_naming(names: Collection[str], samples: dict[str, list[Row]]) -> tuple[str, int] | None:
    """The separator, and the place of the first row that has all these names."""
    wanted = set(map(key_of, names))
    for separator, rows in samples.items() if wanted else ():
        for place, row in enumerate(rows):
            # A title such as "clicks and views by ad" must not pass for a header between spaces.
            fits = separator != SPACES or abs(len(row.cells) - _usual_width(rows)) <= 1
            if fits and len(row.cells) > 1 and wanted <= set(map(key_of, row.cells)):
                return separator, place
    return None


def _usual_width(rows: list[Row]) -> int:
    """The commonest or, since titles and footnotes are short, the widest of those."""
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (counts[width], width))


def _likeliest_separator(samples: dict[str, list[Row]]) -> str:
    """The first that splits most rows and frees a number in them. A semicolon within a remark does not."""
    splitting = [separator for separator, rows in samples.items() if _usual_width(rows) > 1]
    for separator in splitting:
        rows = samples[separator]
        if 2 * sum(row.has_number for row in rows[-9:]) >= len(rows[-9:]) or rows[-1].has_number:
            return separator
    unsplit = [separator for separator in samples if separator not in splitting]
    return next((separator for separator in splitting if separator != SPACES), [*unsplit, SPACES][0])


def _count_titles(rows: list[Row], separator: str, header: bool | None) -> int:
    width = _usual_width(rows)

    def is_ragged(row: Row) -> bool:
        if separator != SPACES:
            return len(row.cells) < width
        cells = row.cells[1:] if row.cells[0] == "#" else row.cells  # NumPy marks its header so
        return len(cells) != width

    ragged = len(list(takewhile(is_ragged, rows[:-1])))
    if ragged and header is not False:
        if not rows[ragged].has_number:  # a header, so all above it are titles
            return ragged
        last = rows[ragged - 1]
        is_short_header = 1 < len(last.cells) < width and not last.has_number
        if is_short_header or _lacks_a_name_for_row_names(last, rows[ragged:]):
            return ragged - 1
    return len(list(takewhile(lambda row: not _is_like_data(row, rows[ragged:]), rows[:ragged])))


def _is_like_data(row: Row, others: list[Row]) -> bool:
    """Whether it starts with a number, has numbers just where the others do, or repeats a label of theirs."""
    filled = [(place, cell) for place, cell in enumerate(row.cells) if cell]
    alike = all(is_number(cell) == is_number(others[-1].cell(place)) for place, cell in filled)
    repeats = any(cell == other.cell(place) for place, cell in filled for other in others)
    return is_number(filled[0][1]) or (alike and row.has_number) or repeats


def _lacks_a_name_for_row_names(first: Row, rest: list[Row]) -> bool:
    """R's `write.table` starts each row with a distinct name, and gives that column no cell in the header."""
    if not rest or first.has_number or any(row.length != first.length + 1 for row in rest):
        return False
    if all(len(row.cells) < row.length for row in rest):  # they merely end in a separator
        return False
    labels = [row.cells[0] for row in rest]
    counting = len(rest) > 2 and labels == [str(number + 1) for number in range(len(rest))]
    return counting or (len(set(labels)) == len(labels) and all(row.quoted for row in [first, *rest]))
