"""The one loop over steps, and the CPU's loop over the blocks of a chunk."""

import numpy as np

from ..lanes import (
    Pointer,
    address_of,
    align_stack,
    attach,
    begin,
    detach,
    inline,
    rows_at,
    write_curves,
    write_totals,
)
from ..lanes.compiler.layout import ViewType
from ..lanes.compiler.vector import NumbaType
from .moments import GROUP, PARTIAL_SUMS, add_runs, chunk_moments

WINDOW = 32  # frames between visits to the sums: few enough to stay in the first-level cache

# `specialised` gives each compiled copy of a kernel its own values of these.
PROCESS: NumbaType = None
WIDTH = 0

Cells = tuple[int, int]  # where those that a window has written start and end
Block = tuple[int, int, int, int, int]  # its pitch, first lane, count of runs and first run; the chunk's runs


@inline
def play_block(
    process_type: ViewType,
    constants: Pointer,
    state: Pointer,
    arms: int,
    step: int,
    stop: int,
    budget: int,
    horizon: int,
    marks: Pointer,
    frames: Pointer,
    pitch: int,
    cells_per_mark: int,
) -> tuple[int, int, int]:
    """Take a block of runs from `step` to `stop`, or until `budget` is spent, writing cells `pitch` apart.

    `marks` points at the next step to record. Returns the step reached, the marks passed and the budget left.
    """
    process = attach(process_type, constants, state, arms)
    passed = 0
    while step < stop and budget > 0:
        step, cost = process.advance(step, marks[passed])
        budget -= cost
        if step == marks[passed]:
            process.observe()
            frame = rows_at(address_of(frames, passed * cells_per_mark * pitch), pitch, process)
            write_curves(process, frame, process.detailed)
            passed += 1
    if step == horizon:
        process.finish()
        frame = rows_at(address_of(frames, passed * cells_per_mark * pitch), pitch, process)
        write_totals(process, frame, process.detailed)
    else:
        detach(process, state)
    return step, passed, budget


@inline
def open_sums(sums: Pointer, shifts: Pointer, frames: Pointer, cells: int, pitch: int) -> None:
    """Start each cell's sums at 0. They are of distances from a shift, which is the first run's value."""
    partial_sums = rows_at(sums, GROUP, PARTIAL_SUMS)
    for cell in range(cells):
        shifts[cell] = frames[cell * pitch]
        partial_sums[2 * cell] = 0.0
        partial_sums[2 * cell + 1] = 0.0


@inline
def add_frames(
    sums: Pointer, shifts: Pointer, frames: Pointer, cells: int, pitch: int, first: int, last: int
) -> None:
    """Add the lanes from `first` up to `last` to each cell's sum, and to its sum of squares."""
    partial_sums = rows_at(sums, GROUP, PARTIAL_SUMS)
    for cell in range(cells):
        total = partial_sums[2 * cell]
        squares = partial_sums[2 * cell + 1]
        values = address_of(frames, cell * pitch)
        partial_sums[2 * cell], partial_sums[2 * cell + 1] = add_runs(
            total, squares, values, first, last, shifts[cell]
        )


@inline
def close_sums(sums: Pointer, means: Pointer, squares: Pointer, cells: int, runs: int) -> None:
    """Turn the sums into moments. Each mean overwrites the shift that `open_sums` left in its place."""
    partial_sums = rows_at(sums, GROUP, PARTIAL_SUMS)
    for cell in range(cells):
        means[cell], squares[cell] = chunk_moments(
            partial_sums[2 * cell], partial_sums[2 * cell + 1], means[cell], runs
        )


@inline
def next_window(marks: np.ndarray, mark: int, run: int, runs: int, width: int) -> tuple[int, int, int, int]:
    """The pitch of a frame, the block's first lane in it, its runs, and the step at which the window ends."""
    # Run r must land in partial sum r % 4 at any width, so a narrow block starts part way along a row.
    first = run % GROUP if width < GROUP else 0
    return max(width, GROUP), first, min(width, runs - run), marks[min(mark + WINDOW, len(marks)) - 1]


