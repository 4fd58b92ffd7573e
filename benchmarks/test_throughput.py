"""The pytest-benchmark suite. `python -m benchmarks` runs it and prints the ratios."""

import pytest

from .best_arm import BEST_ARM
from .contexts import CONTEXTS
from .features import FEATURES, LEAPING
from .own_code import OWN_CODE
from .plumbing import PLUMBING
from .shapes import SHAPES
from .staged import STAGED
from .workloads import HEADLINES, POLICIES

WORKLOADS = (
    HEADLINES + POLICIES + OWN_CODE + CONTEXTS + SHAPES + LEAPING + FEATURES + STAGED + BEST_ARM + PLUMBING
)
CASES = [(workload, name) for workload in WORKLOADS for name in workload.contenders]


@pytest.mark.parametrize(("workload", "name"), CASES, ids=[f"{w.name} | {name}" for w, name in CASES])
def test_throughput(benchmark, workload, name):
    play, runs = workload.contenders[name]
    benchmark.group = workload.name
    benchmark.extra_info.update(contender=name, steps=runs * workload.horizon)
    benchmark.pedantic(play, (runs,), rounds=3, warmup_rounds=1)
