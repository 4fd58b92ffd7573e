"""Counting each arm's pulls without a visit to memory for every lane."""

from numba import int64, uint64

from ...lanes import Lanes, Rows, add_at, cast
from ...parts import Part, PerBlock, PerRun, Prepared, Setting, Supplied

WORD_BITS = 64
FEWEST_BITS = 4  # for an arm. With fewer, emptying the word would cost more than it saves
MOST_BITS = 16


class PullCounter(Part, lanes=True):
    """Few arms each get a field of one word, which is emptied into the counts before any can overflow."""

    bits = Prepared(int)  # of a field, or 0 if there are too many arms
    fields = PerRun(uint64)
    held = PerBlock(int)  # the steps that are in them

    def _prepare(self, setting: Setting) -> Supplied:
        bits = min(WORD_BITS // setting.arms, MOST_BITS)
        return {"bits": bits if bits >= FEWEST_BITS else 0}

    def count(self, pulls: Rows, arm: Lanes) -> None:
        if not self.bits:
            add_at(pulls, arm, 1)
            return
        self.fields += cast(1, uint64) << cast(arm * self.bits, uint64)
        self.held += 1
        if self.held == (1 << self.bits) - 1:
            self.empty_into(pulls)

    def empty_into(self, pulls: Rows) -> None:
        fields = self.fields
        for arm in range(self.arms if self.held else 0):
            pulls[arm] += cast(fields & ((1 << self.bits) - 1), int64)
            fields >>= self.bits
        self.fields = 0
        self.held = 0
