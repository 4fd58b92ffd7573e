"""U·D·Uᵀ for one run, in tiles: four neighbouring entries of a column, side by side in lanes.

U is cut into blocks of four tiles, which cover four rows and four columns. Only those on or above its
diagonal are kept: from the top down, and then from left to right. Features are padded to a whole tile.
"""

from numba import float64

from ..lanes import (
    Lanes,
    LanesType,
    Pointer,
    Rows,
    any_lane,
    as_lanes,
    cast,
    fma,
    inline,
    lane,
    rows_at,
    sum_of_lanes,
)

TILE = 4
FOUR = LanesType(float64, TILE)


@inline
def tiles_at(address: Pointer) -> Rows:
    return rows_at(address, TILE, FOUR)


@inline
def make_identity(diagonal: Rows, upper: Rows, side: int, scale: float) -> None:
    """`side` counts the tiles in a vector."""
    place = 0
    for across in range(side):
        diagonal[across] = scale
        for tile in range(TILE * across):
            upper[place + tile] = 0.0
        place += TILE * across
        upper[place] = as_lanes((1.0, 0.0, 0.0, 0.0))
        upper[place + 1] = as_lanes((0.0, 1.0, 0.0, 0.0))
        upper[place + 2] = as_lanes((0.0, 0.0, 1.0, 0.0))
        upper[place + 3] = as_lanes((0.0, 0.0, 0.0, 1.0))
        place += TILE


@inline
def list_filled(x: Rows, side: int, filled: Rows) -> None:
    count = 0
    for tile in range(side):
        filled[count] = tile
        count += any_lane(x[tile] != 0.0)
    filled[count] = side


@inline
def project(
    diagonal: Rows, upper: Rows, side: int, x: Rows, projection: Rows, sparse: int, filled: Rows
) -> float:
    """Find Uᵀx, and return xᵀA⁻¹x.

    If `sparse`, `filled` lists the tiles of x that are not all 0, and then `side`. The others are skipped.
    """
    form = cast(0.0, float64)
    start = 0
    count = 0
    for across in range(side):
        count += 0 if sparse and filled[count] != across else 1
        first = cast(0.0, float64)
        second = first
        third = first
        fourth = first
        for listed in range(count):
            down = filled[listed] if sparse else listed
            entries = x[down]
            place = start + TILE * down
            first = fma(upper[place], entries, first)
            second = fma(upper[place + 1], entries, second)
            third = fma(upper[place + 2], entries, third)
            fourth = fma(upper[place + 3], entries, fourth)
        start += TILE * (across + 1)
        entries = _sum_of_each(first, second, third, fourth)
        projection[across] = entries
        form = fma(diagonal[across] * entries, entries, form)
    return sum_of_lanes(form)


@inline
def update_diagonal(diagonal: Rows, side: int, projection: Rows, scaled: Rows) -> float:
    """The first half of Bierman's update. It returns 1 / (1 + xᵀA⁻¹x).

    `scaled` gets D·Uᵀx. `projection` holds Uᵀx, and gets the multiple of the gain that each column loses.
    """
    spread = 1.0
    inverse = 1.0
    for across in range(side):
        entries = projection[across]
        scaled[across] = diagonal[across] * entries
        spreads = _running_sums(scaled[across] * entries) + spread
        inverses = 1.0 / spreads
        diagonal[across] *= _shifted(spreads, spread) * inverses
        projection[across] = entries * _shifted(inverses, inverse)
        spread = lane(spreads, TILE - 1)
        inverse = lane(inverses, TILE - 1)
    return inverse


@inline
def update_upper(upper: Rows, side: int, losses: Pointer, scaled: Pointer, gain: Rows) -> None:
    """The second half. `gain` gets A⁻¹x, as it was before."""
    place = 0
    for across in range(side):
        at = TILE * across
        own_losses = losses[at], losses[at + 1], losses[at + 2], losses[at + 3]
        own_scaled = scaled[at], scaled[at + 1], scaled[at + 2], scaled[at + 3]
        gain[across] = 0.0
        for down in range(across + 1):
            total = gain[down]
            for column in range(TILE):
                old = upper[place + column]
                upper[place + column] = fma(total, -own_losses[column], old)
                total = fma(old, own_scaled[column], total)
            gain[down] = total
            place += TILE


@inline
def eigenvalue_bound(
    diagonal: Rows, upper: Rows, side: int, features: int, vector: Rows, product: Rows
) -> float:
    """No eigenvalue of A⁻¹ is larger. The last two arguments are room to work in.

    With M = |U|·D·|U|ᵀ and any positive v, none passes the largest (Mv)ᵢ/vᵢ (Collatz and Wielandt). Taking
    M's row sums for v makes that nearly M's own largest eigenvalue.
    """
    for tile in range(side):
        product[tile] = 1.0
    _multiply_sizes(diagonal, upper, side, product, vector)
    _multiply_sizes(diagonal, upper, side, vector, product)
    largest = 0.0
    for row in range(features):  # not the padding, which never shrinks
        largest = max(largest, lane(product[row // TILE], row % TILE) / lane(vector[row // TILE], row % TILE))
    return largest


@inline
def _multiply_sizes(diagonal: Rows, upper: Rows, side: int, vector: Rows, product: Rows) -> None:
    """|U|·D·|U|ᵀ·vector."""
    place = 0
    for across in range(side):
        product[across] = 0.0
        for column in range(TILE):
            total = cast(0.0, float64)
            for down in range(across + 1):
                total = fma(abs(upper[place + TILE * down + column]), vector[down], total)
            weight = sum_of_lanes(total) * lane(diagonal[across], column)
            for down in range(across + 1):
                product[down] = fma(abs(upper[place + TILE * down + column]), weight, product[down])
        place += TILE * (across + 1)


@inline
def _sum_of_each(first: Lanes, second: Lanes, third: Lanes, fourth: Lanes) -> Lanes:
    left = _neighbours_added(first, second)
    right = _neighbours_added(third, fourth)
    low = as_lanes((lane(left, 0), lane(left, 1), lane(right, 0), lane(right, 1)))
    high = as_lanes((lane(left, 2), lane(left, 3), lane(right, 2), lane(right, 3)))
    return low + high


@inline
def _neighbours_added(first: Lanes, second: Lanes) -> Lanes:
    even = as_lanes((lane(first, 0), lane(second, 0), lane(first, 2), lane(second, 2)))
    odd = as_lanes((lane(first, 1), lane(second, 1), lane(first, 3), lane(second, 3)))
    return even + odd


@inline
def _shifted(tile: Lanes, first: float) -> Lanes:
    return as_lanes((first, lane(tile, 0), lane(tile, 1), lane(tile, 2)))


@inline
def _running_sums(tile: Lanes) -> Lanes:
    pairs = tile + _shifted(tile, 0.0)
    return pairs + as_lanes((0.0, 0.0, lane(pairs, 0), lane(pairs, 1)))
