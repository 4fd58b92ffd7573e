"""The types of lifted values. A value stays plain while it is the same in all the runs that hold it."""

from numba import types

from ..narrowing import is_wide
from ..vector import PLAIN, LanesType, NumbaType


class CannotLift(Exception):
    """Its message completes "It runs lane by lane, since it ..."."""

    line: int | None = None


def widened(kind: NumbaType, width: int) -> NumbaType:
    """The type in which each run has a value of its own."""
    if isinstance(kind, (LanesType, *PLAIN)):
        return LanesType(getattr(kind, "dtype", kind), width)
    if isinstance(kind, types.BaseAnonymousTuple):
        return types.BaseTuple.from_types([widened(item, width) for item in kind])
    if isinstance(kind, types.Dummy) and not isinstance(kind, types.BoundFunction):
        return kind  # such as None or a function, whose type has only one value
    raise CannotLift(f"has {_in_words(kind)} that differs between runs")


def shaped(plain: NumbaType, like: NumbaType) -> NumbaType:
    """The type that Numba gave a value in one run, made wide wherever `like` is."""
    if not is_wide(like):
        return plain
    if isinstance(like, LanesType):
        return widened(plain, like.width)
    if isinstance(plain, types.Optional | types.BaseNamedTuple):
        raise CannotLift(f"has {_in_words(plain)} that differs between runs")
    if isinstance(plain, types.BaseTuple):
        return types.BaseTuple.from_types([shaped(*pair) for pair in zip(plain, like, strict=True)])
    return like


def joined(first: NumbaType, second: NumbaType) -> NumbaType:
    """The type of a variable where two paths meet."""
    if first == second:
        return first
    if isinstance(first, types.BaseTuple) and isinstance(second, types.BaseTuple):
        return types.BaseTuple.from_types([joined(*pair) for pair in zip(first, second, strict=True)])
    if isinstance(first, LanesType) or isinstance(second, LanesType):
        return first if isinstance(first, LanesType) else second
    raise CannotLift(f"has {_in_words(first)} that differs between runs")


def _in_words(kind: NumbaType) -> str:
    if isinstance(kind, types.Optional):
        return "a variable, sometimes None,"
    if isinstance(kind, types.BaseNamedTuple):
        return "a named tuple"
    return "a choice of array, range, text or policy"
