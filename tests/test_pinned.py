"""The numbers of every kind of study, bit for bit.

They may change between versions, but only on purpose: results saved before then can no longer be extended.
`python -m tests.test_pinned` adds the pins that are missing. To change one, delete it from pins.json first.
"""

import hashlib
import json
from pathlib import Path

import pytest

import fastbandit as fb

from . import released
from .helpers import ADS
from .pairs import PAIRS, name_of

PINS = Path(__file__).with_name("pins.json")
THREE = fb.Bernoulli([0.5, 0.47, 0.2])
GREEDY = fb.EpsilonGreedy(0.1, fb.ConstantStep(0.1))

BANDITS = {name_of(pair): (pair.environment, pair.policy, 200) for pair in PAIRS} | {
    "screened": (ADS, fb.Thompson(), 3000),
    "screened and late": (ADS, fb.Batched(fb.Thompson(), 10, 300), 3000),
    "late": (THREE, fb.Batched(fb.Thompson(), 7, 20), 200),
    "late and discounted": (THREE, fb.Batched(fb.Thompson(discount=0.9), 7, 20), 200),
    "late with uneven priors": (THREE, fb.Batched(fb.Thompson([(1, 1), (2, 1), (1, 3)]), 7, 20), 200),
    "frozen": (THREE, fb.Batched(fb.Thompson(), 1000, 500), 5000, "step"),
    "whole batches": (THREE, fb.Batched(fb.Thompson(), 1000, 500), 5000),
    "late Exp3": (fb.Log({"a": [0, 1, 1], "b": [0.5]}), fb.Batched(fb.Exp3(), 7, 20), 200),
    "leaping": (ADS, fb.Thompson(), 10**7),
    "leaping on random means": (fb.Bernoulli.random(3), fb.Thompson((0.5, 0.5)), 10**5),
    "testbed": (fb.Gaussian.random(10), GREEDY, 200),
    "drift": (fb.Gaussian([0, 1], [1, 2], drift=0.1), fb.UCB(step=fb.UnbiasedStep(0.1)), 200),
    "ramp": (fb.Bernoulli.schedule({1: [0, 1], 90: [1, 0]}, ramp=True), fb.Thompson((0.5, 0.5)), 200),
    "table": (fb.Table([[0.2, 1], [0.7, 0]] * 50), fb.Thompson(), 100),
    "resampled": (fb.Table([[0.2, 1], [0.7, 0]], True), fb.EpsilonGreedy(step=fb.PolynomialStep(0.7)), 100),
    "small regressions": (fb.Linear.random(3, 3), fb.SquareCB(), 200),
    "large regressions": (fb.Linear.random(5, 9), fb.LinearThompson(), 200),
    "shared weights": (fb.SharedLinear.random(5, 9), fb.LinUCB(), 200),
    "logistic": (fb.Logistic.random(4, 3), fb.LogisticThompson(), 200),
    "weighted log": (fb.Log({"a": [0, 1, 3], "b": [2]}, {"a": [1, 2, 3], "b": [1]}), fb.Uniform(), 100),
}
DESIGNS = [
    fb.Design(range(100, 601, 100), lag=150, floor=0.2, equivalence=(0.1, 0.8), higher_is_better=False),
    fb.Design([50, 90], control=0, control_share=0.4, softening=0.5, burn_in=20),
]


def bandit(environment, policy, horizon, method="auto"):
    record = [horizon // 7, horizon // 2]
    return lambda **options: fb.simulate(
        environment, {"p": policy}, horizon=horizon, record=record, method=method, **options
    )


STUDIES = released.STUDIES | {name: bandit(*given) for name, given in BANDITS.items()}
STUDIES["designs"] = lambda **options: fb.trial(
    {"fixed": THREE, "log": fb.Log({0: [0, 1], 1: [1]}), "normal": fb.Gaussian([0, 0.1, 0.3])},
    DESIGNS,
    **options,
)
STUDIES["campaign"] = lambda **options: fb.campaign(
    fb.Bernoulli.uncertain([5, 9, 0], [400, 500, 20]),
    traffic=900,
    days=6,
    delay=[0.4, 0.6],
    value=[3, 2, 1],
    **options,
)
EASY = fb.Bernoulli([0.2, 0.45, 0.7, 0.4])
STUDIES["at a risk"] = lambda **options: fb.identify(
    EASY, [fb.Uniform(), fb.TrackAndStop(), fb.KLLUCB(), fb.EBTCI(), fb.T3C()], risk=0.1, **options
)
STUDIES["on a budget"] = lambda **options: fb.identify(
    EASY, [fb.SuccessiveRejects(), fb.SequentialHalving()], horizon=50, **options
)


def digest(name):
    result = STUDIES[name](runs=70, seed=1)
    tables = [
        getattr(result, table)() for table in ("summary", "curves", "runs", "arms") if hasattr(result, table)
    ]
    if hasattr(result, "trace"):
        tables.append(result.trace(37))
    if hasattr(result, "watched"):
        tables.append(result.arms(per_run=True))
    text = "".join(table.to_csv(lineterminator="\n") for table in tables)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@pytest.mark.parametrize("name", STUDIES)
def test_the_numbers_are_as_pinned(name):
    assert digest(name) == json.loads(PINS.read_text())[name]


def test_calibration_is_as_pinned():
    assert fb.calibrate(fb.Bernoulli([0.3] * 3), DESIGNS[0], runs=1000, seed=1).superiority == 0.97984


if __name__ == "__main__":
    pins = json.loads(PINS.read_text())
    PINS.write_text(json.dumps({name: pins.get(name) or digest(name) for name in STUDIES}, indent=2) + "\n")
