"""What a trial does at a look: which arms it closes, whether it stops, and where new subjects go."""

from math import inf

import numpy as np

from ...lanes.plain import exp, log
from ...parts import Apart, PerArm, PerRun, Prepared, PreparedArray, Scratch, Setting, Supplied
from ...posteriors import Quadrature
from ...random import Stream
from ...stages import Ledger, Shares
from .design import Design
from .outcomes import Outcomes

# Verdicts.
RUNNING = 0
SUPERIORITY = 1
EQUIVALENCE = 2
FUTILITY = 3
INCONCLUSIVE = 4

NO_ARM = -1


class Rules(Apart):
    """What all designs share. A subclass says how arms are judged."""

    design: Design

    # For each look.
    superiority = PreparedArray(float)
    inferiority = PreparedArray(float)
    equivalence = PreparedArray(float)  # 1 where there is no such rule, since no chance is over that
    futility = PreparedArray(float)

    equivalence_margin = Prepared(float)
    futility_margin = Prepared(float)
    power = Prepared(float)  # of the chances, in the allocation: 0 is an even one
    control = Prepared(int)
    control_share = Prepared(float)  # or 0, if it follows the number of open treatments

    is_open = PerArm(bool)  # never the control
    is_superior = PerArm(bool)
    winner = PerRun(int, NO_ARM)
    chances = Scratch(float)  # of being the best of the open arms
    random = Stream()

    def _prepare(self, setting: Setting) -> Supplied:
        design = self.design
        control = design._control_among(setting.names)
        return {
            **design._thresholds(),
            "equivalence_margin": design.equivalence[0] if design.equivalence else 0.0,
            "futility_margin": design.futility[0] if design.futility else 0.0,
            "power": design.softening if design.allocation == "thompson" else 0.0,
            "control": NO_ARM if control is None else control,
            "control_share": design.control_share or 0.0,
            "is_open": np.arange(setting.arms) != control,
        }

    def judge(self, beliefs: Quadrature, look: int) -> int:
        """Close any arms, and give the verdict: RUNNING if no rule stops the trial."""
        raise NotImplementedError

    def rank(self, beliefs: Quadrature) -> None:
        """Fill `chances`, unless `judge` has."""

    def decide(self, look: int, known: Ledger, outcomes: Outcomes, shares: Shares) -> int:
        """The verdict at a look, counted from 0. If the trial goes on, it sets the shares."""
        is_last = look == len(self.superiority) - 1
        if not self.update_beliefs(known, outcomes):
            return self.conclude(INCONCLUSIVE, outcomes.beliefs) if is_last else RUNNING
        verdict = self.judge(outcomes.beliefs, look)
        if verdict != RUNNING or is_last:
            return self.conclude(INCONCLUSIVE if verdict == RUNNING else verdict, outcomes.beliefs)
        power = self.power
        for arm in range(self.arms):
            if self.is_open[arm] and known.counts[arm] < self.design.burn_in:
                power = 0.0
        if power:
            self.rank(outcomes.beliefs)
        self.allocate(power, shares)
        return RUNNING

    def update_beliefs(self, known: Ledger, outcomes: Outcomes) -> bool:
        """False if an arm has too few outcomes. A superior arm's belief is kept up, since it may win."""
        for arm in range(self.arms):
            if self.is_open[arm] or self.is_superior[arm] or arm == self.control:
                if not outcomes.has_belief(known.counts[arm]):
                    return False
                outcomes.believe(arm, (known.counts[arm], known.totals[arm], known.squares[arm]))
        return True

    def conclude(self, verdict: int, beliefs: Quadrature) -> int:
        """A superior arm overrides any other verdict, and the one with the best posterior mean wins."""
        if not max(self.is_superior):
            return verdict
        for arm in range(self.arms):
            self.chances[arm] = beliefs.means[arm] if self.is_superior[arm] else -inf
        self.winner = self.random.argmax(self.chances)
        return SUPERIORITY

    def allocate(self, power: float, shares: Shares) -> None:
        """The control has its share, and the open arms the rest, by their chances to this power."""
        open_arms = 0
        for arm in range(self.arms):
            weight = exp(power * log(self.chances[arm])) if power and self.is_open[arm] else 1.0
            shares.weigh(arm, weight, self.is_open[arm] == 1)
            open_arms += self.is_open[arm]
        reserved = 0.0 if self.control == NO_ARM else self.control_share or 1.0 / (open_arms + 1)
        shares.settle(1.0 - reserved, self.design.floor)
        if self.control != NO_ARM:
            shares.shares[self.control] = reserved


