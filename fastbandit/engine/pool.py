"""The CPU's loop for processes whose runs stop: a chunk's blocks go forward together, and are kept full.

Every few steps, the runs that still go on are packed into as few blocks as hold them. All are then at the
same step, so whatever a block shares stays true. A lane whose run has stopped holds a *ghost*, which is a
copy of a run that has not. So no code ever sees a run past its end, and no run depends on its neighbours.
"""

import numpy as np

from ..lanes import (
    Pointer,
    address_of,
    align_stack,
    any_lane,
    attach,
    begin,
    detach,
    inline,
    rows_at,
    where,
    write_curves,
    write_totals,
)
from ..lanes.compiler.layout import ViewType
from ..lanes.compiler.vector import NumbaType
from .kernel import add_to_sums, keep_rows

# `specialised` gives each compiled copy of a kernel its own values of these.
PROCESS: NumbaType = None
WIDTH = 0

GHOST = -1
# Runs are packed after at most this share of the steps so far, or this many steps if that is more.
LEG_SHARE = 32
SHORTEST_LEG = 8

# The cursor. A *leg* takes every busy block from the same step to the same later one.
LEG_START = 0
MARK = 1  # the next to record
PLACE = 2  # among the busy blocks, of the one that is on its way
STEP = 3  # which that block has reached
BUSY = 4  # how many blocks are
LIVE = 5  # how many runs go on
CURSOR_WORDS = 6


@inline
def play_leg(
    process_type: ViewType,
    constants: Pointer,
    state: Pointer,
    arms: int,
    step: int,
    end: int,
    mark: int,
    horizon: int,
    frame: Pointer,
    pitch: int,
    cells_per_mark: int,
) -> tuple[int, bool]:
    """Take a block to `end`, or until some run stops. Returns the step reached, and whether one did.

    The frame gets a row that says which did, then the curves and, if any did, the totals and tallies.
    """
    process = attach(process_type, constants, state, arms)
    some_stop = False
    while step < end and not some_stop:
        step += 1
        process.step(step)
        some_stop = step == horizon or any_lane(process.has_stopped())
    if some_stop or step == mark:
        process.observe()
        write_curves(process, rows_at(address_of(frame, pitch), pitch, process), process.detailed)
    if some_stop:
        process.finish()
        rows_at(frame, pitch, process)[0] = 1.0 if step == horizon else 0.0
        if step < horizon:
            rows_at(frame, pitch, process)[0] = where(process.has_stopped(), 1.0, 0.0)
        totals = address_of(frame, (1 + cells_per_mark) * pitch)
        write_totals(process, rows_at(totals, pitch, process), process.detailed)
    detach(process, state)
    return step, some_stop


@inline
def copy_lane(
    pieces: np.ndarray, places: np.ndarray, block: int, lane: int, to_block: int, to_lane: int
) -> None:
    source = address_of(pieces, block * pieces.shape[1])
    target = address_of(pieces, to_block * pieces.shape[1])
    table = address_of(places, 0)
    for piece in range(len(places)):
        place = table[2 * piece]
        lane_step = table[2 * piece + 1]
        target[place + to_lane * lane_step] = source[place + lane * lane_step]


@inline
def keep_cells(frame: np.ndarray, cells: int, lane: int, latest: np.ndarray, run: int) -> None:
    for cell in range(cells):
        latest[cell, run] = frame[1 + cell, lane]


@inline
def retire(
    frame: np.ndarray,
    latest: np.ndarray,
    run_of: np.ndarray,
    pieces: np.ndarray,
    places: np.ndarray,
    block: int,
) -> tuple[int, int]:
    """Keep the outputs of a block's runs that have stopped. Returns how many did, and how many go on."""
    stopped = 0
    live = 0
    survivor = 0
    for lane in range(run_of.shape[1]):
        run = run_of[block, lane]
        if run != GHOST and frame[0, lane]:
            keep_cells(frame, len(latest), lane, latest, run)
            run_of[block, lane] = GHOST
            stopped += 1
        elif run != GHOST:
            survivor = lane
            live += 1
    for lane in range(run_of.shape[1] if live else 0):
        if frame[0, lane]:
            copy_lane(pieces, places, block, survivor, block, lane)
    return stopped, live


