"""Users' code gets Python's result, or an error with their line. It can print, and it can be stopped."""

import math
import subprocess
import sys
import types

import pytest

import fastbandit as fb

from .helpers import assert_frequencies
from .test_engine import HEEDS_CTRL_C

THREE = fb.Bernoulli([0.1, 0.5, 0.9])


def whole_numbers(state, random):
    n, m = int(state.n), int(state.m)
    if state.case == 0:
        state.x = n**-1 + n**-2
    elif state.case == 1:
        state.x = n**4  # here
    elif state.case == 2:
        state.x = n**m  # here
    elif state.case == 3:
        n *= m  # here
        state.x = n
    elif state.case == 4:
        state.x = n + m - (0 - n)  # here
    elif state.case == 5:
        state.x = n << m  # here
    elif state.case == 6:
        state.x = n >> m  # here
    elif state.case == 7:
        state.x = math.floor(state.n * state.m)  # here
    elif state.case == 8:
        state.x = math.sqrt(n) + math.log(m)  # here
    elif state.case == 10:
        state.x = state.n**0.5  # here
    else:
        state.x = pow(n, m)  # here


def evolved(case, n, m):
    return fb.evolve(whole_numbers, {"x": 0}, {"case": case, "n": n, "m": m}, horizon=1, runs=1).runs().x[0]


@pytest.mark.parametrize(
    "given",
    [
        *[(0, 4, 0), (1, 55_108, 0), (2, -3, 39), (2, 0, 0), (2, -1, 10**12 + 1), (3, 2**31, -(2**32))],
        *[
            (4, 5, 6),
            (5, -3, 60),
            (5, 0, 99),
            (6, -5, 99),
            (6, 2**62, 64),
            (7, -2.5, 3),
            (8, 0, 1),
            (9, 3, 4),
        ],
    ],
)
def test_arithmetic_is_pythons(given):
    state = types.SimpleNamespace(**dict(zip(("case", "n", "m"), given, strict=True)))
    whole_numbers(state, None)
    assert evolved(*given) == float(state.x)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        *[(given, "use floats") for given in [(1, 55_109, 0), (2, 3, 40), (2, 2, -1), (3, 2**32, 2**31)]],
        *[(given, "use floats") for given in [(4, 2**62, 1), (5, 1, 63), (5, -1, 64), (9, 2, -1)]],
        ((10, -8, 0), "not a real number"),
        ((6, 1, -1), "negative shift"),
        ((7, 1e10, 1e10), "no whole number"),
        ((8, -1, 1), "math domain error: sqrt"),
        ((8, 1, 0), "math domain error: log"),
    ],
)
def test_or_else_it_is_an_error(given, cause):
    with pytest.raises((ValueError, OverflowError), match=f"(?s){cause}.*# here"):
        evolved(*given)


class Drawing(fb.Policy):
    draw: int
    given: tuple
    total: float = 0

    values = fb.PerArm(float)

    def choose(self, step):
        for arm in range(self.arms):
            self.values[arm] = self.given[arm]
        if self.draw == 0:
            return self.random.argmax(self.values)  # here
        if self.draw == 1:
            return self.random.weighted(self.values)  # here
        if self.draw == 2:
            return self.random.weighted(self.values, self.total)  # here
        if self.draw == 3:
            return int(self.random.bernoulli(self.total))  # here
        return self.random.integer(self.total)  # here

    def learn(self, arm, reward):
        pass


@pytest.mark.parametrize("policy", [Drawing(1, (1.0, 0, 3)), Drawing(2, (1.0, 0, 3), 4)])
def test_weights_need_no_total(policy):
    pulls = fb.simulate(THREE, policy, horizon=1, runs=20_000, seed=1).arms().pulls
    assert_frequencies(pulls * 20_000, [0.25, 0, 0.75])


