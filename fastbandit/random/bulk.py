"""Normals that are made many at a time."""

from numba import float32, float64, uint32

from ..lanes import Lanes, bits_as, cast, fma
from ..parts import PerBlock, Prepared, Setting, Supplied
from ..parts.members import NarrowScratch
from .generator import at_random_angle, radius_of
from .stream import Stream

MOST_NORMALS = 32


class BulkNormals(Stream, lanes=True):
    """For a stream that draws only normals, at every step. It gives the same ones as `Stream`.

    One pair is a long chain of operations that each wait for the last. In short loops, the pairs overlap.
    """

    size = Prepared(int)
    left = PerBlock(int)
    normals = NarrowScratch("size")  # the next is the last of those that are left

    def _prepare(self, setting: Setting) -> Supplied:
        return super()._prepare(setting) | {"size": min(setting.horizon + setting.horizon % 2, MOST_NORMALS)}

    def normal(self, mean: Lanes = 0.0, sd: Lanes = 1.0) -> Lanes:
        if not self.left:
            self.refill()
        self.left -= 1
        return fma(cast(self.normals[self.left], float64), sd, mean)

    def refill(self) -> None:
        """A pair's places hold a uniform and some bits, then a radius and those bits, then normals."""
        normals = self.normals
        for place in range(self.size - 1, 0, -2):
            normals[place] = self.uniform32()
            normals[place - 1] = bits_as(self.word(), float32)
        for place in range(1, self.size, 2):
            normals[place] = radius_of(normals[place])
        for place in range(1, self.size, 2):
            normals[place], normals[place - 1] = at_random_angle(
                normals[place], bits_as(normals[place - 1], uint32)
            )
        self.left = self.size


def normals_for(setting: Setting, purpose: str = "") -> Stream:
    """A GPU's threads overlap each other, and its memory is slow."""
    return Stream(purpose) if setting.on_gpu else BulkNormals(purpose)
