"""SIMD gather and scatter for a table with four float32 columns, eight rows at a time.

These let a single large creature use SIMD. Rows are visited in the same order on every processor.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from lollop.numerics.lanes import LanesType

WIDTH = 8
_INDEX = ir.IntType(32)


def _shuffle(builder: Any, a: Any, b: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INDEX, len(order)), order))


def _row_pointers(
    context: Any, builder: Any, signature: Any, values: Any, column: int, count: int
) -> list[Any]:
    """Returns a pointer to `table[row, column : column + count]` for each of the eight rows."""
    table, rows = (
        context.make_array(kind)(context, builder, value).data
        for kind, value in zip(signature.args[:2], values, strict=False)
    )
    pointers, int64 = [], ir.IntType(64)
    for lane in range(WIDTH):
        row = builder.zext(builder.load(builder.gep(rows, [_INDEX(lane)])), int64)
        pointer = builder.gep(table, [builder.add(builder.mul(row, int64(4)), int64(column))])
        pointers.append(builder.bitcast(pointer, ir.VectorType(ir.FloatType(), count).as_pointer()))
    return pointers


@intrinsic  # type: ignore[untyped-decorator]
def gather(_: Any, table: Any, rows: Any) -> Any:
    """Returns the four columns of `table[rows]`, each as lanes."""
    result = types.UniTuple(LanesType(WIDTH), 4)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointers = _row_pointers(context, builder, signature, values, 0, 4)
        loaded = [builder.load(pointer, align=4) for pointer in pointers]
        # A 4 × 4 transposition in each half of the vector, which is what processors do well.
        a, b, c, d = (_shuffle(builder, loaded[n], loaded[n + 4], list(range(8))) for n in range(4))
        low, high = [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]
        first, second = [0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]
        columns = [
            _shuffle(builder, _shuffle(builder, a, b, half), _shuffle(builder, c, d, half), pick)
            for half in (low, high)
            for pick in (first, second)
        ]
        return context.make_tuple(builder, result, columns)

    return result(table, rows), generate


@intrinsic  # type: ignore[untyped-decorator]
def scatter(_: Any, table: Any, rows: Any, x: Any, y: Any) -> Any:
    """Adds x and y to the last two columns of `table[rows]`. `rows` may repeat a row."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        for lane, pointer in enumerate(_row_pointers(context, builder, signature, values, 2, 2)):
            pair = _shuffle(builder, values[2], values[3], [lane, lane + WIDTH])
            builder.store(builder.fadd(builder.load(pointer, align=4), pair), pointer, align=4)
        return context.get_dummy_value()

    return types.none(table, rows, x, y), generate
