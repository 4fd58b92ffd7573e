"""Operators that the library never needs, but that users of lanes expect."""

import operator
from math import floor, nan
from typing import Any

from numba import float64, int32, int64
from numba.extending import overload

from .compiler.arithmetic import where
from .compiler.vector import Lanes, LanesType, NumbaType, cast, common
from .elementary import exp, log


@overload(operator.floordiv)
@overload(operator.ifloordiv)
def _floor_divide(x: NumbaType, y: NumbaType) -> Any:
    if isinstance(kind := common(x, y), LanesType):
        dtype = kind.dtype

        def divide(x: Lanes, y: Lanes) -> Lanes:
            return cast(floor(x / y), dtype)

        return divide


@overload(operator.mod)
@overload(operator.imod)
def _remainder(x: NumbaType, y: NumbaType) -> Any:
    if common(x, y):

        def remainder(x: Lanes, y: Lanes) -> Lanes:
            return x - x // y * y

        return remainder


@overload(operator.pow)
@overload(operator.ipow)
def _power(x: NumbaType, y: NumbaType) -> Any:
    def by_multiplying(x: Lanes, y: Lanes) -> Lanes:
        result = cast(1.0, float64)
        for _ in range(abs(y)):
            result = result * x
        return 1.0 / result if y < 0 else result

    def by_logarithms(x: Lanes, y: Lanes) -> Lanes:
        size = where(y == 0.0, 1.0, exp(y * log(abs(cast(x, float64)))))
        return where(x < 0.0, size * where(y == floor(y), 1.0 - 2.0 * (y % 2.0), nan), size)

    if common(x, y):
        return by_multiplying if y in (int32, int64) else by_logarithms
