"""Arithmetic on lanes, against NumPy and SciPy."""

import math

import numpy as np
import pytest
from numba import float32, float64, int32, njit
from scipy import special

from fastbandit.lanes import LanesType, address_of, cast, exp, fma, log, log_gamma, rows_at, where
from fastbandit.lanes.elementary import log32, sine_and_cosine32

EIGHT = LanesType(float64, 8)
RNG = np.random.default_rng(0)


def on_lanes(function, x):
    function = njit(function, inline="always")

    @njit
    def apply(x):
        result = np.empty_like(x)
        inputs, outputs = rows_at(address_of(x, 0), 8, EIGHT), rows_at(address_of(result, 0), 8, EIGHT)
        for i in range(len(x) // 8):
            outputs[i] = function(inputs[i])
        return result[: len(x)]

    return apply(np.resize(np.array(x, float), -(-len(x) // 8) * 8))[: len(x)]


def test_log():
    x = np.concatenate([np.exp(RNG.uniform(-700, 700, 9999)), 1 + RNG.normal(0, 1e-9, 99), [1, 0, np.inf]])
    with np.errstate(divide="ignore"):
        np.testing.assert_allclose(on_lanes(lambda x: log(x), x), np.log(x), rtol=5e-16)
    assert np.isnan(on_lanes(lambda x: log(x), [-1, np.nan])).all()


def test_exp():
    x = np.concatenate([RNG.uniform(-708, 709, 9999), [0, -np.inf, np.inf, np.nan, -1e300]])
    np.testing.assert_allclose(on_lanes(lambda x: exp(x), x), np.exp(x), rtol=5e-16)


def test_log_gamma():
    x = np.concatenate([np.exp(RNG.uniform(-200, 30, 999)), np.arange(1, 200) / 8])
    np.testing.assert_allclose(
        on_lanes(lambda x: log_gamma(x), x), special.gammaln(x), rtol=1e-14, atol=1e-12
    )


def test_float32_functions():
    x = np.exp(RNG.uniform(-23, 1, 9999)).astype(np.float32).astype(float)
    np.testing.assert_allclose(on_lanes(lambda x: log32(cast(x, float32)), x), np.log(x), rtol=2e-7)
    x = np.linspace(-np.pi / 4, np.pi / 4, 1000)
    np.testing.assert_allclose(
        on_lanes(lambda x: sine_and_cosine32(cast(x, float32))[0], x), np.sin(x), rtol=2e-7
    )
    np.testing.assert_allclose(
        on_lanes(lambda x: sine_and_cosine32(cast(x, float32))[1], x), np.cos(x), rtol=2e-7
    )


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (lambda x: x // 2.0 + x % 3.0, lambda x: x // 2 + x % 3),
        (lambda x: cast(x, int32) // 2 + cast(x, int32) % -3, lambda x: np.trunc(x) // 2 + np.trunc(x) % -3),
        (lambda x: x**2 + x**-3 + x**3.0 + abs(x) ** 0.3, lambda x: x**2 + x**-3 + x**3 + abs(x) ** 0.3),
        (lambda x: (x > 0) + (x > 1) - where(x != x, 5, 0), lambda x: 1 * (x > 0) + (x > 1)),
        (lambda x: math.floor(min(max(-x, -2), 4)), lambda x: np.floor(np.clip(-x, -2, 4))),
    ],
)
def test_operators(ours, theirs):
    x = RNG.normal(0, 5, 200)
    np.testing.assert_allclose(on_lanes(ours, x), theirs(x), rtol=1e-13)


def test_only_fma_is_fused():
    x = [1 + 2.0**-30]
    assert on_lanes(lambda x: x * x - 1.0, x) == 2.0**-29
    assert on_lanes(lambda x: fma(x, x, -1.0), x) == 2.0**-29 + 2.0**-60