class AllAgainstAll(Rules):
    """Without a control, each arm is judged by its chance of being the best of those that remain."""

    def judge(self, beliefs: Quadrature, look: int) -> int:
        arms_left = self.drop_inferior_arms(beliefs, self.inferiority[look])
        if arms_left == 1 or max(self.chances) > self.superiority[look]:
            self.is_superior[self.random.argmax(self.chances)] = True
            return SUPERIORITY
        probability = self.equivalence[look]
        if probability < 1.0 and beliefs.are_within(self.is_open, self.equivalence_margin, probability):
            return EQUIVALENCE
        return RUNNING

    def drop_inferior_arms(self, beliefs: Quadrature, threshold: float) -> int:
        """Until none is under the threshold. Returns how many are left, whose `chances` it fills."""
        while True:
            beliefs.chances_of_largest(self.is_open, self.chances)
            dropped = False
            arms_left = 0
            for arm in range(self.arms):
                if self.is_open[arm] and self.chances[arm] < threshold:
                    self.is_open[arm] = False
                    dropped = True
                arms_left += self.is_open[arm]
            if not dropped or arms_left <= 1:
                return arms_left


class AgainstControl(Rules):
    """Each open treatment is judged by its advantage over the control."""

    stops_at_first = Prepared(bool)
    equivalent_arms = PerRun(int)

    def _prepare(self, setting: Setting) -> Supplied:
        return super()._prepare(setting) | {"stops_at_first": self.design.stop == "first"}

    def judge(self, beliefs: Quadrature, look: int) -> int:
        for arm in range(self.arms):
            if self.is_open[arm]:
                fate = self.fate_of(arm, beliefs, look)
                self.is_open[arm] = fate == RUNNING
                self.is_superior[arm] = fate == SUPERIORITY
                self.equivalent_arms += fate == EQUIVALENCE
        if self.stops_at_first and max(self.is_superior):
            return SUPERIORITY
        if max(self.is_open):
            return RUNNING
        return EQUIVALENCE if self.equivalent_arms == self.arms - 1 else FUTILITY

    def fate_of(self, arm: int, beliefs: Quadrature, look: int) -> int:
        """The first rule that holds."""
        better = beliefs.chance_ahead(arm, self.control, 0.0)
        if better > self.superiority[look]:
            return SUPERIORITY
        if better < self.inferiority[look]:
            return FUTILITY
        futility = self.futility[look]
        if futility < 1.0 and beliefs.chance_ahead(self.control, arm, -self.futility_margin) > futility:
            return FUTILITY
        equivalence = self.equivalence[look]
        if equivalence < 1.0:
            not_far_ahead = beliefs.chance_ahead(self.control, arm, -self.equivalence_margin)
            if not_far_ahead > equivalence:
                far_behind = beliefs.chance_ahead(self.control, arm, self.equivalence_margin)
                if not_far_ahead - far_behind > equivalence:
                    return EQUIVALENCE
        return RUNNING

    def rank(self, beliefs: Quadrature) -> None:
        beliefs.chances_of_largest(self.is_open, self.chances)


def rules_for(design: Design) -> Rules:
    return AllAgainstAll(design) if design.control is None else AgainstControl(design)
