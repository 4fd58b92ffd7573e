"""Times and sizes that need a process of their own. `python -m benchmarks.latency` prints them."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PRELUDE = """
import resource, signal, time, fastbandit as fb
signal.signal(signal.SIGINT, signal.default_int_handler)
ads = fb.Bernoulli([0.17, 0.13, 0.07, 0.12, 0.27, 0.01, 0.11, 0.21, 0.10, 0.05])
null = fb.Bernoulli([0.25] * 3)
design = fb.Design(range(300, 2001, 100), lag=100, floor=0.2, equivalence=(0.05, 0.9), higher_is_better=False)
def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start
def study(runs, **options):
    return fb.simulate(ads, fb.Thompson(), horizon=10_000, runs=runs, seed=1, **options)
"""
TRIVIAL = "import numba, pandas\n@numba.njit(cache=True)\ndef f(x):\n    return x + 1\nf(1)\n"
OWN_POLICY = """
import math, fastbandit as fb
class Own(fb.Policy):
    pulls = totals = indices = fb.PerArm(float)
    def choose(self, step):
        for arm in range(self.arms):
            n = self.pulls[arm]
            bonus = math.sqrt({weight} * math.log(step) / n) if n else math.inf
            self.indices[arm] = self.totals[arm] / max(n, 1) + bonus
        return self.random.argmax(self.indices)
    def learn(self, arm, reward):
        self.pulls[arm] += 1
        self.totals[arm] += reward
print(fb.simulate(fb.Bernoulli([0.2, 0.3, 0.4]), Own(), horizon=100, runs=100))
"""
FIVE = "[fb.Thompson(), fb.UCB(), fb.EpsilonGreedy(), fb.KLUCB(), fb.Exp3()]"
CLUSTER = """
from distributed import Client
if __name__ == "__main__":
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        study(999, executor=client), study(9)
        options = {"threads": 2}, {"executor": client}, {"threads": 2, "checkpoint": "c.npz"}
        threads, dask, kept = (seconds(lambda: study(400_000, **chosen)) for chosen in options)
    print(f"{threads / dask:.2f}× and {threads / kept:.3f}×, over {threads:.0f} s")
"""


def wall(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def printed(code):
    Path("script.py").write_text(PRELUDE + code)
    return subprocess.run(
        [sys.executable, "script.py"], check=True, capture_output=True, text=True
    ).stdout.strip()


def timed(call, cold=False):
    usual = os.environ["NUMBA_CACHE_DIR"]
    os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=".") if cold else usual
    if not cold:
        printed(call)
    text = printed(f"print(round(seconds(lambda: {call}), 1), 's')")
    os.environ["NUMBA_CACHE_DIR"] = usual
    return text


def start_up():
    Path("trivial.py").write_text(TRIVIAL)
    small = "-m", "fastbandit", "run", "--horizon=100", "--runs=100"
    ours, theirs = map(min, zip(*((wall(*small), wall("trivial.py")) for _ in range(6)), strict=True))
    return f"{ours:.2f} s, {ours / theirs:.2f}×"


def after_an_edit():
    """Each launch has another constant in the policy."""
    Path("trivial.py").write_text(TRIVIAL)
    pairs = []
    for edit in range(7):
        Path("own.py").write_text(OWN_POLICY.format(weight=1 + edit))
        pairs.append((wall("own.py"), wall("trivial.py")))
    ours, theirs = map(min, zip(*pairs[1:], strict=True))
    return f"{ours:.2f} s, {ours / theirs:.2f}×"


def interrupt(call):
    script = f"{PRELUDE}\nprint(flush=True)\n{call}"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as child:
        child.stdout.readline()
        time.sleep(2)
        child.send_signal(signal.SIGINT)
        start = time.perf_counter()
        child.wait()
    return time.perf_counter() - start


def memory(runs):
    study = f"r = fb.simulate(ads, fb.EpsilonGreedy(), horizon=1000, runs={runs}); r.curves(), r.runs()"
    report = "print(f'{resource.getrusage(0).ru_maxrss / 1024:.0f} MB, {time.perf_counter() - start:.1f} s')"
    return printed(
        f"fb.simulate(ads, fb.EpsilonGreedy(), horizon=9); start = time.perf_counter(); {study}; {report}"
    )


def rows():
    short = "fb.simulate(ads, fb.Thompson(), horizon=9)"
    yield "First compile: Thompson", timed(short, cold=True)
    yield (
        "First compile: Thompson with screening, as for ten ads over 10,000 steps",
        timed("study(9)", cold=True),
    )
    yield "First compile: five policies", timed(f"fb.simulate(ads, {FIVE}, horizon=9)", cold=True)
    yield (
        "First compile: leaping",
        timed("fb.simulate(ads, fb.Thompson(), horizon=9, method='leap')", cold=True),
    )
    contextual = "fb.simulate(fb.Linear.random(10, 10), fb.LinUCB(), horizon=9)"
    yield "First compile: LinUCB", timed(contextual, cold=True)
    yield "A small `fastbandit run`, against importing pandas and calling a cached Numba function", start_up()
    yield "A script's first result after an edit to its policy, against the same", after_an_edit()
    yield "`fastbandit run`", f"{min(wall('-m', 'fastbandit', 'run') for _ in range(2)):.1f} s"
    for runs in 10**6, 10**7:
        yield f"{runs:,} ε-greedy runs of 1,000 steps: peak memory, and time", memory(runs)
    long = [
        "study(10**7)",
        "fb.simulate(fb.Bernoulli.random(5000), fb.Thompson(), horizon=1e9, method='step')",
    ]
    long += [
        "fb.simulate(ads, fb.Thompson(), horizon=1e12, runs=10**6)",
        "fb.trial(null, design, runs=10**7)",
    ]
    yield "Ctrl-C, the slowest of four studies", f"{max(map(interrupt, long)):.2f} s"
    calibration = "fb.calibrate(null, design, seed=1)"
    yield "Calibrating adaptr's design, 10,000 trials a try", timed(calibration)
    yield "The same, with its first compile", timed(calibration, cold=True)
    sizing = (
        "fb.sample_size(fb.Bernoulli([0.3] * 4), fb.Bernoulli([0.3, 0.3, 0.35, 0.42]),"
        " fb.Design(range(100, 501, 100), control=0, futility=(0, 0.7)), seed=1)"
    )
    yield "`sample_size` of four arms with a control and five looks", timed(sizing)
    yield "The same, with its first compile", timed(sizing, cold=True)
    yield "Two Dask workers, and a checkpoint, against two threads", printed(CLUSTER)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        os.chdir(folder)
        print("| Measure | Result |\n|---|--:|")
        for name, value in rows():
            print(f"| {name} | {value} |", flush=True)
