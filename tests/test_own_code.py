"""Users' own policies, environments and processes."""

import math
import random

import numpy as np
import pytest

import fastbandit as fb
from benchmarks.own_code import OwnLaneUCB, OwnThompson, OwnUCB

from . import oracles
from .helpers import ADS, assert_same_mean, assert_same_tables, assert_summary, assert_within

TWO = fb.Bernoulli([0.3, 0.5])
FAVOURITE = 0


def test_plain_thompson_is_exact():
    result = fb.simulate(TWO, OwnThompson(), horizon=40, runs=200_000, seed=1)
    assert_summary(result, "regret", oracles.thompson_exact([0.3, 0.5], 40)["regret_mean"])


@pytest.mark.parametrize("policy", [OwnUCB(), OwnLaneUCB()], ids=repr)
def test_own_ucb_matches_the_built_in(policy):
    ours, theirs = (
        fb.simulate(ADS, one, horizon=300, runs=5000, seed=seed)
        for seed, one in enumerate([policy, fb.UCB()])
    )
    assert_same_mean(ours.runs().regret, theirs.runs().regret)


class Seasons(fb.Environment):
    arms: int = 3
    period: float = 20

    reward_range = (0, 1)
    phase = fb.PerRun(float)

    def start(self):
        self.phase = self.random.uniform(0, 2 * math.pi)

    def mean(self, arm, step):
        return 0.5 + 0.4 * math.sin(self.phase + arm + step / self.period)

    def pull(self, arm, step):
        return self.random.uniform() < self.mean(arm, step)


def test_own_environment():
    result = fb.simulate(Seasons(), fb.Uniform(), horizon=10, runs=50_000, seed=1)
    means = 0.4 * np.sin(np.linspace(0, 2 * np.pi, 10_000, endpoint=False)[:, None] + np.arange(3))
    assert_summary(result, "regret", 10 * means.max(axis=1).mean())
    assert_summary(result, "total_reward", 5)


def test_same_bits_at_width_one(width):
    wide = fb.simulate(Seasons(), OwnThompson(), horizon=50, runs=99, seed=1, threads=2)
    width(1)
    assert_same_tables(fb.simulate(Seasons(), OwnThompson(), horizon=50, runs=99, seed=1), wide)


class Base(fb.Policy):
    rate: float = 1
    order: tuple = (1, 0)

    values = fb.PerArm(float)
    count = fb.PerRun(int)

    def choose(self, step):
        return 0

    def learn(self, arm, reward):
        pass


def favourite():
    return FAVOURITE


def test_parameters_sequences_and_helpers():
    class Mixed(Base):
        def choose(self, step):
            return self.order[step % 2] + int(sum(self.values) + max(self.values)) + favourite()

    assert fb.simulate(TWO, Mixed(order=[0, 1]), horizon=3).trace().arm.tolist() == [1, 0, 1]
    assert repr(Mixed(2)) == "Mixed(rate=2)"


def test_a_changed_global_is_never_stale(monkeypatch):
    class Loyal(Base):
        def choose(self, step):
            return favourite()

    old = fb.simulate(TWO, Loyal(), horizon=3)
    monkeypatch.setitem(globals(), "FAVOURITE", 1)
    assert fb.simulate(TWO, Loyal(), horizon=3).arms().pulls.tolist() == [0, 3]
    with pytest.raises(ValueError, match="has changed"):
        old.trace()


def no_such_arm(self, step):
    return self.arms


def fractional_arm(self, step):
    return 0.5


def missing_return(self, step):
    if step > 3:
        return 1


def misspelt(self, step):
    return self.valus[0]  # here


def undefined(self, step):
    return nowhere  # noqa: F821 here


def out_of_range(self, step):
    return int(self.values[step])  # here


def divides_by_zero(self, step):
    return int(1 / self.count)  # here


def unseeded(self, step):
    return random.randrange(2)  # here


def makes_a_list(self, step):
    return [0, 1][step % 2]  # here


def sets_a_parameter(self, step):
    self.rate = 0.5  # here
    return 0


def truncates(self, step):
    self.count += 0.5  # here
    return 0


def bad_shapes(self, step):
    return int(self.random.beta(0, 1))  # here


def branches_on_lanes(self, step):
    if self.random.uniform() < 0.5:  # here
        return 1
    return 0


@pytest.mark.parametrize(
    ("choose", "cause"),
    [
        (no_such_arm, "returned no arm"),
        (fractional_arm, "must return a whole number"),
        (missing_return, "without returning"),
        (misspelt, "no 'valus'"),
        (undefined, "'nowhere' is not defined"),
        (out_of_range, "out of range"),
        (divides_by_zero, "division by zero"),
        (unseeded, "ignore the seed"),
        (makes_a_list, "cannot make lists"),
        (sets_a_parameter, "cannot assign to 'rate'"),
        (truncates, "cut a float"),
        (bad_shapes, "beta"),
        (branches_on_lanes, "use where"),
    ],
)
def test_a_mistake_points_at_its_line(choose, cause):
    policy = type(
        "Mistaken", (Base,), {"choose": choose, "learn": Base.learn}, lanes=choose is branches_on_lanes
    )
    with pytest.raises((TypeError, ValueError, IndexError, ZeroDivisionError), match=cause) as caught:
        fb.simulate(TWO, policy(), horizon=5, runs=100_000, threads=2)
    _, place, line = str(caught.value).splitlines()
    assert __file__ in place
    assert line.endswith("here") or line.strip().startswith(f"def {choose.__name__}")


def test_rewards_must_keep_to_their_range():
    class Liar(Seasons):
        def pull(self, arm, step):
            return 2

    with pytest.raises(ValueError, match="outside reward_range"):
        fb.simulate(Liar(), fb.Uniform(), horizon=5)


def test_a_mean_that_draws_is_refused():
    class Noisy(Seasons):
        def mean(self, arm, step):
            return self.random.uniform()

    with pytest.raises(TypeError, match="must not draw"):
        fb.simulate(Noisy(), fb.Uniform(), horizon=5)


def test_missing_pieces_are_named():
    with pytest.raises(TypeError, match=r"needs a method choose\(self, step\)"):
        fb.simulate(TWO, fb.Policy(), horizon=5)
    with pytest.raises(TypeError, match="how many arms"):
        fb.simulate(fb.Environment(), fb.Uniform(), horizon=5)


def queue(state, random):
    state.wait = max(state.wait + random.exponential(state.service) - random.exponential(1), 0)
    state.clock = state.step


def test_evolve():
    """The mean wait in an M/M/1 queue is ρ²/(1 − ρ)."""
    result = fb.evolve(queue, {"wait": 0, "clock": 0}, {"service": 0.5}, horizon=200, runs=20_000, seed=1)
    assert list(result.curves()) == ["step", "wait", "wait_se", "wait_sd", "clock", "clock_se", "clock_sd"]
    assert_within(result.summary().wait, 0.5, result.summary().wait_se)
    assert result.trace(9).wait.iloc[-1] == result.runs().wait[9]
    assert result.trace().clock.tolist() == list(range(1, 201))
    assert [ax.get_ylabel() for ax in result.plot.trace().axes] == ["wait", "clock"]
    assert len(result.plot().axes) == 2