@inline
def keep_rows(
    frames: Pointer,
    cells: Cells,
    block: Block,
    row_of_cell: np.ndarray,
    first_with_row: int,
    per_run: np.ndarray,
) -> None:
    """Copy out each run's value of the cells that have a row."""
    start, end = cells
    pitch, first, count, run, runs = block
    for cell in range(max(start, first_with_row), end):
        row = address_of(row_of_cell, cell)[0]
        values = address_of(frames, (cell - start) * pitch + first)
        if row >= 0:
            for lane in range(count):
                address_of(per_run, row * runs + run)[lane] = values[lane]


@inline
def add_to_sums(frames: Pointer, cells: Cells, block: Block, sums: np.ndarray, moments: np.ndarray) -> None:
    """The chunk's first block opens the sums, and its last closes them."""
    start, end = cells
    pitch, first, count, run, runs = block
    written = end - start
    shifts = address_of(moments, start)
    partial_sums = address_of(sums, 2 * GROUP * start)
    if run == 0:
        open_sums(partial_sums, shifts, frames, written, pitch)
    if count == pitch:  # the usual case, spelt out so that it is compiled without masks
        add_frames(partial_sums, shifts, frames, written, pitch, 0, pitch)
    else:
        add_frames(partial_sums, shifts, frames, written, pitch, first, first + count)
    if run + count == runs:
        close_sums(partial_sums, shifts, address_of(moments, len(moments) // 2 + start), written, runs)


def play_chunk(
    constants: np.ndarray,
    marks: np.ndarray,
    row_of_cell: np.ndarray,
    cursor: np.ndarray,
    state: np.ndarray,
    frames: np.ndarray,
    sums: np.ndarray,
    moments: np.ndarray,
    per_run: np.ndarray,
    arms: int,
    cells_per_mark: int,
    first_with_row: int,
    first_run: int,
    runs: int,
    budget: int,
) -> int:
    """Take up to `budget` steps through the blocks of a chunk, and return what is left of it.

    Args:
        constants, marks: The job's.
        row_of_cell: Its row in `per_run`, or −1. No cell before `first_with_row` has one.
        cursor: The run, step and mark that the last call reached, which this call updates.
        state: Of one block of runs.
        frames: Room for the cells of one block, over a window of marks.
        sums: Each cell's partial sums.
        moments: Gets each cell's mean, and then its squared deviations. If it is empty, nothing is summed.
        per_run: Gets a value for each run, of the cells that `row_of_cell` names.
        cells_per_mark: How many cells each mark has.
    """
    align_stack()
    run = cursor[0]
    step = cursor[1]
    mark = cursor[2]
    horizon = marks[len(marks) - 1]
    while run < runs and budget > 0:
        pitch, first, count, stop = next_window(marks, mark, run, runs, WIDTH)
        if step == 0:
            begin(PROCESS, address_of(constants, 0), address_of(state, 0), arms, first_run + run)
        step, passed, budget = play_block(
            PROCESS, address_of(constants, 0), address_of(state, 0), arms, step, stop, budget,
            horizon, address_of(marks, mark), address_of(frames, first), pitch, cells_per_mark,
        )  # fmt: skip
        end = len(row_of_cell) if step == horizon else (mark + passed) * cells_per_mark
        cells = mark * cells_per_mark, end
        block = pitch, first, count, run, runs
        keep_rows(address_of(frames, 0), cells, block, row_of_cell, first_with_row, per_run)
        if len(moments):
            add_to_sums(address_of(frames, 0), cells, block, sums, moments)
        mark += passed
        if step == horizon:
            run = run + count
            step = 0
            mark = 0
    cursor[0] = run
    cursor[1] = step
    cursor[2] = mark
    return budget
