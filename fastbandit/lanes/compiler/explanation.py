"""Saying in words how a method is compiled."""

from pathlib import Path

from ...parts import Structure
from .layout import Target, view_of_member
from .methods import method_call
from .vector import NumbaType


def how_it_runs(structure: Structure, name: str, arguments: tuple[NumbaType, ...], width: int) -> str:
    """This compiles the method, so a mistake in it is raised."""
    method = f"{structure.owner.__name__}.{name}"
    call = method_call(view_of_member(structure, Target(width)), name, arguments)
    if structure.prints:
        return f"{method} runs lane by lane, one run at a time, since the code calls print()"
    if structure.keeps_runs_apart():
        return f"{method} runs lane by lane, since {_why_apart(structure)}"
    if call.obstacle:
        line = f" (line {call.obstacle.line})" if call.obstacle.line else ""
        return f"{method} runs lane by lane, since it {call.obstacle}{line}"
    statements = call.plan.lane_by_lane() if call.plan else ()
    exceptions = [f"  {Path(place.filename).name}, line {place.line}: {what}" for what, place in statements]
    if not exceptions:
        return f"{method} runs on lanes"
    heading = f"{method} runs on lanes, except for these, which have no form on lanes and go lane by lane:"
    return "\n".join([heading, *dict.fromkeys(exceptions)])


def _why_apart(structure: Structure) -> str:
    together = structure.in_lockstep()
    if together:
        return f"it builds on {together.__name__}, whose runs must all take the same path"
    return "its runs seldom take the same path"
