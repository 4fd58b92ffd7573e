"""Bad input is refused before anything runs, by a message that names it."""

import numpy as np
import pandas as pd
import pytest

import fastbandit as fb
from fastbandit.checks import space
from fastbandit.engine.devices import cpu

NAMES = {**vars(fb), "np": np, "pd": pd, "two": fb.Bernoulli([0.1, 0.2]), "nan": np.nan}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("Bernoulli([0.1, 1.5])", r"means\[1\] must be between 0 and 1, not 1.5"),
        ("Bernoulli({'a': nan})", r"means\['a'\].*nan"),
        ("Bernoulli([])", "number of arms"),
        ("Bernoulli([[0.1, 0.2]])", "shape"),
        ("Bernoulli(['0.1'])", "'0.1'"),
        ("Bernoulli({0.1, 0.2})", "set"),
        ("Bernoulli(None)", "None"),
        ("Bernoulli(pd.Series([0.1, 0.2], ['a', 'a']))", "two arms are named 'a'"),
        ("Bernoulli.random(0)", "arms must be at least 1"),
        ("Bernoulli.random(10**7)", "at most 1,000,000"),
        ("Bernoulli.schedule({2: [0.1]})", "start at step 1"),
        ("Bernoulli.schedule({1: [0.1], 5: [0.1, 0.2]})", "at step 5"),
        ("Poisson.random(3)", "only Bernoulli and Gaussian"),
        ("Poisson(-1)", "-1"),
        ("Exponential(0)", "not 0"),
        ("Gaussian([0, 1], sd=[1, 2, 3])", "sd is given for 3 arms"),
        ("Gaussian(0, sd=-1)", "sd.*-1"),
        ("Gaussian(np.inf)", "inf"),
        ("Bernoulli(range(10**30))", "at most 1,000,000"),
        ("Gaussian(0, sd=np.broadcast_to(1.0, 10**11))", "at most 1,000,000"),
        ("Thompson(np.broadcast_to(1.0, (10**11, 2)))", "at most 2,000,000"),
        ("Table(np.broadcast_to(0.0, (10**11, 10)))", "at most 2,147,483,647"),
        ("Table({'a': range(10**11)})", "at most 2,147,483,647"),
        ("Table([[0]], labels=range(10**11))", "at most 1,000,000"),
        ("Table({'a': [0]}, labels=['b'])", "have names already"),
        ("Log({'a': np.broadcast_to(0.0, 10**11)})", "at most 2,147,483,647"),
        ("grid(UCB, c=range(10**11))", "at most 100,000"),
        ("grid(EpsilonGreedy, epsilon=[0] * 999, initial=range(999))", "at most 100,000"),
        ("Table([])", "a row for each step"),
        ("Table([[1, 2], [3]])", "different lengths"),
        ("Table({'a': [1, None]})", "column 'a' has no reward in row 2"),
        ("Table({'a': ['x']})", "column 'a'.*'x'"),
        ("Thompson(prior=(0, 1))", r"prior\[0\]"),
        ("Thompson(prior=1)", "a pair"),
        ("Thompson(discount=0)", "discount"),
        ("EpsilonGreedy(1.1)", "1.1"),
        ("EpsilonGreedy(step=0.1)", "step-size rule"),
        ("ConstantStep(0)", "above 0"),
        ("ExploreThenCommit(2.5)", "whole number"),
        ("Gradient(baseline='no')", "True or False"),
        ("simulate(two, Thompson())", "give a horizon"),
        ("simulate(two, Thompson, horizon=5)", "call it"),
        ("simulate(Thompson(), two, horizon=5)", "environment must be"),
        ("simulate(two, [], horizon=5)", "policies is empty"),
        ("simulate(two, 'thompson', horizon=5)", "'thompson'"),
        ("simulate(two, Thompson(), horizon=0)", "horizon must be at least 1"),
        ("simulate(two, Thompson(), horizon=True)", "True"),
        ("simulate(two, Thompson(), horizon=10**12 + 1)", "at most 1,000,000,000,000"),
        ("simulate(two, Thompson(), horizon=5, runs=10**9 + 1)", "at most 1,000,000,000"),
        ("simulate(two, [Thompson()] * 100, horizon=5, runs=10**9)", "GB of memory"),
        ("simulate(two, Thompson(), horizon=5, seed=-1)", "seed"),
        ("simulate(two, Thompson(), horizon=5, threads=0)", "threads"),
        ("simulate(two, Thompson(), horizon=5, record=[6])", "between 1 and 5, not 6"),
        ("simulate(two, Thompson(), horizon=5, record=[1.5])", "1.5"),
        ("simulate(two, Thompson(), horizon=5, record=3)", "sequence of steps"),
        ("simulate(two, Thompson(), horizon=1e12, record=range(1, 10**12))", "at most 1,000,000"),
        ("simulate(two, Thompson(), horizon=5, method='fast')", "'fast'"),
        ("simulate(two, Thompson(), horizon=5, device='gpu')", "'gpu'"),
        ("simulate(Table([0, 1]), Thompson(), horizon=3)", "past the table's 2 rows"),
        ("track(two, SampleAverage(), horizon=5)", "one arm"),
        ("track(Gaussian(0), Thompson(), horizon=5)", "step-size rule"),
        ("track(Gaussian(0), SampleAverage(), initial=nan, horizon=5)", "initial"),
        ("evolve(print, {'x': 0}, horizon=5)", "must be a function"),
        ("evolve(lambda s, r: None, {'step': 0}, horizon=5)", "'step' is taken"),
        ("evolve(lambda s, r: None, {'a b': 0}, horizon=5)", "'a b'"),
    ],
)
def test_refused(call, message, monkeypatch):
    monkeypatch.setattr(cpu, "kernel_for", lambda view: pytest.fail("it began to compile"))
    with pytest.raises((ValueError, TypeError), match=message):
        eval(call, NAMES)


@pytest.mark.parametrize(
    ("line", "folder", "names"),
    [
        ("0::/job/step", "job", ("memory.max", "memory.current", "inactive_file")),
        (
            "4:memory:/host/only",
            "memory",
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ),
    ],
    ids=["version 2", "version 1"],
)
def test_a_containers_memory_limit_counts(line, folder, names, tmp_path, monkeypatch):
    limit, usage, cached = names
    (tmp_path / "own").write_text(f"3:cpu,cpuacct:/\n{line}\n")
    (tmp_path / folder / "step").mkdir(parents=True)
    (tmp_path / folder / "step" / limit).write_text("max\n")
    (tmp_path / folder / limit).write_text("500000000\n")
    (tmp_path / folder / usage).write_text("450000000\n")
    (tmp_path / folder / "memory.stat").write_text(f"anon 1\n{cached} 100000000\n")
    monkeypatch.setattr(space, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(space, "GROUPS", tmp_path)
    with pytest.raises(ValueError, match=r"0\.15 GB is free"):
        fb.simulate(NAMES["two"], fb.Uniform(), horizon=1, runs=10**7)
    with pytest.raises(ValueError, match=r"0\.15 GB is free"):
        fb.Table(np.broadcast_to(0.0, (10**7, 10)))
