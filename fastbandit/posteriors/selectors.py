"""Reading and writing each run's own row of a matrix."""

from ..lanes import Lanes, Rows, where
from ..lanes.compiler.helpers import has_avx512
from ..parts import CompiledIn, Part, Prepared, Setting, Supplied

MOST_SWEPT_ROWS = 10


class Selector(Part, lanes=True):
    """With a load or a store for each lane."""

    def get(self, matrix: Rows, row: Lanes, column: int) -> Lanes:
        return matrix[row, column]

    def set(self, matrix: Rows, row: Lanes, column: int, value: Lanes) -> None:
        matrix[row, column] = value


class Sweeper(Selector, lanes=True):
    """By going through all the rows, which is quicker for a few."""

    rows: int

    known_rows = Prepared(int)

    def _prepare(self, setting: Setting) -> Supplied:
        return {"known_rows": CompiledIn(self.rows)}

    def get(self, matrix: Rows, row: Lanes, column: int) -> Lanes:
        value = matrix[0, column]
        for other in range(1, self.known_rows):
            value = where(row == other, matrix[other, column], value)
        return value

    def set(self, matrix: Rows, row: Lanes, column: int, value: Lanes) -> None:
        for other in range(self.known_rows):
            matrix[other, column] = where(row == other, value, matrix[other, column])


def selector_for(rows: int) -> Selector:
    """Both give the same bits. Without AVX-512, masks cost too much for a sweep."""
    sweeps = rows == 1 or (rows <= MOST_SWEPT_ROWS and has_avx512())
    return Sweeper(rows) if sweeps else Selector()
