"""The few calls of the CUDA driver that the engine needs."""

import ctypes
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from ....lanes import inline
from ....lanes.compiler.cache import make_room, read, write
from ....lanes.compiler.layout import ViewType
from ....lanes.compiler.ptx import BLOCK, KERNEL_NAME, ptx_for, ptx_path
from ...compiling import specialised
from .kernels import Kernel


def ptx_of(kernel: Kernel, process: ViewType | None) -> str:
    """It is kept on disk, as the CPU's kernels are, if all of its code is the library's."""
    if process and process.structure.prints:
        raise TypeError("this code calls print, which a GPU does not have: use device='cpu'")
    function = specialised(kernel.function, process) if process else kernel.function
    is_kept = not (process and process.structure.users_code)
    path = ptx_path(function.__qualname__)
    ptx = read(path) if is_kept else None
    if ptx is None:
        ptx = ptx_for(inline(function), kernel.kinds, unroll=bool(process and process.target.registers))
        if is_kept:
            write(path, ptx)
            make_room()
    return ptx


class Driver:
    """The first GPU that CUDA shows; CUDA_VISIBLE_DEVICES chooses another. Addresses are plain integers."""

    def __init__(self) -> None:
        try:
            from cuda.bindings import driver
        except ImportError:
            raise ValueError(
                "device='cuda' needs the extra fastbandit[cuda]: run `pip install '.[cuda]'` in a clone"
            ) from None
        self.api = driver
        try:
            self._call("cuInit", 0)
            self.context = self._call("cuDevicePrimaryCtxRetain", self._call("cuDeviceGet", 0))
        except RuntimeError as error:
            cause = error if str(error).startswith("cu") else "there is no driver"
            raise ValueError(
                f"device='cuda' found no GPU ({cause}): check that"
                " `nvidia-smi` shows one with a driver for CUDA 13, or use device='cpu'"
            ) from None
        self.loaded: dict[tuple[Kernel, ViewType | None], object] = {}

    def _call(self, name: str, *arguments: object) -> Any:
        status, *results = getattr(self.api, name)(*arguments)
        if status:
            raise RuntimeError(f"{name} failed with {status.name}")
        return results[0] if results else None

    @contextmanager
    def selected(self) -> Iterator[None]:
        """Every other call needs this. Afterwards the thread has its own context back, such as PyTorch's."""
        self._call("cuCtxPushCurrent", self.context)
        try:
            yield
        finally:
            self.api.cuCtxPopCurrent()  # unchecked, so that it hides no error from the study

    def free_bytes(self) -> int:
        return self._call("cuMemGetInfo")

    def load(self, kernel: Kernel, process: ViewType | None = None) -> object:
        if (kernel, process) not in self.loaded:
            module = self._call("cuModuleLoadData", ptx_of(kernel, process).encode() + b"\0")
            self.loaded[kernel, process] = self._call("cuModuleGetFunction", module, KERNEL_NAME.encode())
        return self.loaded[kernel, process]

    def launch(self, function: object, threads: int, *arguments: int) -> None:
        packed = (arguments, (ctypes.c_int64,) * len(arguments))
        self._call("cuLaunchKernel", function, math.ceil(threads / BLOCK), 1, 1, BLOCK, 1, 1, 0, 0, packed, 0)

    def allocate(self, size: int) -> int:
        return int(self._call("cuMemAlloc", size))

    def release(self, address: int) -> None:
        self._call("cuMemFree", address)

    def upload(self, address: int, array: np.ndarray) -> None:
        self._call("cuMemcpyHtoD", address, array.ctypes.data, array.nbytes)

    def download(self, address: int, pitch: int, rows: np.ndarray) -> None:
        """Fill a contiguous matrix from rows that lie `pitch` bytes apart. It waits for earlier launches."""
        copy = self.api.CUDA_MEMCPY2D()
        kinds = self.api.CUmemorytype
        copy.srcMemoryType = kinds.CU_MEMORYTYPE_DEVICE
        copy.srcDevice = address
        copy.srcPitch = pitch
        copy.dstMemoryType = kinds.CU_MEMORYTYPE_HOST
        copy.dstHost = rows.ctypes.data
        copy.dstPitch = rows[0].nbytes
        copy.WidthInBytes = rows[0].nbytes
        copy.Height = len(rows)
        self._call("cuMemcpy2D", copy)


connect = cache(Driver)