@inline
def pack(
    run_of: np.ndarray, blocks: np.ndarray, pieces: np.ndarray, places: np.ndarray, busy: int, live: int
) -> int:
    """Move the last blocks' runs to the others' ghosts. Returns how many blocks are then busy."""
    width = run_of.shape[1]
    slot = 0
    while (busy - 1) * width >= live and busy > 1:
        busy -= 1
        last = blocks[busy]
        for lane in range(width):
            if run_of[last, lane] != GHOST:
                while run_of[blocks[slot // width], slot % width] != GHOST:
                    slot += 1
                copy_lane(pieces, places, last, lane, blocks[slot // width], slot % width)
                run_of[blocks[slot // width], slot % width] = run_of[last, lane]
    return busy


@inline
def record(
    latest: np.ndarray,
    row: int,
    start: int,
    end: int,
    runs: int,
    is_repeat: bool,
    outputs: tuple[np.ndarray, ...],
    first_with_row: int,
) -> None:
    """The cells from `start` to `end` are the rows of `latest` from `row`. A repeat is of the last mark's."""
    row_of_cell, sums, moments, per_run = outputs
    values = address_of(latest, row * latest.shape[1])
    block = latest.shape[1], 0, runs, 0, runs
    keep_rows(values, (start, end), block, row_of_cell, first_with_row, per_run)
    if len(moments) and is_repeat:
        for cell in range(start, end):
            earlier = cell - (end - start)
            moments[cell] = moments[earlier]
            moments[len(moments) // 2 + cell] = moments[len(moments) // 2 + earlier]
    elif len(moments):
        add_to_sums(values, (start, end), block, sums, moments)


def play_pool(
    constants: np.ndarray,
    marks: np.ndarray,
    row_of_cell: np.ndarray,
    cursor: np.ndarray,
    state: np.ndarray,
    pieces: np.ndarray,
    places: np.ndarray,
    run_of: np.ndarray,
    blocks: np.ndarray,
    frame: np.ndarray,
    latest: np.ndarray,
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
    """Take up to `budget` steps of blocks, and return what is left of it. See `play_chunk` too.

    Args:
        state, pieces: A row for each block; and the same memory in the units of `places`.
        places: As `lane_places` gives.
        run_of: For each block and lane: its run within the chunk, or GHOST.
        blocks: The busy ones come first.
        frame: For `play_leg`.
        latest: For each run: its curves as they last stood and, once it stops, its totals and tallies.
    """
    align_stack()
    horizon = marks[len(marks) - 1]
    outputs = row_of_cell, sums, moments, per_run
    while cursor[LIVE] and budget > 0:
        block = blocks[cursor[PLACE]]
        step = cursor[STEP]
        own_state = address_of(state, block * state.shape[1])
        if step == 0:
            begin(PROCESS, address_of(constants, 0), own_state, arms, first_run + block * WIDTH)
            for lane in range(runs - block * WIDTH, WIDTH):
                copy_lane(pieces, places, block, 0, block, lane)
        mark = marks[cursor[MARK]]
        leg_end = min(cursor[LEG_START] + max(cursor[LEG_START] // LEG_SHARE, SHORTEST_LEG), mark)
        reached, some_stop = play_leg(
            PROCESS, address_of(constants, 0), own_state, arms, step, min(leg_end, step + budget), mark,
            horizon, address_of(frame, 0), frame.shape[1], cells_per_mark,
        )  # fmt: skip
        budget -= reached - step
        cursor[STEP] = reached
        stopped, live = retire(frame, latest, run_of, pieces, places, block) if some_stop else (0, 1)
        cursor[LIVE] -= stopped
        if live and reached < leg_end:
            continue

        # This block has ended its leg.
        for lane in range(WIDTH if reached == mark else 0):
            if run_of[block, lane] != GHOST:
                keep_cells(frame, cells_per_mark, lane, latest, run_of[block, lane])
        if live:
            cursor[PLACE] += 1
        else:
            cursor[BUSY] -= 1
            blocks[cursor[PLACE]] = blocks[cursor[BUSY]]
        cursor[STEP] = cursor[LEG_START]
        if cursor[PLACE] < cursor[BUSY]:
            continue

        # All have.
        cursor[BUSY] = pack(run_of, blocks, pieces, places, cursor[BUSY], cursor[LIVE])
        cursor[PLACE] = 0
        cursor[LEG_START] = leg_end
        cursor[STEP] = leg_end
        first = cursor[MARK]
        cursor[MARK] = first + (leg_end == mark) if cursor[LIVE] else len(marks)
        for passed in range(first, cursor[MARK]):
            start = passed * cells_per_mark
            record(latest, 0, start, start + cells_per_mark, runs, passed > first, outputs, first_with_row)
        if not cursor[LIVE]:
            start = len(marks) * cells_per_mark
            record(latest, cells_per_mark, start, len(row_of_cell), runs, False, outputs, first_with_row)
    return budget
