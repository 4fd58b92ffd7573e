"""Each policy beside its plain loop, on ten arms of a family that suits it."""

from typing import NamedTuple

import numpy as np

import fastbandit as fb

from . import plain_baselines as baselines
from . import plain_policies as plain
from .helpers import RATES

ADS = np.array(RATES)

NORMAL = fb.Gaussian(np.linspace(-1.5, 1.5, 10))


class Pair(NamedTuple):
    policy: fb.Policy
    loop: object
    environment: fb.Environment = fb.Bernoulli(ADS)


PAIRS = [
    Pair(fb.Thompson(), plain.by_index(plain.beta_draw)),
    Pair(fb.Thompson(discount=0.99), plain.loop(plain.discounted, learn=plain.add_failure)),
    Pair(fb.GaussianThompson(), plain.by_index(plain.normal_draw, plain.gaussian), NORMAL),
    Pair(
        fb.GaussianThompson(noise_sd=None),
        plain.by_index(plain.normal_inverse_gamma_draw, plain.gaussian, plain.add_square),
        NORMAL,
    ),
    Pair(fb.GammaThompson(), plain.by_index(plain.poisson_rate_draw, plain.poisson), fb.Poisson(20 * ADS)),
    Pair(
        fb.GammaThompson(),
        plain.by_index(plain.exponential_mean_draw, plain.exponential),
        fb.Exponential(ADS),
    ),
    Pair(fb.TopTwoThompson(), plain.loop(plain.top_two)),
    Pair(fb.EpsilonGreedy(), plain.loop(plain.epsilon_greedy)),
    Pair(fb.UCB(), plain.loop(plain.ucb)),
    Pair(fb.KLUCB(), plain.by_index(plain.klucb_index)),
    Pair(fb.IMED(), plain.loop(plain.imed)),
    Pair(fb.MOSS(), plain.by_index(plain.moss_index)),
    Pair(fb.Gradient(), plain.loop(plain.gradient, plain.gaussian, plain.gradient_update), NORMAL),
    Pair(fb.Exp3(), plain.loop(plain.exp3, learn=plain.exp3_update)),
    Pair(fb.ExploreThenCommit(20), plain.loop(plain.explore_then_commit)),
    Pair(fb.Uniform(), plain.loop(plain.uniform)),
    Pair(fb.UCBTuned(), baselines.by_variance(baselines.tuned_bonus)),
    Pair(fb.UCBV(), baselines.by_variance(baselines.bernstein_bonus)),
    Pair(fb.BayesUCB(), baselines.bayes_ucb),
    Pair(fb.Softmax(), plain.loop(baselines.boltzmann)),
    Pair(fb.TsallisINF(), baselines.tsallis_inf),
    Pair(fb.GLRKLUCB(), baselines.glr_klucb),
    Pair(fb.Thompson(window=50), baselines.windowed(baselines.beta_draw, 50)),
    Pair(fb.UCB(window=50), baselines.windowed(baselines.ucb_index, 50)),
    Pair(fb.KLUCB(window=50), baselines.windowed(baselines.klucb_index, 50)),
]


def name_of(pair):
    return f"{pair.policy} on {type(pair.environment).__name__}"
