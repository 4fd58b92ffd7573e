"""Lanes: a vector type in which each lane is one run, and the functions on it.

Besides these, lanes have the arithmetic, comparison and bitwise operators, `abs`, `min`, `max`, `math.sqrt`
and `math.floor`. The package `compiler` within is the only place that knows LLVM or Numba's internals.
"""

from ..parts import Scratch
from . import operators
from .compiler.addresses import address_of, own_memory, regrouped, rows_at
from .compiler.arithmetic import any_lane, fma, least_of_lanes, polynomial, sum_of_lanes, where
from .compiler.helpers import inline, outline
from .compiler.matrices import flat, read_only
from .compiler.memory import align_stack, attach, begin, begin_again, detach
from .compiler.methods import answer, blame, no_answer, refuse
from .compiler.recording import write_curves, write_totals
from .compiler.rows import add_at
from .compiler.vector import Lanes, LanesType, Pointer, Rows, as_lanes, bits_as, cast, lane, lane_numbers
from .elementary import exp, log, log_gamma
from .extremes import largest

# For users. The rest is for the library's samplers and kernels.
__all__ = ["Scratch", "add_at", "any_lane", "cast", "exp", "fma", "log", "log_gamma", "where"]
