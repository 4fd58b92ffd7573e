"""A draw for every arm at once, from distributions that change one arm at a time."""

from numba import float32, int32

from ..lanes import Lanes, Rows, Scratch, any_lane, log, where
from ..parts import Part, PerArm
from ..random import Stream
from ..random.gamma import boosted, deviation_scale, doubtful, gamma_deviations, log_boost, odds, rejected


class GammaRatios(Part, lanes=True):
    """Each arm draws factor·Gamma(a)/Gamma(b).

    If `small`, shapes may be under 1, and draws are given as logarithms: they would round to 0 and tie.
    """

    small: bool

    centres = PerArm(float)  # the ratio that a draw is near
    powers_a = PerArm(float)  # of the uniform that boosts a shape under 1
    powers_b = PerArm(float)
    scales_a = PerArm(float32)  # from a normal to a deviation, as in `random.gamma`
    scales_b = PerArm(float32)
    draws = Scratch(float)
    normals_a = Scratch(float32)
    normals_b = Scratch(float32)
    uniforms = Scratch(float32)
    links = Scratch(int32)
    stream = Stream()
    spare = Stream()  # for the retries, whose number differs from run to run

    def set(self, arm: Lanes, a: Lanes, b: Lanes, factor: Lanes = 1.0) -> None:
        d_a = a - 1 / 3
        d_b = b - 1 / 3
        if self.small:
            d_a, self.powers_a[arm] = boosted(a)
            d_b, self.powers_b[arm] = boosted(b)
        self.centres[arm] = factor * d_a / d_b
        self.scales_a[arm] = deviation_scale(d_a)
        self.scales_b[arm] = deviation_scale(d_b)

    def draw(self) -> Rows:
        # Two short loops overlap their iterations better than one long one.
        for arm in range(self.arms):
            self.normals_a[arm], self.normals_b[arm] = self.stream.normal_pair32()
            self.uniforms[arm] = self.stream.uniform32()
        # Each lane keeps a linked list of the arms that a cheap test could not accept. It starts at `head`,
        # goes on through `links`, and ends at −1.
        head = -1
        for arm in range(self.arms):
            z_a = self.normals_a[arm]
            z_b = self.normals_b[arm]
            x_a = z_a * self.scales_a[arm]
            x_b = z_b * self.scales_b[arm]
            self.draws[arm] = odds(self.centres[arm], x_a, x_b)
            self.links[arm] = head
            head = where(doubtful(z_a, z_b, x_a, x_b, self.uniforms[arm]), arm, head)
        while any_lane(head >= 0):
            head = self.settle(head)
        if self.small:
            for arm in range(self.arms):
                boost = log_boost(self.stream, self.powers_a[arm], self.powers_b[arm])
                self.draws[arm] = log(self.draws[arm]) + boost
        return self.draws

    def settle(self, head: Lanes) -> Lanes:
        """Give each lane's first doubtful arm the full test, and draw again where it fails."""
        arm = max(head, 0)
        z_a = self.normals_a[arm]
        z_b = self.normals_b[arm]
        scale_a = self.scales_a[arm]
        scale_b = self.scales_b[arm]
        failed = (head >= 0) & rejected(z_a, z_b, z_a * scale_a, z_b * scale_b, self.uniforms[arm])
        x_a, x_b = gamma_deviations(self.spare, scale_a, scale_b, failed)
        self.draws[arm] = where(failed, odds(self.centres[arm], x_a, x_b), self.draws[arm])
        return self.links[arm]  # that of arm 0 is always −1
