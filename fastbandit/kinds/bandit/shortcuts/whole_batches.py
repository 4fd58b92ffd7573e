"""Thompson sampling in large batches, drawn a stretch at a time.

Between updates the posterior stands still, so a stretch's pulls are multinomial, by each arm's chance of
being the best, and each arm's rewards are binomial. A stretch ends at an update, at the last step whose
outcome an update learns, or at a recorded step.
"""

from numba import int32

from .... import checks
from ....environments import Bernoulli
from ....lanes import Rows, cast
from ....parts import Apart, PerArm, PerRun, Prepared, PreparedArray, Setting, Supplied
from ....policies import Batched, Policy, Thompson, Uniform
from ....posteriors import BetaQuadrature
from ....random import CountSampler
from ....stages import STAGE_STEPS, STAGE_WORK, Ledger, Shares
from ..process import Bandit


class Stretches(Apart):
    late: Batched | None  # which only `_prepare` sees

    size = Prepared(int)
    delay = Prepared(int)
    prior_a = PreparedArray(float)
    prior_b = PreparedArray(float)
    ledger = Prepared(Ledger)

    beliefs = BetaQuadrature(has_gaps=False)
    allocating = Shares()
    outcomes = CountSampler()
    everyone = PerArm(bool, True)
    chances = PerArm(float)

    # Of the last stretch, and of its last step.
    regret = PerRun(float)
    reward = PerRun(float)
    optimal = PerRun(float)
    last_arm = PerRun(int)
    last_reward = PerRun(float)

    def _prepare(self, setting: Setting) -> Supplied:
        late = self.late
        assert late is not None
        assert isinstance(late.policy, Thompson)
        prior_a, prior_b = checks.for_each_arm("prior", late.policy.prior, setting.names, dimensions=1).T
        delay = min(late.delay, setting.horizon)  # a longer one also means that nothing is ever learned
        ledger = Ledger(delay // late.size + 2)
        return {"size": late.size, "delay": delay, "prior_a": prior_a, "prior_b": prior_b, "ledger": ledger}

    def play(self, step: int, end: int, means: Rows, best: float, pulls: Rows, rewards: Rows) -> None:
        """The steps after `step`, up to `end`. The last is drawn by itself, since a trace shows it."""
        if step % self.size == 0:
            self.update(step // self.size)
        self.regret = 0.0
        self.reward = 0.0
        self.optimal = 0.0
        self.last_arm = self.allocating.pick()
        self.last_reward = self.outcomes.random.bernoulli(means[self.last_arm])
        self.allocating.split(float(end - step - 1))
        learned_at = (step + self.delay) // self.size + 1
        for arm in range(self.arms):
            count = self.allocating.counts[arm]
            if count or arm == self.last_arm:
                successes = self.outcomes.binomial(count, means[arm])
                if arm == self.last_arm:
                    count += 1.0
                    successes += self.last_reward
                self.ledger.expect(learned_at, arm, count, successes, successes)
                pulls[arm] += int(count)
                rewards[arm] += successes
                self.regret += count * (best - means[arm])
                self.reward += successes
                self.optimal += count if means[arm] == best else 0.0

    def update(self, number: int) -> None:
        self.ledger.learn(number)
        for arm in range(self.arms):
            successes = self.ledger.totals[arm]
            failures = self.ledger.counts[arm] - successes
            self.beliefs.place(arm, self.prior_a[arm] + successes, self.prior_b[arm] + failures)
        self.beliefs.chances_of_largest(self.everyone, self.chances)
        for arm in range(self.arms):
            self.allocating.weigh(arm, self.chances[arm], self.chances[arm] > 0.0)
        self.allocating.settle(1.0, 0.0)

    def report(self) -> tuple[float, float, float, int, float]:
        return self.regret, self.reward, self.optimal, self.last_arm, self.last_reward


class WholeBatches(Bandit, lanes=True):
    environment: Bernoulli
    policy: Policy  # a `Batched` one

    size = Prepared(int)
    delay = Prepared(int)
    stretches = Prepared(Stretches)
    means = PerArm(float)
    best = PerRun(float)

    def _prepare(self, setting: Setting) -> Supplied:
        late = self.policy
        assert isinstance(late, Batched)
        # The policy itself never steps, so a stand-in spares the memory of its pending outcomes.
        own = {"policy": Uniform(), "size": late.size, "delay": late.delay, "stretches": Stretches(late)}
        return super()._prepare(setting) | own

    def work(self, arms: int, horizon: int) -> int:
        return STAGE_WORK * arms * STAGE_STEPS

    def start(self) -> None:
        self.environment._first_means(self.means)
        self.best = self.environment.source.best

    def advance(self, step: int, mark: int) -> tuple[int, int]:
        to_update = self.size - step % self.size
        to_last_learned = self.size - (step + self.delay) % self.size
        end = min(step + min(to_update, to_last_learned), mark)
        self.stretches.play(step, end, self.means, self.best, self.pulls, self.rewards)
        regret, reward, optimal, arm, self.reward = self.stretches.report()
        self.arm = cast(arm, int32)
        self.count(regret, reward, optimal)
        return end, STAGE_STEPS
