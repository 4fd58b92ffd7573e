"""All of a part that compiled code depends on."""

from collections.abc import Iterator
from typing import NamedTuple

from .declarations import has_plain_methods
from .members import Variable
from .outputs import Output
from .part import Apart, Part


class Constant(NamedTuple):
    """A number or an array that is the same for all runs."""

    type: type  # float, int or bool
    dimensions: int = 0
    frozen: int | None = None  # the value of a flag or a size that is compiled in


class Choice(NamedTuple):
    """Text or None. It is compiled in, and the branches that it rules out are left out."""

    value: str | None


class Structure(NamedTuple):
    """Parts that differ only in their numbers have the same one.

    A variable's `initial` is reduced here to 0 or None. Its real first values are among the constants.
    """

    owner: type[Part]
    members: tuple[tuple[str, "Member"], ...]
    users_code: str  # a fingerprint, or empty where this part and all within it are the library's
    prints: bool  # whether that code calls `print`
    own_outputs: tuple[Output, ...] = ()

    def parts(self) -> Iterator[tuple[str, "Structure"]]:
        """The members that are parts."""
        return ((name, member) for name, member in self.members if isinstance(member, Structure))

    def outputs(self) -> Iterator[Output]:
        """This part's, and then those of the parts within it."""
        yield from self.own_outputs
        for _, part in self.parts():
            yield from part.outputs()

    def is_long(self) -> bool:
        return self.owner._is_long or any(part.is_long() for _, part in self.parts())

    def keeps_runs_apart(self) -> bool:
        """Whether each run has a copy of the part to itself, so that its methods go lane by lane."""
        return issubclass(self.owner, Apart) or (has_plain_methods(self.owner) and bool(self.in_lockstep()))

    def in_lockstep(self) -> type[Part] | None:
        """The class of a part, this or one within it, that needs the runs of a block to move together."""
        if any(isinstance(member, Variable) and not member.per_run for _, member in self.members):
            return self.owner
        within = (part.in_lockstep() for _, part in self.parts() if not part.keeps_runs_apart())
        return next(filter(None, within), None)


Member = Constant | Choice | Variable | Structure
