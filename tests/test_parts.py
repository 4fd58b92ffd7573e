"""What a part declares: state with a shape, prepared values, and outputs."""

import pydoc

import numpy as np
import pytest

import fastbandit as fb
from fastbandit.engine import Process
from fastbandit.parts import Curve, Part, Prepared, PreparedArray, Setting, Tally, Total, bind
from fastbandit.studies.playing import play_alone

from .helpers import ADS, assert_same_tables

TWO = Setting((0, 1), horizon=5, seed=1)


def windowed(lanes):
    class Windowed(fb.Policy, lanes=lanes):
        """Greedy on the sum of each arm's last few rewards, which start at 1."""

        window: int = 3

        recent = fb.Array(float, ("arms", "window"), 1)
        pulls = fb.Array(int, "arms")
        sums = fb.PerArm(float)

        def choose(self, step):
            for arm in range(self.arms):
                self.sums[arm] = -1e-3 * arm
                for place in range(self.window):
                    self.sums[arm] += self.recent[arm, place]
            return self.random.argmax(self.sums)

        def learn(self, arm, reward):
            self.recent[arm, self.pulls[arm] % self.window] = reward
            self.pulls[arm] += 1

    return Windowed


@pytest.mark.parametrize("lanes", [False, True])
def test_an_array_holds_a_window(lanes, width):
    policies = fb.grid(windowed(lanes), window=[1, 4])
    result = fb.simulate(ADS, policies, horizon=300, runs=40, seed=1)
    for window, (_, trace) in zip([1, 4], result.trace(33).groupby("policy"), strict=True):
        recent = [[1.0] * window for _ in range(10)]
        for arm, reward in zip(trace.arm, trace.reward, strict=True):
            assert arm == np.argmax([sum(rewards[-window:]) for rewards in recent])
            recent[arm].append(reward)
    width(1)
    assert_same_tables(fb.simulate(ADS, policies, horizon=300, runs=40, seed=1), result)


class Cube(fb.Environment):
    where: tuple

    arms = 1
    cells = fb.Array(int, (2, 3, 4), np.arange(24).reshape(2, 3, 4))
    rows = fb.Array(float, (2, 4), [0, 100, 200, 300])

    def mean(self, arm, step):
        return 0

    def pull(self, arm, step):
        return self.cells[self.where[0], self.where[1], self.where[2]] + self.rows[1, 2]  # here


def test_first_values_and_bounds():
    assert fb.simulate(Cube((1, 0, 3)), fb.Uniform(), horizon=1).runs().total_reward.unique() == [215]
    for where in (2, 0, 0), (0, 3, 0), (0, 0, 4), (0, 1, -1):
        with pytest.raises(IndexError, match="# here"):
            fb.simulate(Cube(where), fb.Uniform(), horizon=1)


@pytest.mark.parametrize(
    ("shape", "initial", "message"),
    [
        ("windw", 0, "did you mean window?"),
        ("rate", 0, "rate, the size of Own.state, must be a whole number"),
        ((0, 2), 0, "at least 1"),
        ((10**5, 10**5), 0, "may have at most"),
        (("arms", "window"), [1, 2], r"with the shape \(2, 3\)"),
        ((1, 1, 1, 1), 0, "one, two or three sizes"),
    ],
)
def test_bad_shapes(shape, initial, message):
    with pytest.raises((ValueError, TypeError), match=message):
        bind(
            type("Own", (Part,), {"window": 3, "rate": 0.5, "state": fb.Array(float, shape, initial)})(), TWO
        )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rates": 1.0}, "'rates', which is not declared"),
        ({"count": 1.5}, "'count' as int, not 1.5"),
        ({"rate": [1.0]}, "'rate' as float"),
        ({"table": np.zeros((2, 2))}, "'table' as a flat array of float"),
        ({"inner": fb.Bernoulli(0)}, "'inner' as Policy"),
        ({"rate": None}, "must supply 'rate'"),
    ],
)
def test_prepare_supplies_only_what_was_declared(change, message):
    right = {"rate": 1, "count": 2, "table": np.zeros(2), "inner": fb.Uniform()}

    class Declaring(Part):
        supplied: dict

        rate = Prepared(float)
        count = Prepared(int)
        table = PreparedArray(float)
        inner = Prepared(fb.Policy)

        def _prepare(self, setting):
            return {name: value for name, value in self.supplied.items() if value is not None}

    assert [name for name, _ in bind(Declaring(right), TWO).structure.members] == [*sorted(right), "horizon"]
    with pytest.raises(TypeError, match=message):
        bind(Declaring(right | change), TWO)


class Counter(Part):
    """Not written for lanes, so there is a copy of it for each."""

    steps = fb.PerRun(int)
    visits = fb.PerArm(int)

    _outputs = (Curve("steps", restarts=True), Tally("visits"))

    def count(self, step):
        self.steps += 1
        self.visits[step % 2] += 1


class Counting(Process, lanes=True):
    last = fb.PerRun(float)
    counter = Counter()

    _outputs = (Total("last"), Curve("last"))

    def setting(self, horizon, seed):
        return Setting((0, 1), horizon, seed)

    def step(self, step):
        self.last = step
        self.counter.count(step)


def test_any_part_can_record():
    statistics = play_alone(Counting(), horizon=3, runs=50, seed=1)
    assert {name: curve.mean.tolist() for name, curve in statistics.curves.items()} == {
        "last": [1, 2, 3],
        "steps": [1, 1, 1],
    }
    assert (statistics.tallies["visits"].mean.tolist(), set(statistics.per_run["last"])) == ([1, 2], {3})


@pytest.mark.parametrize("output", [Curve("visits"), Tally("steps"), Total("misspelt")])
def test_an_output_names_a_variable_of_its_shape(output):
    with pytest.raises(TypeError, match="must declare it with"):
        bind(type("Wrong", (Counter,), {"_outputs": (output,)})(), TWO)


@pytest.mark.parametrize("base", [fb.Policy, fb.Environment])
def test_help_shows_the_protocol_alone(base):
    protocol = {"choose", "learn", "reset"} if base is fb.Policy else {"mean", "pull", "names"}
    assert {name for name in dir(base) if not name.startswith("_")} == protocol | {
        "start",
        "random",
        "reward_range",
    }
    text = pydoc.render_doc(base)
    assert (all(name in text for name in protocol), "_prepare" in text) == (True, False)


def test_users_names_collide_with_nothing(tmp_path):
    names = ["check", "validate", "prepare", "parameters", "recipe", "outcome", "binary", "wraps", "recall"]
    methods = dict.fromkeys(names, lambda self: 1)

    class Own(type("Helpers", (fb.Policy,), methods)):
        chance = fb.PerRun(int, 1)

        def choose(self, step):
            return self.check() * self.validate() * self.prepare() * self.chance

        def learn(self, arm, reward):
            pass

    class Steady(type("Helpers", (fb.Environment,), methods)):
        arms = 2

        def mean(self, arm, step):
            return arm * self.check() * self.outcome()

        def pull(self, arm, step):
            return self.mean(arm, step)

    fb.simulate(Steady(), fb.Batched(Own(), 2), horizon=5).save(tmp_path / "r")
    assert fb.load(tmp_path / "r").extend(1).summary().total_reward.item() == 5
