"""Looking up a short table in registers, where the processor can."""

from collections.abc import Callable

from llvmlite import ir
from numba.core import cgutils

from .helpers import has_avx512
from .vector import INT32, INT64, Builder, Value, from_lanes

REGISTER = 8  # float64 numbers in one of AVX-512's
MOST_ENTRIES = 2 * REGISTER
NUMBERS = ir.VectorType(ir.DoubleType(), REGISTER)
PLACES = ir.VectorType(INT64, REGISTER)
MASK = ir.VectorType(ir.IntType(1), REGISTER)


def can_permute(index: Value) -> bool:
    return isinstance(index.type, ir.VectorType) and index.type.count % REGISTER == 0 and has_avx512()


def look_up(
    builder: Builder, table: Value, length: Value, index: Value, by_lane: Callable[[], Value]
) -> Value:
    """`table` points at `length` float64 numbers. If they are too many, `by_lane` loads each lane's."""
    with builder.if_else(builder.icmp_unsigned("<=", length, INT64(MOST_ENTRIES))) as (short, long):
        with short:
            permuted = _permuted(builder, table, length, index)
            short_end = builder.block
        with long:
            loaded = by_lane()
            long_end = builder.block
    result = builder.phi(loaded.type)
    result.add_incoming(permuted, short_end)
    result.add_incoming(loaded, long_end)
    return result


def _permuted(builder: Builder, table: Value, length: Value, index: Value) -> Value:
    low, high = (_register(builder, table, length, first) for first in (0, REGISTER))
    permute = _declared(builder, "llvm.x86.avx512.vpermi2var.pd.512", NUMBERS, PLACES, NUMBERS)
    numbers = []
    for first in range(0, index.type.count, REGISTER):
        own = builder.shuffle_vector(
            index, index, ir.VectorType(INT32, REGISTER)(list(range(first, first + REGISTER)))
        )
        found = builder.call(permute, [low, builder.zext(own, PLACES), high])
        numbers += [builder.extract_element(found, INT32(lane)) for lane in range(REGISTER)]
    return from_lanes(builder, numbers)


def _register(builder: Builder, table: Value, length: Value, first: int) -> Value:
    """The entries from `first`. Those past the table's end are not read."""
    start = builder.bitcast(builder.gep(table, [INT64(first)]), NUMBERS.as_pointer())
    within = builder.icmp_unsigned(
        "<", PLACES(list(range(first, first + REGISTER))), from_lanes(builder, [length] * REGISTER)
    )
    load = _declared(builder, "llvm.masked.load.v8f64.p0", start.type, INT32, MASK, NUMBERS)
    return builder.call(load, [start, INT32(8), within, NUMBERS(None)])


def _declared(builder: Builder, name: str, *arguments: ir.Type) -> Value:
    return cgutils.get_or_insert_function(builder.module, ir.FunctionType(NUMBERS, arguments), name)
