"""Workers give the bits that threads do."""

import json
import multiprocessing
import os
import pickle
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import fastbandit as fb
from fastbandit.cli import main
from fastbandit.engine import progress
from fastbandit.engine.devices import remote

from .helpers import ADS, assert_same_tables

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")


def study(policy=None, **options):
    return fb.simulate(
        ADS, [policy or fb.EpsilonGreedy(), fb.Uniform()], horizon=3000, runs=6001, seed=1, **options
    )


def own_policy():
    favourite = 4

    class Mostly(fb.Policy):
        share: float = 0.9
        pulls = fb.PerArm(int)

        def choose(self, step):
            return favourite if self.random.uniform() < self.share else self.random.integer(self.arms)

        def learn(self, arm, reward):
            self.pulls[arm] += 1

    return Mostly(0.8)


def test_a_users_policy_travels_to_other_processes():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert_same_tables(study(own_policy(), executor=pool), study(own_policy()))


def test_the_window_is_bounded(monkeypatch):
    monkeypatch.setattr(remote, "TASK_WORK", 1)
    ahead, report = [0], progress.Progress.report

    class Counting(ThreadPoolExecutor):
        def submit(self, task):
            ahead.append(ahead[-1] + 1)
            return super().submit(task)

    monkeypatch.setattr(
        progress.Progress, "report", lambda *given: ahead.append(ahead[-1] - 1) or report(*given)
    )
    with Counting(2) as pool:
        study(executor=pool)
    assert len(ahead) > 100
    assert max(ahead) <= 7


def test_dask_with_a_worker_killed(monkeypatch, capsys):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(
        **options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}
    ) as cluster:
        with distributed.Client(cluster) as client, monkeypatch.context() as patch:
            victims = list(client.run(os.getpid).values())[:1]
            patch.setattr(
                progress.Progress, "report", lambda *_: victims and os.kill(victims.pop(), signal.SIGKILL)
            )
            result = study(own_policy(), executor=client)
        main(["track", "--seed=1", "--format=json", "--scheduler", cluster.scheduler_address])
    assert not victims
    assert_same_tables(result, study(own_policy()))
    expected = fb.track(fb.Gaussian(5), fb.UnbiasedStep(1e-4), horizon=50, seed=1).summary()
    assert json.loads(capsys.readouterr().out) == expected.to_dict("records")


ARM = 0


class Loyal(fb.Policy):
    def choose(self, step):
        return ARM

    def learn(self, arm, reward):
        pass


def test_threads_leave_a_users_class_alone(monkeypatch):
    choose = Loyal.choose
    with ThreadPoolExecutor(2) as pool:
        assert fb.simulate(fb.Bernoulli([0, 1]), Loyal(), horizon=9, executor=pool).summary().regret[0] == 9
    assert Loyal.choose is choose
    monkeypatch.setitem(globals(), "ARM", 1)
    assert fb.simulate(fb.Bernoulli([0, 1]), Loyal(), horizon=9).summary().regret[0] == 0


def test_a_table_travels_to_a_worker_once():
    table, sizes = fb.Table(np.random.default_rng(0).random((100_000, 5))), []

    class Weighing(ProcessPoolExecutor):
        def submit(self, task):
            sizes.append(len(pickle.dumps(task)))
            return super().submit(task)

    def replay(**options):
        return fb.simulate(table, fb.grid(fb.EpsilonGreedy, epsilon=[0.1, 0.2]), runs=200, seed=1, **options)

    with Weighing(1, multiprocessing.get_context("spawn")) as pool:
        assert_same_tables(replay(executor=pool), replay())
    assert len(sizes) > 5
    assert 1 < sum(sizes) / table.rewards.nbytes < 1.1
