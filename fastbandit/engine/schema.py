"""Where each named output lies among the numbers that a run records."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..parts import ArmCurve, Curve, Output, Tally, Total


class Schema(NamedTuple):
    """A run records a list of *cells*.

    At each mark come its curves, then each arm curve for every arm. After the last come its totals, then each
    tally for every arm.
    """

    curves: tuple[str, ...]
    arm_curves: tuple[str, ...]
    totals: tuple[str, ...]
    tallies: tuple[str, ...]
    marks: int
    arms: int
    quantiles_of: str | None  # the curve whose quantiles are kept

    @classmethod
    def of(cls, outputs: Iterable[Output], marks: int, arms: int, detailed: bool) -> "Schema":
        wanted = [output for output in outputs if detailed or not output.detail]
        if not _names(wanted, Total):
            raise TypeError("a process must record a Total, by which saved runs are recognised")
        with_quantiles = [output.name for output in wanted if isinstance(output, Curve) and output.quantiles]
        if len(with_quantiles) > 1:
            raise TypeError(f"only one curve can have quantiles, not {with_quantiles}")
        quantiles_of = with_quantiles[0] if with_quantiles else None
        names = (_names(wanted, output_class) for output_class in (Curve, ArmCurve, Total, Tally))
        curves, arm_curves, totals, tallies = names
        return cls(curves, arm_curves, totals, tallies, marks, arms, quantiles_of)

    @property
    def cells_per_mark(self) -> int:
        return len(self.curves) + len(self.arm_curves) * self.arms

    @property
    def curve_cells(self) -> int:
        return self.marks * self.cells_per_mark

    @property
    def final_cells(self) -> int:
        return len(self.totals) + len(self.tallies) * self.arms

    @property
    def cells(self) -> int:
        return self.curve_cells + self.final_cells

    def cells_of_curve(self, name: str) -> range:
        return range(self.curves.index(name), self.curve_cells, self.cells_per_mark)

    def cells_of_arm_curve(self, name: str) -> np.ndarray:
        """A row for each mark, and a column for each arm."""
        start = len(self.curves) + self.arm_curves.index(name) * self.arms
        return np.add.outer(np.arange(start, self.curve_cells, self.cells_per_mark), np.arange(self.arms))

    def cells_of_totals(self) -> range:
        return range(self.curve_cells, self.curve_cells + len(self.totals))

    def cells_of_tally(self, name: str) -> range:
        start = self.cells_of_totals().stop + self.tallies.index(name) * self.arms
        return range(start, start + self.arms)


def _names(outputs: list[Output], output_class: type) -> tuple[str, ...]:
    names = tuple(output.name for output in outputs if isinstance(output, output_class))
    if len(set(names)) < len(names):
        raise TypeError(f"each {output_class.__name__} needs a name of its own, not {names}")
    return names


def as_slice(cells: range) -> slice:
    return slice(cells.start, cells.stop, cells.step)
