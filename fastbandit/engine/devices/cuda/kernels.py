"""What each GPU thread does. The stepping and the sums are the CPU's own code, so the bits are too."""

from collections.abc import Callable
from typing import NamedTuple

from numba import float64, int64, types

from ....lanes import Pointer, address_of, begin, inline
from ....lanes.compiler.vector import NumbaType
from ...kernel import play_block
from ...moments import add_runs, chunk_moments, merged

WARP_BITS = 5
WARP = 2**WARP_BITS
WORDS = types.CPointer(int64)
NUMBERS = types.CPointer(float64)

PROCESS: NumbaType = None  # `specialised` gives each compiled copy of a kernel its own

_merged = inline(merged)


class Kernel(NamedTuple):
    function: Callable[..., None]
    kinds: tuple[NumbaType, ...]  # of the arguments after the thread's number


def kernel(*pointers: NumbaType) -> Callable[[Callable[..., None]], Kernel]:
    """The arguments are the thread's number, these pointers, and whole numbers."""

    def declare(function: Callable[..., None]) -> Kernel:
        whole_numbers = function.__code__.co_argcount - 1 - len(pointers)
        return Kernel(function, (*pointers, *(int64 for _ in range(whole_numbers))))

    return declare


@inline
def _own_state(state: Pointer, words: int, thread: int) -> Pointer:
    """A warp's state takes `words`, in which its threads alternate word by word."""
    return address_of(state, (thread >> WARP_BITS) * words + (thread & (WARP - 1)))


@kernel(WORDS, WORDS)
def begin_runs(
    thread: int, constants: Pointer, state: Pointer, words: int, arms: int, first_run: int, runs: int
) -> None:
    if thread < runs:
        begin(PROCESS, constants, _own_state(state, words, thread), arms, first_run + thread)


@kernel(WORDS, WORDS, WORDS, NUMBERS)
def play_runs(
    thread: int,
    constants: Pointer,
    state: Pointer,
    marks: Pointer,
    frames: Pointer,
    words: int,
    arms: int,
    runs: int,
    step: int,
    stop: int,
    horizon: int,
    pitch: int,
    per_mark: int,
) -> None:
    if thread < runs:
        own = _own_state(state, words, thread)
        cells = address_of(frames, thread)
        play_block(
            PROCESS, constants, own, arms, step, stop, stop - step, horizon, marks, cells, pitch, per_mark
        )


@kernel(NUMBERS, NUMBERS)
def sum_chunks(
    thread: int, frames: Pointer, by_chunk: Pointer, pitch: int, runs: int, chunk: int, count: int, cells: int
) -> None:
    """A thread for each chunk and each of `count` cells. `by_chunk` has 2·`cells` numbers for each chunk."""
    number = thread // count
    cell = thread % count
    size = min(chunk, runs - number * chunk)
    if size > 0:
        values = address_of(frames, cell * pitch + number * chunk)
        total, squares = add_runs(0.0, 0.0, values, 0, size, values[0])
        place = address_of(by_chunk, 2 * cells * number + cell)
        place[0], place[cells] = chunk_moments(total, squares, values[0], size)


@kernel(NUMBERS, NUMBERS)
def merge_chunks(
    thread: int, by_chunk: Pointer, moments: Pointer, before: int, chunks: int, chunk: int, cells: int
) -> None:
    """A thread for each cell. `moments` covers `before` runs, and then these whole chunks too."""
    if thread < cells:
        mean = moments[thread]
        squares = moments[cells + thread]
        for number in range(chunks):
            done = number * chunk
            place = address_of(by_chunk, 2 * cells * number + thread)
            mean, squares = _merged(before + done, mean, squares, chunk, place[0], place[cells])
        moments[thread] = mean
        moments[cells + thread] = squares
