"""Moving between rows of four float32 and lanes, eight rows at a time.

They let one large creature use vector instructions. Rows are taken in order on every processor.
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


def _places(
    context: Any, builder: Any, signature: Any, values: Any, column: int, count: int
) -> list[Any]:
    """Pointers to `count` numbers in each of the rows that the second argument names."""
    table, chosen = (
        context.make_array(kind)(context, builder, value).data
        for kind, value in zip(signature.args[:2], values, strict=False)
    )
    places, wide = [], ir.IntType(64)
    for lane in range(WIDTH):
        row = builder.zext(builder.load(builder.gep(chosen, [_INDEX(lane)])), wide)
        place = builder.gep(table, [builder.add(builder.mul(row, wide(4)), wide(column))])
        places.append(builder.bitcast(place, ir.VectorType(ir.FloatType(), count).as_pointer()))
    return places


@intrinsic  # type: ignore[untyped-decorator]
def gather(_: Any, table: Any, rows: Any) -> Any:
    """The four columns of `table[rows]`."""
    result = types.UniTuple(LanesType(WIDTH), 4)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        own = [builder.load(e, align=4) for e in _places(context, builder, signature, values, 0, 4)]
        # A 4 × 4 transposition in each half of the vector, which is what processors do well.
        a, b, c, d = (_shuffle(builder, own[n], own[n + 4], list(range(8))) for n in range(4))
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
    """Add x and y to the last two columns of `table[rows]`. A row may come several times."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        for lane, place in enumerate(_places(context, builder, signature, values, 2, 2)):
            pair = _shuffle(builder, values[2], values[3], [lane, lane + WIDTH])
            builder.store(builder.fadd(builder.load(place, align=4), pair), place, align=4)
        return context.get_dummy_value()

    return types.none(table, rows, x, y), generate
