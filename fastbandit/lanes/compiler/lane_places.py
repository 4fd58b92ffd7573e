"""Where each lane's own state lies in a block's memory, so that a run can be moved to another lane."""

from collections.abc import Iterator

import numpy as np

from ...parts import Variable
from ...parts.members import ARMS
from .layout import WORD, ViewType

PIECE = 4  # bytes, since that is the size of the smallest variable

Span = tuple[
    int, int, int, int, int
]  # in bytes: a start, a size, the step between lanes; rows, and their pitch


def lane_places(view: ViewType, arms: int, array_cells: int) -> np.ndarray:
    """A row for each piece of one run's state: its place in lane 0, and the step to the next lane's.

    Both count pieces from the start of the block. What a whole block shares is left out.
    """
    rows_size = arms * view.layout.size_per_arm
    arrays = rows_size + view.layout.size, WORD, WORD, array_cells, view.target.array_pitch
    places = []
    for start, size, lane_step, rows, pitch in [*_spans(view, arms, rows_size, 0, None), arrays]:
        starts = np.add.outer(start + pitch * np.arange(rows), np.arange(0, size, PIECE)).ravel()
        places.append(np.column_stack([starts, np.full(len(starts), lane_step)]))
    return np.concatenate(places) // PIECE


def _spans(
    view: ViewType, arms: int, fixed: int, rows: int, copy_steps: tuple[int, int] | None
) -> Iterator[Span]:
    """`copy_steps` are given within a part that each run has a copy of: for its fixed state, and its rows."""
    for field in view.layout.fields.values():
        inner = field.type
        own_fixed = fixed + field.offset
        own_rows = rows + arms * field.row_offset
        if isinstance(inner, ViewType):
            own_steps = inner.layout.size, arms * inner.layout.size_per_arm
            yield from _spans(inner, arms, own_fixed, own_rows, own_steps if inner.copies > 1 else copy_steps)
        elif isinstance(field.member, Variable) and (field.member.per_run or copy_steps):
            size = field.member.dtype.bitwidth // 8
            fixed_step, row_step = copy_steps or (size, size)
            if field.shape == ():
                yield own_fixed, size, fixed_step, 1, 0
            elif field.shape == ARMS:
                yield own_rows, size, row_step, arms, field.size
            elif size != WORD:
                raise TypeError(
                    f"{view.owner.__name__} has an array of 32-bit numbers, so its runs cannot move"
                )
