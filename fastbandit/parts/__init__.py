"""Parts: immutable descriptions of what a kernel runs, with declared parameters, state and outputs."""

from .binding import bind
from .members import (
    Array,
    CompiledIn,
    Matrix,
    Numbers,
    PerArm,
    PerBlock,
    PerRun,
    Prepared,
    PreparedArray,
    Scratch,
    Supplied,
    Variable,
)
from .outputs import ArmCurve, Curve, Output, Tally, Total
from .part import Apart, Part, Recipe, parameters_of, shown_parameters
from .setting import Setting
from .structure import Structure
from .users import UserCodeError, is_users
