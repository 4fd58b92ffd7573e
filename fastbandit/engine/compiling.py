"""A copy of the kernel for each kind of process, kept on disk if all of its code is the library's."""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

from numba import config, float64, int64, njit

from ..lanes.cache import keep_on_disk
from ..lanes.compiler import KERNEL_OPTIONS
from ..lanes.layout import ViewType
from .kernel import advance

SIGNATURE = int64(*[int64[::1]] * 5, *[float64[::1]] * 4, *[int64] * 6)


def specialised(function: Callable[..., Any], process: ViewType) -> Any:
    """A copy for this process. The disk cache goes by its name, which carries a digest of all its code."""
    if config.DISABLE_JIT:
        raise ValueError("NUMBA_DISABLE_JIT is set, and fastbandit runs only compiled: unset it")
    names = {**function.__globals__, "PROCESS": process, "WIDTH": process.width}
    copy = FunctionType(function.__code__, names)
    copy.__qualname__ = f"{function.__name__}_{process}"
    return copy


@cache
def kernel_for(process: ViewType) -> Callable[..., int]:
    kernel = njit(specialised(advance, process), nogil=True, **KERNEL_OPTIONS)
    if not process.structure.users_code:
        keep_on_disk(kernel)
    return kernel.compile(SIGNATURE)
