"""The chances of being best and of lying within a margin, against exact sums and SciPy."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import integrate, special, stats

import fastbandit as fb
from fastbandit.engine.process import Process
from fastbandit.parts import Setting, Tally, Total
from fastbandit.posteriors import BetaQuadrature, NormalQuadrature, Quadrature
from fastbandit.studies.playing import play_alone

from . import oracles

ERROR = 1e-7


class Integrate(Process, lanes=True):
    quadrature: Quadrature
    parameters: np.ndarray
    margin: float

    _outputs = (Total("within"), Total("ahead"), Total("behind"), Tally("best"))
    within = ahead = behind = fb.PerRun(float)
    first = second = best = fb.PerArm(float)
    among = fb.PerArm(bool)

    def setting(self, horizon, seed):
        return Setting(tuple(range(len(self.parameters))), horizon, seed)

    def _prepare(self, setting):
        first, second = self.parameters.T
        return super()._prepare(setting) | {"first": first, "second": second, "among": second > 0}

    def place(self):
        for arm in range(self.arms):
            self.quadrature.place(arm, self.first[arm], max(self.second[arm], 1e-3))

    def step(self, step):
        self.place()
        self.ahead = self.quadrature.chance_ahead(0, 1, self.margin)
        self.behind = self.quadrature.chance_ahead(0, 1, -self.margin)
        self.within = self.quadrature.chance_within(self.among, self.margin)
        self.quadrature.chances_of_largest(self.among, self.best)


def played(parameters, margin, family=BetaQuadrature):
    return play_alone(Integrate(family(), np.array(parameters, float), margin), horizon=1, runs=1, seed=1)


def integrals(shapes, margin=0.05, family=BetaQuadrature):
    outcome = played(shapes, margin, family)
    return outcome.tallies["best"].mean, outcome.per_run["within"].item()


def exact_sum(a, b, c, d):
    """P(Beta(c, d) > Beta(a, b)) for a whole c: the lower tail of a beta-negative-binomial variable."""
    i = np.arange(c - 1, dtype=float)
    ratios = (a + i) * (d + i) / ((a + b + d + i) * (i + 1))
    j = np.arange(d)
    first = np.log((b + j) / (a + b + j)).sum(dtype=np.longdouble)
    logarithms = first + np.concatenate([[0], np.log(ratios).cumsum(dtype=np.longdouble)])
    return np.exp(logarithms.astype(float)).sum()


counts = st.floats(0, 6).map(lambda power: round(10**power) - 1)


@given(counts, counts, st.floats(-2.5, 2.5), st.floats(-3, 3))
@example(0, 0, 0, 0)
@example(10**7, 0, -0.3, 0)
@example(0, 10**7, 0, 1)
@example(3 * 10**6, 7 * 10**6, 0, 0.7)
@example(10**7, 10**7, -7, 0)
def test_two_arms_against_the_exact_sum(successes, failures, size, z):
    a, b = successes + 1, failures + 1
    scale = min(10**size, 1e7 / (a + b))
    c, d = max(round(a * scale * np.exp(z * (1 / a + 1 / b) ** 0.5)), 1), max(round(b * scale), 1)
    outcome = played([(c, d), (a, b)], 0.0)
    found = [outcome.tallies["best"].mean[0], outcome.per_run["ahead"].item()]
    assert found == pytest.approx([exact_sum(a, b, c, d)] * 2, abs=ERROR)


@pytest.mark.parametrize("shapes", [[(0.5, 0.5), (0.01, 2), (3, 0.2)], [(1, 1), (20, 30), (9, 9), (1, 40)]])
def test_several_arms(shapes):
    expected = np.ravel(oracles.thompson_allocation(shapes, [0] * len(shapes)))
    np.testing.assert_allclose(integrals(shapes)[0], expected, atol=ERROR)


def test_extremes():
    np.testing.assert_allclose(integrals([(40, 70)] * 300)[0], 1 / 300, atol=ERROR)
    for a, b in (
        (1e-3, 1e-3),
        (1e-3, 1e8),
        (1e8, 1e-3),
        (5e7, 5e7),
    ):  # a uniform arm wins with 1 − the other's mean
        assert integrals([(a, b), (1, 1)])[0][1] == pytest.approx(b / (a + b), abs=ERROR)
    assert integrals([(1, 1), (1, 0), (2, 1)])[0].tolist() == pytest.approx([1 / 3, 0, 2 / 3])


@pytest.mark.parametrize("margin", [0.001, 0.05, 0.7])
@pytest.mark.parametrize(
    "shapes",
    [
        [(1, 1)] * 3,
        [(160, 490), (150, 500), (170, 470)],
        [(0.5, 0.5), (9, 1), (30, 0.5)],
        [(2.5e6, 7.5e6), (2.51e6, 7.49e6), (30, 80)],
        [(1, 1e4), (3, 1e4)],
        [(1, 300), (300, 1)],
    ],
)
def test_within_a_margin(shapes, margin):
    a, b = np.transpose(shapes)

    def smallest_at(quantile, arm):
        x = stats.beta.ppf(quantile, a[arm], b[arm])
        return np.delete(special.betainc(a, b, min(x + margin, 1)) - special.betainc(a, b, x), arm).prod()

    expected = 0
    for arm in range(len(a)):
        turns = np.ravel([stats.beta.ppf([[1e-9], [0.5], [1 - 1e-9]], a, b) - shift for shift in (0, margin)])
        points = stats.beta.cdf([*turns, 1 - margin], a[arm], b[arm])
        expected += integrate.quad(
            smallest_at, 0, 1, (arm,), points=points, epsabs=1e-9, limit=300, full_output=1
        )[0]
    assert integrals(shapes, margin)[1] == pytest.approx(expected, abs=ERROR)


@pytest.mark.parametrize("margin", [1e-4, 0.05, 0.7, 1.0])
@pytest.mark.parametrize(
    "shapes",
    [
        [(1, 1), (1, 1)],
        [(160, 490), (40, 150)],
        [(9, 0.5), (0.5, 0.5)],
        [(2.5e6, 7.5e6), (30, 80)],
        [(3, 1e4), (1, 1e4)],
    ],
)
def test_ahead_by_a_margin(shapes, margin):
    first, second = (stats.beta(*pair) for pair in shapes)

    def ahead_by(shift):
        points = second.cdf(np.append(first.ppf([1e-9, 0.5, 1 - 1e-9]), [0, 1]) - shift)
        return integrate.quad(
            lambda q: first.sf(second.ppf(q) + shift), 0, 1, points=points, epsabs=1e-9, full_output=1
        )[0]

    totals = played(shapes, margin).per_run
    assert [*totals["ahead"], *totals["behind"]] == pytest.approx(
        [ahead_by(margin), ahead_by(-margin)], abs=ERROR
    )


def test_a_chance_on_a_threshold_is_not_over_it():
    assert played([(3, 1), (1, 3)], 0.0).per_run["ahead"] == 0.95
    assert played([(31, 70), (31, 70)], 0.0).per_run["ahead"] == 0.5


@pytest.mark.parametrize("margin", [0.01, 1.5, 40])
@pytest.mark.parametrize("beliefs", [[(0, 1)] * 5, [(0, 1), (1, 0.01), (-1, 3)], [(5, 0.1), (-5, 0.1)]])
def test_normal_beliefs(beliefs, margin):
    means, sds = np.transpose(beliefs)
    points = np.ravel([means + z * sds - shift for z in (-5, 0, 5) for shift in (0, margin)])

    def integral(arm, factors):
        def integrand(z):
            return (
                np.exp(-z * z / 2)
                / (2 * np.pi) ** 0.5
                * np.delete(factors(means[arm] + z * sds[arm]), arm).prod()
            )

        return integrate.quad(
            integrand, -9, 9, points=np.clip((points - means[arm]) / sds[arm], -9, 9), full_output=1
        )[0]

    def below(x):
        return special.ndtr((x - means) / sds)

    outcome = played(beliefs, margin, NormalQuadrature)
    arms = range(len(means))
    np.testing.assert_allclose(
        outcome.tallies["best"].mean, [integral(arm, below) for arm in arms], atol=ERROR
    )
    within = sum(integral(arm, lambda x: below(x + margin) - below(x)) for arm in arms)
    assert outcome.per_run["within"].item() == pytest.approx(within, abs=ERROR)
    ahead = special.ndtr((means[0] - means[1] - margin) / np.hypot(*sds[:2]))
    assert outcome.per_run["ahead"].item() == pytest.approx(ahead, abs=1e-14)
