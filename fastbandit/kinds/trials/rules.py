"""What a trial does at a look: which arms it drops, whether it stops, and where new subjects go."""

from math import inf

from ... import checks
from ...lanes import Rows, outline
from ...lanes.plain import exp, log
from ...parts import Apart, PerArm, PerRun, Prepared, PreparedArray, Scratch, Setting, Supplied
from ...posteriors import Quadrature
from ...random.density import below
from .design import Design

# Verdicts.
RUNNING = 0
SUPERIORITY = 1
EQUIVALENCE = 2
INCONCLUSIVE = 3

NO_ARM = -1
TINY_SHARE = 1e-300


class Beliefs(Apart):
    """A design's prior, for each arm."""

    design: Design

    prior_a = PreparedArray(float)
    prior_b = PreparedArray(float)

    def _prepare(self, setting: Setting) -> Supplied:
        prior_a, prior_b = checks.for_each_arm("prior", self.design.prior, setting.names, dimensions=1).T
        return {"prior_a": prior_a, "prior_b": prior_b}

    def posterior(self, arm: int, pulls: float, successes: float) -> tuple[float, float]:
        return self.prior_a[arm] + successes, self.prior_b[arm] + (pulls - successes)


class Rules(Beliefs):
    margin = Prepared(float)  # of equivalence, or 0
    certainty = Prepared(float)  # that equivalence needs
    power = Prepared(float)  # of the chances, in the allocation: 0 is an even one
    control = Prepared(int)
    control_share = Prepared(float)

    winner = PerRun(int, NO_ARM)
    remaining = PerArm(bool, True)
    shares = PerArm(float)
    # The posterior's shapes, turned so that a larger draw is better. `good` is 0 for a dropped arm.
    good = Scratch(float)
    bad = Scratch(float)
    chances = Scratch(float)  # of being the best
    spare = Scratch(float)

    quadrature = Quadrature()

    def _prepare(self, setting: Setting) -> Supplied:
        design = self.design
        margin, certainty = design.equivalence or (0.0, 1.0)
        return super()._prepare(setting) | {
            "margin": margin,
            "certainty": certainty,
            "power": design.softening if design.allocation == "thompson" else 0.0,
            "control": NO_ARM if design.control is None else setting.names.index(design.control),
            "control_share": design.control_share or 0.0,
        }

    def start(self) -> None:
        self.allocate(0.0)

    def decide(self, pulls: Rows, successes: Rows, last_look: bool) -> int:
        """The verdict, from the outcomes that are known. If the trial goes on, it sets `shares`."""
        arms_left = self.drop_inferior_arms(pulls, successes)
        best = 0
        burning_in = False
        for arm in range(self.arms):
            if self.chances[arm] > self.chances[best]:
                best = arm
            if self.remaining[arm] and pulls[arm] < self.design.burn_in:
                burning_in = True
        if arms_left == 1 or self.chances[best] > self.design.superiority:
            self.winner = best
            return SUPERIORITY
        if self.margin and self.are_equivalent():
            return EQUIVALENCE
        if last_look:
            return INCONCLUSIVE
        self.allocate(0.0 if burning_in else self.power)
        return RUNNING

    def drop_inferior_arms(self, pulls: Rows, successes: Rows) -> int:
        """Until none is under the threshold. Returns how many are left, whose `chances` it fills."""
        while True:
            for arm in range(self.arms):
                a, b = self.posterior(arm, pulls[arm], successes[arm])
                good = a if self.design.higher_is_better else b
                self.good[arm] = good if self.remaining[arm] else 0.0
                self.bad[arm] = b if self.design.higher_is_better else a
            self.quadrature.chances_of_largest(self.good, self.bad, self.chances)
            dropped = False
            arms_left = 0
            for arm in range(self.arms):
                if self.remaining[arm] and self.chances[arm] < self.design.inferiority:
                    self.remaining[arm] = False
                    dropped = True
                arms_left += self.remaining[arm]
            if not dropped or arms_left <= 1:
                return arms_left

    def are_equivalent(self) -> bool:
        """Usually the two farthest arms settle it: they differ if each lies on its own side of a gap."""
        low = 0
        high = 0
        least = inf
        most = -inf
        for arm in range(self.arms):
            mean = self.good[arm] / (self.good[arm] + self.bad[arm])
            if self.remaining[arm] and mean < least:
                low = arm
                least = mean
            if self.remaining[arm] and mean >= most:
                high = arm
                most = mean
        gap_start = 0.5 * (least + most - self.margin)
        if 0.0 < gap_start < 1.0 - self.margin:
            under = below(self.good[low], self.bad[low], gap_start, 1.0 - gap_start)
            over = below(
                self.bad[high], self.good[high], 1.0 - self.margin - gap_start, gap_start + self.margin
            )
            if 1.0 - under * over <= self.certainty:
                return False
        return self.quadrature.chance_within(self.good, self.bad, self.margin, self.spare) > self.certainty

    def allocate(self, power: float) -> None:
        has_control = self.control != NO_ARM and self.remaining[self.control] == 1
        for arm in range(self.arms):
            self.shares[arm] = 0.0
            if self.remaining[arm] and not (has_control and arm == self.control):
                self.shares[arm] = max(exp(power * log(self.chances[arm])), TINY_SHARE) if power else 1.0
        spread(self.shares, 1.0 - self.control_share if has_control else 1.0, self.design.floor)
        if has_control:
            self.shares[self.control] = self.control_share


@outline
def spread(shares: Rows, total: float, floor: float) -> None:
    """Scale the positive weights in `shares` to sum to `total`, with none under `floor`.

    Those under it are raised to it, and the rest share the remainder in proportion, until none is under.
    """
    threshold = 0.0  # weights up to this get the floor
    floored = -1
    while True:
        weight = 0.0
        count = 0
        for arm in range(len(shares)):
            if shares[arm] > threshold:
                weight += shares[arm]
            elif shares[arm] > 0.0:
                count += 1
        if count == floored or weight == 0.0:
            break
        scale = (total - count * floor) / weight
        floored = count
        threshold = max(floor / scale, threshold)
    for arm in range(len(shares)):
        if shares[arm] > 0.0:
            shares[arm] = shares[arm] * scale if shares[arm] > threshold else floor
