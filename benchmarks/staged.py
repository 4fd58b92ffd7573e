"""Trials and campaigns, each beside the loop that draws from its posteriors."""

import numpy as np

import fastbandit as fb

from . import plain_numba
from .workloads import RNG, Contender, Workload, against, plain

DRAWS = 10_000  # from each posterior, at each stage
DAYS = 28
DELAY = np.array([0.5, 0.3, 0.2])
FOUR_ARMS = np.array([0.3, 0.3, 0.35, 0.42])
FIVE_LOOKS = range(200, 1001, 200)


def trial(environment, design, runs=5000):
    return Contender(lambda runs: fb.trial(environment, design, runs=runs, seed=1, threads=1).summary(), runs)


def controlled_by_draws(runs):
    """Equal allocation, and a stop at the first superior treatment."""
    for _ in range(runs):
        counts = np.zeros((2, 4))
        is_open = np.ones(4, bool)
        for _ in FIVE_LOOKS:
            subjects = RNG.multinomial(200, is_open / is_open.sum())
            counts += subjects, RNG.binomial(subjects, FOUR_ARMS)
            draws = RNG.beta(1 + counts[1], 1 + counts[0] - counts[1], (DRAWS, 4))
            better = (draws[:, 1:] > draws[:, :1]).mean(axis=0)
            if (better[is_open[1:]] > 0.99).any():
                break
            is_open[1:] &= better >= 0.01


def campaign(rates, traffic, runs=2000, **market):
    arguments = {"traffic": traffic, "days": DAYS, "delay": DELAY, "seed": 1, "threads": 1} | market
    return Contender(
        lambda runs: fb.campaign(fb.Bernoulli(rates), fb.Plan(), runs=runs, **arguments).summary(), runs
    )


def campaign_by_draws(rates, traffic, runs=2):
    """Its prior is uniform, which costs the same."""

    def play(runs):
        for _ in range(runs):
            reported = np.zeros((DAYS + len(DELAY), len(rates)))
            matured = np.zeros_like(reported)
            shares = np.full(len(rates), 1 / len(rates))
            for day in range(DAYS):
                if day:
                    successes, trials = reported[:day].sum(axis=0), matured[:day].sum(axis=0)
                    draws = RNG.beta(
                        1 + successes, 1 + np.maximum(trials - successes, 0), (DRAWS, len(rates))
                    )
                    shares = np.bincount(draws.argmax(axis=1), minlength=len(rates)) / DRAWS
                visitors = RNG.multinomial(traffic, shares)
                reported[day : day + len(DELAY)] += RNG.multinomial(RNG.binomial(visitors, rates), DELAY).T
                matured[day : day + len(DELAY)] += np.outer(DELAY, visitors)

    return Contender(play, runs)


def campaigns():
    three = np.array([0.01, 0.012, 0.009])
    for rates, traffic in (three, 3000), (three[:2], 20_000), (np.linspace(0.01, 0.02, 30), 50_000):
        yield against(
            f"Campaign days, {len(rates)} arms",
            DAYS,
            campaign(rates, traffic),
            campaign_by_draws(rates, traffic),
        )
    yield against(
        "Campaign days, 3 arms with values",
        DAYS,
        campaign(three, 3000, value=[30, 26, 35]),
        campaign_by_draws(three, 3000),
    )
    for traffic in 10**6, 10**9:
        contenders = {"fastbandit": campaign(three, traffic), "thousand": campaign(three, 1000)}
        yield Workload(f"Campaign days of {traffic:,} visitors, against 1,000", DAYS, contenders)


def trials():
    means = np.array([0.25, 0.2, 0.3])
    adaptive = trial(fb.Bernoulli(means), fb.Design(range(100, 2001, 100), inferiority=0))
    yield against(
        "Trials of up to 2,000 subjects", 2000, adaptive, plain(plain_numba.trials, means, 20, runs=30)
    )
    design = fb.Design(FIVE_LOOKS, "equal", control=0)
    scenarios = {
        "": fb.Bernoulli(FOUR_ARMS),
        ", normal outcomes": fb.Gaussian(FOUR_ARMS, sd=0.47),
        ", on a ramp": fb.Bernoulli.schedule({1: FOUR_ARMS - 0.1, 1000: FOUR_ARMS + 0.1}, ramp=True),
    }
    for name, environment in scenarios.items():
        yield against(
            f"Trials of four arms with a control{name}",
            1000,
            trial(environment, design),
            Contender(controlled_by_draws, 10),
        )


STAGED = [*trials(), *campaigns()]
