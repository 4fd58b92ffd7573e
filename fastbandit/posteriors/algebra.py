"""Vectors and matrices, for code that has contexts. They may be state, parameters or rows of those."""

from ..lanes import Rows


def dot(first: Rows, second: Rows) -> float:
    """The sum of the products of two vectors' entries.

    Args:
        first, second: Equally long.

    >>> dot([1, 2], [3, 4])
    11.0
    """
    if len(first) != len(second):
        raise ValueError("dot() needs two vectors of one length")
    total = 0.0
    for place in range(len(first)):
        total += first[place] * second[place]
    return total


def multiply(matrix: Rows, vector: Rows, product: Rows) -> None:
    """Write matrix·vector into `product`.

    Args:
        matrix: With a column for each entry of `vector`, and a row for each of `product`.
        vector, product: Two different vectors.
    """
    rows, columns = matrix.shape
    if rows != len(product) or columns != len(vector):
        raise ValueError("multiply() needs a column for each entry of its vector, and a row for each result")
    for row in range(0, rows, 2):  # two at a time, so that each entry of the vector is loaded half as often
        next_row = min(row + 1, rows - 1)
        total = 0.0
        next_total = 0.0
        for column in range(columns):
            entry = vector[column]
            total += matrix[row, column] * entry
            next_total += matrix[next_row, column] * entry
        product[row] = total
        product[next_row] = next_total


def quadratic(matrix: Rows, vector: Rows) -> float:
    """vectorᵀ·matrix·vector.

    Args:
        matrix: Square.
        vector: As long as its side.
    """
    if len(matrix) != len(vector):
        raise ValueError("quadratic() needs a square matrix, and a vector as long as its side")
    total = 0.0
    for row in range(len(vector)):
        total += vector[row] * dot(matrix[row], vector)
    return total


def add_scaled(target: Rows, vector: Rows, scale: float) -> None:
    """Add scale·vector to `target`.

    Args:
        target, vector: Equally long.
        scale: A number.
    """
    if len(target) != len(vector):
        raise ValueError("add_scaled() needs two vectors of one length")
    for place in range(len(vector)):
        target[place] += scale * vector[place]


def add_outer(target: Rows, vector: Rows, scale: float) -> None:
    """Add scale·vector·vectorᵀ to `target`.

    Args:
        target: A square matrix.
        vector: As long as its side.
        scale: A number.
    """
    if len(target) != len(vector):
        raise ValueError("add_outer() needs a square matrix, and a vector as long as its side")
    for row in range(len(vector)):
        add_scaled(target[row], vector, scale * vector[row])