@pytest.mark.parametrize(
    "policy",
    [
        *(Drawing(0, values) for values in [(math.nan, 0, 1), (0, math.nan, 1), (0, 1, math.nan)]),
        *(Drawing(1, values) for values in [(1.0, -1, 1), (0.0, 0, 0), (1, math.nan, 1), (1, math.inf, 1)]),
        Drawing(2, (1.0, 1, 1), 1),
        Drawing(3, (0.0, 0, 0), math.nan),
        *(Drawing(4, (0.0, 0, 0), count) for count in (0, 2.5, 2**31)),
    ],
    ids=repr,
)
def test_a_draw_that_has_no_meaning_is_an_error(policy):
    with pytest.raises(ValueError, match=r"(?s)\(\) needs .*# here"):
        fb.simulate(THREE, policy, horizon=1)


@pytest.mark.parametrize("method", ["pull", "mean"])
@pytest.mark.parametrize("base", [fb.Bernoulli, fb.Table])
def test_an_override_that_would_be_ignored_is_refused(base, method):
    subclass = type("Nothing", (base,), {method: lambda self, arm, step: 0.0})
    with pytest.raises(TypeError, match=rf"(?s)Nothing\.{method}\(\) would never be called.*lambda self"):
        fb.simulate(subclass([0, 1]), fb.Uniform(), horizon=2)


def test_a_subclass_can_change_a_default():
    class Boldly:
        epsilon = 1

    class Bold(fb.EpsilonGreedy):
        epsilon = 0.9

    class Mixed(Boldly, fb.EpsilonGreedy):
        pass

    assert [Bold().epsilon, Bold(0.2).epsilon, Mixed().epsilon, fb.EpsilonGreedy().epsilon] == [
        0.9,
        0.2,
        1,
        0.1,
    ]
    with pytest.raises(TypeError, match=r"Noisy\.sd would be ignored"):
        type("Noisy", (fb.Gaussian,), {"sd": 5.0})
    with pytest.raises(TypeError, match="is a parameter of its base class"):
        type("Decaying", (fb.EpsilonGreedy,), {"epsilon": fb.PerRun(float)})


def test_a_first_value_is_never_cut():
    policy = type("Halves", (Drawing,), {"count": fb.PerRun(int, 0.5)})(0, (0, 0, 0))
    with pytest.raises(ValueError, match=r"Halves\.count holds whole numbers"):
        fb.simulate(THREE, policy, horizon=1)


@pytest.mark.parametrize("lanes", [False, True])
def test_print_prints_once_for_each_run_and_step(lanes, capsys):
    class Talking(fb.Policy, lanes=lanes):
        def choose(self, step):
            print("step", step, (step > 1, 0.5))
            return 1

        def learn(self, arm, reward):
            print(arm, reward)

    fb.simulate(fb.Bernoulli([0, 1]), Talking(), horizon=2, runs=3, threads=2)
    assert capsys.readouterr().out == "step 1 (False, 0.5)\n1 1.0\nstep 2 (True, 0.5)\n1 1.0\n" * 3


ENDLESS = """

from concurrent.futures import ThreadPoolExecutor
def spin(x, last):
    for _ in range(last):
        x = (x * 3 + 1) % 7
    return x
class Endless(fb.Policy):
    last: int
    x = fb.PerRun(int)
    def choose(self, step):
        while step > 5 and self.x >= 0:
            self.x = spin(self.x, self.last)
        return 0
    def learn(self, arm, reward): pass
fb.simulate(fb.Bernoulli([0, 1]), Endless(1), horizon=2)
with ThreadPoolExecutor(2) as pool:
    for last, options in (1, {"threads": 1}), (10**18, {"threads": 2}), (1, {"executor": pool}):
        try:
            threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
            fb.simulate(fb.Bernoulli([0, 1]), Endless(last), horizon=10**6, **options)
        except KeyboardInterrupt:
            print("stopped")
"""


def test_ctrl_c_stops_an_endless_loop():
    """The process can end only once every thread has left the loop."""
    script = f"{HEEDS_CTRL_C}; import os, threading, fastbandit as fb\n{ENDLESS}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("stopped\n" * 3, "")


def test_infinities_of_both_signs_are_no_nan():
    policy = Drawing(0, (-math.inf, math.inf, 0))
    assert fb.simulate(THREE, policy, horizon=1).arms().pulls.tolist() == [0, 1, 0]
