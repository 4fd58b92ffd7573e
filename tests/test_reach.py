"""What a researcher reaches for: parameters of every sort, inheritance, helpers, and the debugger."""

import math
import sys

import numpy as np
import pytest
from scipy import special

import fastbandit as fb

from . import helper_module
from .helpers import ADS, assert_same_tables

THREE = fb.Bernoulli([0.1, 0.5, 0.9])
both_ways = pytest.mark.parametrize("debug", [False, True])


def arms_of(policy, horizon=4, **options):
    return fb.simulate(THREE, policy, horizon=horizon, runs=3, seed=1, **options).trace().arm.tolist()


class Forgetful(fb.Policy):
    def learn(self, arm, reward):
        pass


class Scripted(Forgetful):
    script: np.ndarray
    mode: str = "rows"
    cap: int | None = None

    def choose(self, step):
        place = (step - 1) % len(self.script)
        arm = self.script[place, 0] if self.mode == "rows" else self.script[0, place]
        if self.cap is not None:
            arm = min(arm, self.cap)
        return 0 if step == self.horizon else arm


@both_ways
def test_matrices_text_none_and_the_horizon(debug):
    script = [[1, 0], [2, 0]]
    assert arms_of(Scripted(script), debug=debug) == [1, 2, 1, 0]
    assert arms_of(Scripted(np.array(script), "columns"), 5, debug=debug) == [1, 0, 1, 0, 0]
    assert arms_of(Scripted(script, cap=1), debug=debug) == [1, 1, 1, 0]


class Wrapper(fb.Policy):
    inner: fb.Policy
    share: float = 0.0

    def choose(self, step):
        if self.random.uniform() < self.share:
            return self.random.integer(self.arms)
        return self.inner.choose(step)

    def learn(self, arm, reward):
        self.inner.learn(arm, reward)


@pytest.mark.parametrize("inner", [fb.Thompson(), fb.UCBTuned(), fb.Batched(fb.UCB(), 3)], ids=repr)
def test_a_policy_can_hold_another(inner):
    options = {"horizon": 30, "runs": 40, "seed": 1}
    result = fb.simulate(THREE, Wrapper(inner, 0.3), **options)
    assert_same_tables(result, fb.simulate(THREE, Wrapper(inner, 0.3), debug=True, **options))
    assert result.summary().optimal.item() > 0.5


class Doubling(fb.UCB):
    def learn(self, arm, reward):
        super().learn(arm, helper_module.doubled(reward))


class Counting(Doubling):
    seen = fb.PerRun(int)

    def learn(self, arm, reward):
        self.seen += 1
        super().learn(arm, reward)


@both_ways
def test_super_and_helpers_in_modules(debug, monkeypatch):
    """Doubling the rewards and the bonus changes no choice."""
    options = {"horizon": 50, "runs": 20, "seed": 1}
    plain = fb.simulate(ADS, fb.UCB(c=1), **options).runs().regret
    assert fb.simulate(ADS, Counting(c=2), debug=debug, **options).runs().regret.equals(plain)
    monkeypatch.setattr(helper_module, "SCALE", 4.0)
    assert fb.simulate(ADS, Counting(c=4), debug=debug, **options).runs().regret.equals(plain)


class Stopping(fb.Policy):
    totals = fb.PerArm(float)

    def choose(self, step):
        if step == 3:
            breakpoint()
        return self.random.integer(self.arms)

    def learn(self, arm, reward):
        self.totals[arm] += reward


def test_a_breakpoint_sees_the_very_same_runs(monkeypatch):
    seen = []
    monkeypatch.setattr(
        sys, "breakpointhook", lambda: seen.append(sum(sys._getframe(1).f_locals["self"].totals))
    )
    result = fb.simulate(THREE, Stopping(), horizon=3, runs=9, seed=1, debug=True)
    compiled = fb.simulate(THREE, fb.Uniform(), horizon=2, runs=9, seed=1)
    assert seen == compiled.runs().total_reward.tolist()
    result.extend(2)
    assert seen[-11:-2] == seen[:9]
    with pytest.raises(TypeError, match="debug=True"):
        fb.simulate(THREE, Stopping(), horizon=3)


def walk(state, random):
    if state.place < 1:
        state.place += math.exp(random.normal())
    print(f"step {state.step}", end=";")


