"""The two classic studies in plain Python: the tests' second opinion, and the benchmarks' yardstick.

It uses the standard library alone, and nothing from the rest of the package.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple


class Play(NamedTuple):
    pulls: list[int]
    total_reward: float


class Step(NamedTuple):
    q: float
    omega: float
    beta: float
    reward: float
    estimate: float


def bernoulli_rows(means: Sequence[float], horizon: int, generator: random.Random) -> Iterator[list[bool]]:
    """Every arm's reward at each step."""
    for _ in range(horizon):
        luck = generator.random()
        yield [luck < mean for mean in means]


def thompson(rows: Iterable[Sequence[float]], arms: int, generator: random.Random) -> Play:
    """One run of Thompson sampling with a uniform prior, over rows of rewards that are 0 or 1."""
    successes = [0] * arms
    failures = [0] * arms
    for row in rows:
        draws = [generator.betavariate(1 + successes[arm], 1 + failures[arm]) for arm in range(arms)]
        arm = draws.index(max(draws))
        if row[arm]:
            successes[arm] += 1
        else:
            failures[arm] += 1
    return Play([won + lost for won, lost in zip(successes, failures, strict=True)], sum(successes))


def unbiased_steps(rewards: Iterable[float], alpha: float, initial: float) -> Iterator[Step]:
    """One trajectory of the unbiased constant step size."""
    q = initial
    omega = 0.0
    for reward in rewards:
        next_omega = omega + alpha * (1 - omega)
        beta = alpha / next_omega
        estimate = q + beta * (reward - q)
        yield Step(q, omega, beta, reward, estimate)
        q = estimate
        omega = next_omega
