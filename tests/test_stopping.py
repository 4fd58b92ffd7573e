"""Runs that stop are moved between lanes, and keep their bits. Users' own rules."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import fastbandit as fb
from fastbandit.engine.devices import cpu

from .helpers import assert_same_tables

THREE = fb.Bernoulli([0.3, 0.7, 0.5])


class Racing(fb.Policy):
    """Drop an arm that falls far behind. Past its end it would divide by zero."""

    lead: float = 4.0

    wins = fb.PerArm(float)
    out = fb.Array(int, (2, "arms"))
    left = fb.PerRun(int)

    def start(self):
        self.left = self.arms

    def choose(self, step):
        arm = self.random.integer(self.arms + 0 // (self.left - 1))
        while self.out[1, arm]:
            arm = self.random.integer(self.arms)
        return arm

    def learn(self, arm, reward):
        self.wins[arm] += reward + self.random.normal(0, self.risk)
        for other in range(self.arms):
            if not self.out[1, other] and self.wins[other] < max(self.wins) - self.lead:
                self.out[1, other] = 1
                self.left -= 1

    def stops(self, step):
        return self.left == 1

    def winner(self):
        return self.random.argmax(self.wins)


class Apart(fb.Gradient):
    """It builds on state that a block shares, so each run has its own copy of it all."""

    recent = fb.Array(float, 3)

    def learn(self, arm, reward):
        self.recent[arm] += reward
        super().learn(arm, reward)

    def stops(self, step):
        return max(self.recent) > 20


STUDIES = {
    "own rules": (THREE, Racing()),
    "kept apart": (THREE, Apart()),
    "late": (fb.Gaussian.random(3), fb.Batched(fb.GaussianThompson(), 5, 3)),
    "tracking": (fb.Bernoulli([0.2, 0.45, 0.7, 0.4]), fb.TrackAndStop()),
}


@pytest.mark.parametrize("name", STUDIES)
def test_a_run_has_the_same_bits_alone(name):
    result = fb.identify(*STUDIES[name], risk=0.1, horizon=400, runs=500, seed=1)
    runs = result.runs()
    assert runs.sample_size.nunique() > 20
    for run in [*runs.sample_size.nlargest(8).index, *range(0, 500, 50)]:
        trace, row = result.trace(run), runs.iloc[run]
        assert trace.step.tolist() == list(range(1, row.sample_size + 1))
        assert (trace.regret.iloc[-1], trace.winner.iloc[-1]) == (row.regret, row.winner)


def test_neither_width_nor_pauses_nor_marks_change_the_numbers(monkeypatch):
    def study(**options):
        return fb.identify(*STUDIES["own rules"], risk=0.1, runs=420, seed=1, **options)

    expected = study()
    assert study(record=[7, 50]).runs().equals(expected.runs())
    assert_same_tables(study(debug=True), expected)
    with ThreadPoolExecutor(2) as executor:
        assert_same_tables(study(executor=executor), expected)
    monkeypatch.setattr(cpu.Pace, "took", lambda self, *_: setattr(self, "steps", 3))
    monkeypatch.setattr(cpu, "USERS_FIRST_CALL", 0)
    assert_same_tables(study(), expected)


def test_an_own_rule_stops_under_a_budget_too():
    runs = fb.identify(THREE, Racing(), horizon=30, runs=200, seed=1).runs()
    assert (runs.sample_size.min() < runs.sample_size.max() == 30, runs.unfinished.any()) == (True, False)
    assert "Racing.stops runs on lanes" in fb.explain(Racing())


def test_mistakes_in_own_rules_are_named():
    class NoStep(fb.Uniform):
        def stops(self):
            return True

    class NoArm(fb.Uniform):
        def winner(self):
            return -1

    class Tiring(fb.Environment):
        arms = 2

        def mean(self, arm, step):
            return arm / step

        def pull(self, arm, step):
            return 0.0

    with pytest.raises(TypeError, match=r"NoStep.stops\(\), so it must take \(self, step\)"):
        fb.identify(THREE, NoStep(), horizon=5)
    with pytest.raises(ValueError, match=r"winner\(\) returned no arm"):
        fb.identify(THREE, NoArm(), horizon=5)
    with pytest.raises(ValueError, match=r"mean\(\) changed"):
        fb.identify(Tiring(), fb.Uniform(), horizon=5)
