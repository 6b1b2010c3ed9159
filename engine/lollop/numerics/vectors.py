"""3D vectors and 3 × 3 matrices as tuples, for kernels. A matrix is a tuple of its columns."""

import math
from typing import TypeAlias

from lollop.numerics.arrays import Floats
from lollop.numerics.jit import inlined

Vector: TypeAlias = tuple[float, float, float]
Matrix: TypeAlias = tuple[Vector, Vector, Vector]

ZERO: Vector = (0.0, 0.0, 0.0)


@inlined
def get_vector(rows: Floats, row: int) -> Vector:
    return rows[row, 0], rows[row, 1], rows[row, 2]


@inlined
def set_vector(rows: Floats, row: int, a: Vector) -> None:
    rows[row, 0], rows[row, 1], rows[row, 2] = a


@inlined
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def sub(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def scale(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inlined
def multiply(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inlined
def add_scaled(a: Vector, b: Vector, factor: float) -> Vector:
    """Returns a + factor · b."""
    return add(a, scale(b, factor))


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def norm(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@inlined
def squared_distance(a: Vector, b: Vector) -> float:
    return dot(sub(a, b), sub(a, b))


@inlined
def horizontal(a: Vector) -> Vector:
    """Returns the horizontal part of a vector; y is up."""
    return a[0], 0.0, a[2]


@inlined
def limit_length(a: Vector, longest: float) -> Vector:
    square = dot(a, a)
    return scale(a, longest / math.sqrt(square)) if square > longest * longest else a


@inlined
def apply(m: Matrix, a: Vector) -> Vector:
    return add_scaled(add_scaled(scale(m[0], a[0]), m[1], a[1]), m[2], a[2])


@inlined
def apply_transpose(m: Matrix, a: Vector) -> Vector:
    """Returns the transpose of m, times a."""
    return dot(m[0], a), dot(m[1], a), dot(m[2], a)


@inlined
def symmetric_inverse(m: Matrix) -> Matrix:
    first = cross(m[1], m[2])
    factor = 1.0 / dot(m[0], first)
    return scale(first, factor), scale(cross(m[2], m[0]), factor), scale(cross(m[0], m[1]), factor)
