"""The GPU back end: its PTX, its launches on a stand-in for the driver, and a real GPU where there is one."""

import ctypes
import math
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace

import numba
import numpy as np
import pytest
from numba import int64, njit, types
from numba.extending import intrinsic

import fastbandit as fb
from benchmarks.own_code import OwnLaneUCB, OwnThompson
from benchmarks.workloads import GREEDY, TESTBED
from fastbandit.engine.compiling import specialised
from fastbandit.engine.devices.cuda import driver, kernels, player
from fastbandit.engine.jobs import Job
from fastbandit.kinds.bandit.instances import Instance
from fastbandit.kinds.bandit.process import Bandit
from fastbandit.kinds.bandit.watching import Watched
from fastbandit.kinds.evolution.process import Custom
from fastbandit.kinds.tracking.process import Trajectory
from fastbandit.lanes import inline
from fastbandit.lanes.compiler.ptx import BLOCK

from .helpers import ADS, assert_same_mean, assert_same_tables
from .pairs import PAIRS, name_of
from .test_own_code import Base, Seasons, queue
from .test_parts import windowed

TABLE = np.random.default_rng(0).random((10_000, 3))
CASES = {name_of(pair): (pair.environment, pair.policy) for pair in PAIRS} | {
    "testbed": (TESTBED, GREEDY),
    "drift": (fb.Gaussian([0, 1], [1, 2], drift=0.1), fb.UCB(step=fb.UnbiasedStep(0.1))),
    "schedule": (fb.Bernoulli.schedule({1: [0, 1], 90: [1, 0]}, ramp=True), fb.Thompson((0.5, 0.5))),
    "table": (fb.Table(TABLE), fb.EpsilonGreedy(step=fb.PolynomialStep(0.7))),
    "resampled": (fb.Table(TABLE, resample=True), OwnLaneUCB()),
    "many arms": (fb.Bernoulli.random(70), fb.Thompson()),
    "log": (fb.Log({"a": [0, 1, 1], "b": [0.5]}), fb.Batched(fb.Exp3(), 7, 20)),
    "tracking": (fb.Bernoulli([0.2, 0.3, 0.5]), fb.TrackAndStop()),
    "challenging": (fb.Bernoulli([0.2, 0.3, 0.5]), fb.T3C()),
    "halving": (fb.Bernoulli([0.2, 0.3, 0.5]), fb.SequentialHalving()),
    "large batches": (fb.Bernoulli([0.2, 0.3]), fb.Batched(fb.Thompson(), 1000)),
    "an array": (ADS, windowed(lanes=True)()),
    "plain code": (ADS, OwnThompson()),
}
# The most registers that each may take, with nothing spilled. The others may spill a little.
REGISTERS = {"Thompson() on Bernoulli": 255, "testbed": 168, "Uniform() on Bernoulli": 96}


