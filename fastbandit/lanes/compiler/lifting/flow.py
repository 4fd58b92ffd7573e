"""The order in which a function's blocks run, when the runs disagree about a branch.

Each run *waits* at the block that it must do next, and the earliest block at which any wait goes first. So
runs that part at an `if` meet again after it, and those that leave a loop wait for the rest (the thread
frontiers of Diamos and others, 2011).
"""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

from numba.core import analysis, ir

from .varying import CannotLift

EXIT = -1  # the label of the place where runs wait once they have returned
RETURNED = "$returned"  # the variable that holds what they returned


class Flow:
    def __init__(self, blocks: dict[int, Any]) -> None:
        self.blocks = blocks
        graph = analysis.compute_cfg_from_blocks(blocks)
        self.entry = graph.entry_point()
        self.loops = graph.loops()  # by their heads
        self.order = [*_in_order(graph, blocks), EXIT]
        self.place = {label: place for place, label in enumerate(self.order)}
        usage = analysis.compute_use_defs(blocks)
        self.live: dict[int, set[str]] = analysis.compute_live_map(graph, blocks, usage.usemap, usage.defmap)
        self.live[EXIT] = {RETURNED}

    def targets(self, label: int) -> list[int]:
        terminator = self.blocks[label].terminator
        return [EXIT] if isinstance(terminator, ir.Return) else terminator.get_targets()

    def live_at(self, labels: Iterable[int]) -> set[str]:
        """The variables that may be read from these blocks on."""
        return {name for label in labels for name in self.live[label]}

    def candidates(self, waiting: set[int], targets: list[int]) -> list[int]:
        """The blocks that may be next, in order, once some runs have gone to at least one of `targets`."""
        last = max(self.place[target] for target in targets)
        return [label for label in self.order[: last + 1] if label in waiting or label in targets]

    def successions(self, waiting: set[int], targets: list[int]) -> Iterator[tuple[int, set[int]]]:
        """Each block that may be next, with those at which other runs may then be waiting."""
        for label in self.candidates(waiting, targets):
            yield label, {other for other in (*waiting, *targets) if self.place[other] > self.place[label]}


def _in_order(graph: Any, blocks: dict[int, Any]) -> list[int]:
    """Each block after those that lead to it, and each loop in one piece, just after the block that opens it.

    Blocks that raise come first of all, so that nothing has to wait at them.
    """
    sorter: TopologicalSorter[int] = TopologicalSorter()  # Numba's own order can put a loop after its exit
    for label in sorted(graph.nodes()):
        loop = graph.loops().get(label)
        sources = sorted(source for source, _ in graph.predecessors(label))
        sorter.add(label, *(source for source in sources if not loop or source not in loop.body))
    try:
        place = {label: place for place, label in enumerate(sorter.static_order())}
    except CycleError:
        raise CannotLift("has a loop with two ways in") from None

    def key(label: int) -> list[float]:
        if isinstance(blocks[label].terminator, ir.StaticRaise):
            return [-1, place[label]]
        heads = [place[loop.header] for loop in graph.in_loops(label)]
        first, *others = blocks[label].terminator.get_targets() or [EXIT]
        opens_a_loop = not others and first in graph.loops() and label in graph.loops()[first].entries
        return [*sorted(heads), place[first] - 0.5 if opens_a_loop else place[label]]

    return sorted(place, key=key)
