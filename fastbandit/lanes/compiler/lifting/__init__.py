"""Lifting: running plain code on lanes, with each run taking its own path.

Numba types a function for one run. `plan_for` then works out which of its values differ between runs, and
`write` turns each statement into the same operation on lanes, under a mask of the runs that have reached it.
"""

from .planning import Plan, plan_for
from .varying import CannotLift
from .writing import write
