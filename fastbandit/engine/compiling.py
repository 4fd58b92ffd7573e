"""A copy of the kernel for each structure of process, kept on disk if all of its code is the library's."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import FunctionType

from numba import config, float64, int32, int64, njit

from ..lanes.compiler.cache import keep_on_disk, make_room
from ..lanes.compiler.helpers import KERNEL_OPTIONS
from ..lanes.compiler.layout import ViewType
from .kernel import play_chunk
from .pool import play_pool
from .process import StoppingProcess

WORDS = int64[::1]
NUMBERS = float64[::1]
SIGNATURE = int64(
    *(WORDS, WORDS, WORDS, WORDS, WORDS),
    *(NUMBERS, NUMBERS, NUMBERS, NUMBERS),
    *(int64, int64, int64, int64, int64, int64),
)
POOL_SIGNATURE = int64(
    *(WORDS, WORDS, WORDS, WORDS),
    *(int64[:, ::1], int32[:, ::1], int64[:, ::1], int64[:, ::1], WORDS),
    *(float64[:, ::1], float64[:, ::1], NUMBERS, NUMBERS, NUMBERS),
    *(int64, int64, int64, int64, int64, int64),
)


def specialised(function: Callable[..., object], process: ViewType) -> FunctionType:
    """A copy for this process. The disk cache goes by its name, which carries a digest of all its code."""
    if config.DISABLE_JIT:
        raise ValueError("NUMBA_DISABLE_JIT is set, and fastbandit runs only compiled: unset it")
    names = {**function.__globals__, "PROCESS": process, "WIDTH": process.width}
    copy = FunctionType(function.__code__, names)
    copy.__qualname__ = f"{function.__name__}_{process}"
    return copy


@cache
def kernel_for(process: ViewType) -> Callable[..., int]:
    stops = issubclass(process.owner, StoppingProcess)
    kernel = njit(specialised(play_pool if stops else play_chunk, process), nogil=True, **KERNEL_OPTIONS)
    if not process.structure.users_code:
        keep_on_disk(kernel)
    with _not_collecting():
        compiled = kernel.compile(POOL_SIGNATURE if stops else SIGNATURE)
    if kernel.stats.cache_misses:
        make_room()
    return compiled


@contextmanager
def _not_collecting() -> Iterator[None]:
    """Compiling makes many objects and little garbage, so looking for it would take a tenth of the time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