def assembled(kernel, process, tmp_path):
    """The PTX, and what ptxas says of it."""
    pathfinder = pytest.importorskip("cuda.pathfinder")
    if not (ptxas := pathfinder.find_nvidia_binary_utility("ptxas")):
        pytest.skip("no ptxas")
    ptx = driver.ptx_of(kernel, process and player.device_view(Job(process, np.array([10_000]), 1, "cuda")))
    (tmp_path / "k.ptx").write_text(ptx)
    done = subprocess.run([ptxas, "-v", "-arch=sm_90", "k.ptx"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    facts = re.findall(r"(\d+) (?:bytes )?(registers|spill stores|stack frame)", done.stderr + done.stdout)
    return ptx, {name: int(number) for number, name in facts}


def assert_exactly_rounded(ptx):
    """ptxas may fuse a multiply and an add only if they name no rounding."""
    assert not re.findall(r"\b(?:add|sub|mul|mad)(?:\.ftz)?\.f(?:32|64)|\.approx|\.full|\.ftz", ptx)


@pytest.mark.parametrize("name", CASES)
def test_assembles(name, tmp_path):
    ptx, used = assembled(kernels.play_runs, Bandit(*CASES[name]), tmp_path)
    assert_exactly_rounded(ptx)
    assert ".local" not in ptx  # no row is left in memory for want of unrolling
    assert used["registers"] <= REGISTERS.get(name, 255)
    assert used["spill stores"] <= (0 if name in REGISTERS else 1024)


def test_the_other_kernels_assemble(tmp_path):
    trajectory = Trajectory(fb.Gaussian(5), fb.UnbiasedStep(0.1), 1.0)
    for kernel, process in [
        (kernels.play_runs, trajectory),
        (kernels.play_runs, Custom(queue, {"wait": 0, "clock": 0}, {"service": 0.5})),
        (kernels.begin_runs, Bandit(fb.Bernoulli.random(4), fb.Thompson())),
        (kernels.play_runs, Watched(ADS, fb.UCB(), ("switches", "pulls", "estimates.values"))),
        (kernels.play_runs, Instance(fb.Gaussian.random(4), 10)),
        (kernels.sum_chunks, None),
        (kernels.merge_chunks, None),
    ]:
        ptx, used = assembled(kernel, process, tmp_path)
        assert_exactly_rounded(ptx)
        assert used["stack frame"] == 0


def mathematics(state, random):
    x = random.uniform() + 1
    state.x = math.exp(x) + math.log(x) + x**1.5 + math.tanh(x) + math.erf(x) + math.lgamma(x) + math.gamma(x)
    state.y = math.log1p(x) + math.atan2(x, 2) + math.cos(x) + x % 0.3 + math.floor(x) + round(x) + x**3


def test_users_mathematics_links(tmp_path):
    ptx, _ = assembled(kernels.play_runs, Custom(mathematics, {"x": 0, "y": 0}, {}), tmp_path)
    assert ".extern" not in ptx


class HostDriver:
    """Runs each thread of a launch in turn, on this processor, over memory that starts as garbage."""

    def __init__(self):
        self.blocks, self.launches, self.is_selected = {}, 0, False

    @contextmanager
    def selected(self):
        self.is_selected = True
        yield
        self.is_selected = False

    def free_bytes(self):
        assert self.is_selected
        return 2**32

    def allocate(self, size):
        block = np.full(size + 64, 0xFF, np.uint8)
        self.blocks[block.ctypes.data] = block
        return block.ctypes.data

    def release(self, address):
        assert (self.blocks.pop(address)[-64:] == 0xFF).all()

    def upload(self, address, array):
        ctypes.memmove(address, array.ctypes.data, array.nbytes)

    def download(self, address, pitch, rows):
        for i, row in enumerate(rows):
            ctypes.memmove(row.ctypes.data, address + i * pitch, row.nbytes)

    def load(self, kernel, process=None):
        assert self.is_selected
        return on_host(kernel, process)

    def launch(self, function, threads, failed, *arguments):
        self.launches += 1
        for thread in reversed(range(-(-threads // BLOCK) * BLOCK)):
            try:
                function(thread, arguments)
            except (ValueError, IndexError):
                ctypes.c_int64.from_address(failed).value = thread


@cache
def on_host(kernel, process):
    helper = inline(specialised(kernel.function, process) if process else kernel.function)

    @intrinsic
    def typed(_, words):
        kinds = types.Tuple(kernel.kinds)

        def emit(context, builder, signature, values):
            items = [builder.extract_value(values[0], i) for i in range(len(kinds))]
            pairs = zip(items, kinds, strict=True)
            items = [
                x if kind == int64 else builder.inttoptr(x, context.get_value_type(kind)) for x, kind in pairs
            ]
            return context.make_tuple(builder, kinds, items)

        return kinds(words), emit

    return njit(lambda thread, words: helper(thread, *typed(words)))


@pytest.fixture(params=["stand-in", pytest.param("gpu", marks=pytest.mark.gpu)])
def small_device(request, monkeypatch):
    """Buffers so small that a study takes several stretches and windows."""
    monkeypatch.setattr(player, "MOST_THREADS", 700)
    monkeypatch.setattr(player, "BUFFER", 2**18)
    if request.param == "gpu":
        request.getfixturevalue("gpu")
    else:
        monkeypatch.setattr(driver, "connect", cache(HostDriver))


@pytest.fixture
def gpu():
    try:
        driver.connect()
    except ValueError as error:
        pytest.skip(str(error))


def assert_same_as_cpu(verb, *arguments, **options):
    ours, theirs = (verb(*arguments, seed=1, device=device, **options) for device in ("cuda", "cpu"))
    assert_same_tables(ours, theirs)
    assert ours.trace(77).equals(theirs.trace(77))
    return ours, theirs


@pytest.mark.parametrize(
    ("name", "horizon"),
    [("testbed", 150), ("log", 99), ("many arms", 40), ("an array", 40), ("plain code", 3000)],
)
def test_launches_and_sums(small_device, name, horizon):
    runs, record = (1301, None) if horizon < 1000 else (101, [5, 2000])
    ours, theirs = assert_same_as_cpu(fb.simulate, *CASES[name], horizon=horizon, runs=runs, record=record)
    assert ours.arms(per_run=True).equals(theirs.arms(per_run=True))


def test_watching_paths_and_instances(small_device):
    options = {"horizon": 60, "runs": 801, "watch": ["switches", "pulls", "totals"]}
    ours, theirs = assert_same_as_cpu(fb.simulate, fb.Bernoulli.random(3), fb.Softmax(), **options)
    for table in "watched", "paths", "instances":
        assert getattr(ours, table)().equals(getattr(theirs, table)())


def test_the_callers_context_comes_back_even_after_an_error():
    calls = []
    gpu = object.__new__(driver.Driver)
    gpu.context = "ours"
    gpu.api = SimpleNamespace(
        cuCtxPushCurrent=lambda context: calls.append(context) or (0,),
        cuCtxPopCurrent=lambda: calls.append("pop"),
    )
    with pytest.raises(KeyboardInterrupt), gpu.selected():
        raise KeyboardInterrupt
    assert calls == ["ours", "pop"]


@pytest.mark.gpu
def test_a_study_leaves_the_current_context_as_it_was(gpu):
    api = driver.connect().api
    before = int(api.cuCtxGetCurrent()[1])
    fb.simulate(ADS, fb.Uniform(), horizon=9, device="cuda")
    assert int(api.cuCtxGetCurrent()[1]) == before


def test_ptx_is_kept_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    ptx = driver.ptx_of(kernels.merge_chunks, None)
    monkeypatch.setattr(driver, "ptx_for", lambda *_, **__: "compiled")
    assert (driver.ptx_of(kernels.merge_chunks, None), driver.ptx_of(kernels.sum_chunks, None)) == (
        ptx,
        "compiled",
    )


def test_extending(small_device):
    options = {"horizon": 2000, "seed": 1, "record": [7, 2000]}
    first = fb.simulate(TESTBED, GREEDY, runs=700, **options)
    assert_same_tables(first.extend(900, device="cuda"), fb.simulate(TESTBED, GREEDY, runs=1600, **options))


def test_trajectories(small_device):
    assert_same_as_cpu(fb.track, fb.Gaussian(1e9), fb.UnbiasedStep(0.1), horizon=900, runs=2003)


def test_a_users_error_points_at_its_line(small_device):
    class Rare(Base):
        def choose(self, step):
            return int(self.values[2 * (self.random.uniform() < 1e-3)])

    with pytest.raises(IndexError, match=r"self\.values\[2"):
        fb.simulate(fb.Bernoulli([0, 1]), Rare(), horizon=20, seed=1, device="cuda")


@pytest.mark.gpu
@pytest.mark.parametrize("name", CASES)
def test_same_bits_on_a_gpu(gpu, name):
    assert_same_as_cpu(fb.simulate, *CASES[name], horizon=2000, runs=5003)


@pytest.mark.gpu
def test_users_mathematics_on_a_gpu(gpu):
    ours, theirs = (
        fb.evolve(mathematics, {"x": 0, "y": 0}, horizon=3, seed=1, device=d) for d in ("cuda", "cpu")
    )
    np.testing.assert_allclose(ours.runs(), theirs.runs(), rtol=1e-13)
    ours, theirs = (fb.simulate(Seasons(), fb.UCB(), horizon=99, seed=1, device=d) for d in ("cuda", "cpu"))
    assert_same_mean(ours.runs().regret, theirs.runs().regret)


@pytest.mark.parametrize(
    ("hide", "message"),
    [
        ("sys.modules['cuda'] = None", "fastbandit[cuda]"),
        ("os.environ['CUDA_VISIBLE_DEVICES'] = ''", "device='cuda'"),
    ],
)
def test_never_falls_back(hide, message):
    script = f"import os, sys; {hide}; from fastbandit.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "run", "--device=cuda"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def halving(state, random):
    while state.x > random.uniform():
        state.x = state.x / 2 + state.step**2 * 1e-9


def prints(state, random):
    state.x += 1
    print(state.x)


def test_a_users_loop_assembles_and_print_is_refused(tmp_path):
    ptx, _ = assembled(kernels.play_runs, Custom(halving, {"x": 9}, {}), tmp_path)
    assert ".extern" not in ptx
    with pytest.raises(TypeError, match=r"print.*device='cpu'"):
        assembled(kernels.play_runs, Custom(prints, {"x": 0}, {}), tmp_path)
