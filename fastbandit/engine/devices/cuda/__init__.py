"""The same processes on an NVIDIA GPU, one run to a thread. Imported only when asked for."""

from .player import CudaPlayer

__all__ = ["CudaPlayer"]