def test_any_python_works_in_a_debugged_step(capsys):
    result = fb.evolve(walk, {"place": 0}, horizon=2, runs=2, seed=1, debug=True)
    assert capsys.readouterr().out == "step 1;step 2;" * 2
    assert (result.runs().place > 0).all()


class Mistaken(Forgetful):
    totals = fb.PerArm(float)
    pulls = fb.PerArm(float)


def divides_all(self, step):
    return self.random.argmax(self.totals / self.pulls)


def makes_an_array(self, step):
    return self.random.argmax(np.zeros(self.arms))


def makes_a_list(self, step):
    return self.random.argmax([2 * total for total in self.totals])


def sums(self, step):
    return int(self.totals.sum())


def takes_argmax(self, step):
    return np.argmax(self.totals)


def calls_scipy(self, step):
    return int(special.betaincinv(1, 2, 0.5))


def counts_to_a_float(self, step):
    return len(range(step / 2))


def draws_a_binomial(self, step):
    return self.random.binomial(2, 0.5)


def reverses(self, step):
    return next(reversed(range(2)))


@pytest.mark.parametrize(
    ("choose", "remedy"),
    [
        (divides_all, r"for arm in range\(self.arms\)"),
        (makes_an_array, "fb.PerArm"),
        (makes_a_list, "fb.PerArm"),
        (sums, r"sum\(values\)"),
        (takes_argmax, "self.random.argmax"),
        (calls_scipy, "fb.beta_quantile"),
        (counts_to_a_float, r"int\(...\)"),
        (draws_a_binomial, "it has uniform, integer"),
        (reverses, "`for` loop"),
    ],
)
def test_a_common_mistake_gets_its_remedy_and_its_line(choose, remedy):
    with pytest.raises(TypeError, match=remedy) as caught:
        fb.simulate(THREE, type("Policy", (Mistaken,), {"choose": choose})(), horizon=5)
    _, place, _ = str(caught.value).splitlines()
    line = choose.__code__.co_firstlineno + (0 if choose is makes_a_list else 1)  # Numba cannot place a list
    assert place.endswith(f'test_reach.py", line {line}')


class Unsure(Forgetful):
    needed: float = 0.9

    def choose(self, step):
        for arm in range(self.arms):
            if self.random.uniform(high=2) > self.needed:
                best = arm
        return best


@both_ways
def test_a_variable_that_a_run_has_not_assigned_is_an_error(debug):
    assert arms_of(Unsure(-1), debug=debug) == [2, 2, 2, 2]
    with pytest.raises(UnboundLocalError, match="'best'"):
        fb.simulate(THREE, Unsure(0.2), horizon=100, runs=100, seed=1, debug=debug)


class Restarting(Wrapper):
    def learn(self, arm, reward):
        self.inner.learn(arm=arm, reward=reward)
        if arm == 2:
            self.inner.reset()


@both_ways
@pytest.mark.parametrize("inner", [fb.UCB(), fb.UCBV()], ids=repr)
def test_a_policy_can_be_reset(inner, debug):
    """It then pulls unpulled arms first, in a fresh order, and reaches the last in two steps on average."""
    result = fb.simulate(THREE, Restarting(inner), horizon=300, runs=40, seed=1, debug=debug)
    np.testing.assert_allclose(result.arms().share, [0.25, 0.25, 0.5], atol=0.02)


@pytest.mark.parametrize("inner", [fb.Exp3(), fb.Gradient(), fb.TsallisINF()], ids=repr)
def test_a_policy_that_weighs_by_chances_learns_only_of_its_own_choice(inner):
    assert fb.simulate(THREE, Wrapper(inner), horizon=200, seed=1).summary().optimal.item() > 0.5
    with pytest.raises(ValueError, match="own choose"):
        fb.simulate(THREE, Wrapper(inner, share=0.1), horizon=200, seed=1)


def test_the_librarys_plain_policies_get_only_arms_from_users():
    class Careless(Wrapper):
        def learn(self, arm, reward):
            if arm + self.share < self.arms - 1:
                self.inner.learn(arm + 1, reward)

    assert fb.simulate(THREE, Careless(fb.UCBV()), horizon=9).horizon == 9
    with pytest.raises(ValueError, match=r"UCBV.learn\(\) needs an arm"):
        fb.simulate(THREE, Careless(fb.UCBV(), share=-1), horizon=9)


def test_a_step_that_only_returns_is_refused():
    with pytest.raises(TypeError, match="changes nothing"):
        fb.evolve(lambda state, random: state.x + 1, {"x": 0}, horizon=2)
