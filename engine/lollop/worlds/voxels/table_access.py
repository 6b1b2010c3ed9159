"""Vector loads and stores at any place in the rows of a float32 table.

The lanes of a vector are consecutive points of one creature, so the neighbours of those points are
the same load at a shifted index. `like` is any vector of the wanted width. Nothing checks bounds.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from lollop.numerics.lanes import LanesType


def _pointers(context: Any, builder: Any, signature: Any, values: Any, kind: Any) -> list[Any]:
    """For the arguments (table, row, index): a pointer for each row of `kind`."""
    table = context.make_array(signature.args[0])(context, builder, values[0])
    row, index = (context.cast(builder, values[n], signature.args[n], types.intp) for n in (1, 2))
    length = builder.extract_value(table.shape, 1)
    starts = [builder.mul(builder.add(row, row.type(n)), length) for n in range(kind.rows)]
    places = [builder.gep(builder.gep(table.data, [start]), [index]) for start in starts]
    return [builder.bitcast(place, kind.row_type().as_pointer()) for place in places]


def _reader(rows: int) -> Any:
    def define(_: Any, table: Any, row: Any, index: Any, like: Any) -> Any:
        kind = LanesType(like.width, rows)

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pointers = _pointers(context, builder, signature, values, kind)
            return kind.join(builder, [builder.load(value, align=4) for value in pointers])

        return kind(table, row, index, like), generate

    return intrinsic(define)


read = _reader(1)  # read(table, row, index, like)
read_triple = _reader(3)  # the same from three consecutive rows


@intrinsic  # type: ignore[untyped-decorator]
def write(_: Any, table: Any, row: Any, index: Any, value: Any) -> Any:
    """Store a vector in one row, or a triple in three consecutive rows."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        for n, pointer in enumerate(_pointers(context, builder, signature, values, value)):
            builder.store(value.row(builder, values[3], n), pointer, align=4)
        return context.get_dummy_value()

    return types.none(table, row, index, value), generate


@intrinsic  # type: ignore[untyped-decorator]
def shifted(_: Any, previous: Any, current: Any) -> Any:
    """`current` moved up by one lane. The last lane of `previous` becomes the first."""
    width = current.width
    order = ir.Constant(ir.VectorType(ir.IntType(32), width), list(range(width - 1, 2 * width - 1)))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = [
            builder.shuffle_vector(*(current.row(builder, value, n) for value in values), order)
            for n in range(current.rows)
        ]
        return current.join(builder, rows)

    return current(previous, current), generate


@intrinsic  # type: ignore[untyped-decorator]
def lane_count(_: Any, like: Any) -> Any:
    """The width of a vector, as a constant."""
    return types.intp(like), lambda context, *_: context.get_constant(types.intp, like.width)


@intrinsic  # type: ignore[untyped-decorator]
def zeros_like(_: Any, like: Any) -> Any:
    kind = LanesType(like.width)
    return kind(like), lambda *_: ir.Constant(kind.row_type(), None)
