"""SIMD vectors of float32 for numba kernels, usually with one creature in each lane.

`Lanes` is an LLVM vector, which LLVM lowers for any processor. Every operation is one IEEE
operation on each lane, so results do not depend on the width. A `Triple` is three `Lanes`: x, y
and z. Operators accept any mix of numbers, lanes and triples.

Lanes live in structured arrays: a field of shape (width,) loads as lanes, and one of shape
(3, width) as a triple.
"""

import ctypes
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, overload_attribute, register_model

from lollop.numerics.arrays import Records
from lollop.numerics.kernel_cache import cpu_features

# These types exist only in compiled code, where numba checks them.
Lanes: TypeAlias = Any
Triple: TypeAlias = Any

_CACHE_LINE = 64
_INDEX = ir.IntType(32)


def native_width() -> int:
    """Returns the number of lanes that suits this processor."""
    return 16 if "+avx512f" in cpu_features() else 8


def aligned_zeros(count: int, dtype: np.dtype[Any]) -> Records:
    """Returns zeroed records that start on a cache line, so that no load straddles two lines."""
    memory = np.zeros(count * dtype.itemsize + _CACHE_LINE, np.uint8)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(memory.data)) % _CACHE_LINE
    return np.ndarray(count, dtype, memory, start)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int, rows: int = 1, is_mask: bool = False) -> None:
        self.width, self.rows, self.is_mask = width, rows, is_mask
        super().__init__(f"{'Mask' if is_mask else 'Lanes'}[{rows}x{width}]")

    def row_type(self) -> Any:
        return ir.VectorType(ir.IntType(1) if self.is_mask else ir.FloatType(), self.width)

    def join(self, builder: Any, rows: list[Any]) -> Any:
        return cgutils.pack_array(builder, rows) if self.rows > 1 else rows[0]

    def row(self, builder: Any, value: Any, index: int) -> Any:
        return builder.extract_value(value, index) if self.rows > 1 else value


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LanesType) -> None:
        row = kind.row_type()
        super().__init__(manager, kind, ir.ArrayType(row, kind.rows) if kind.rows > 1 else row)


def _lane_by_lane(emit: Callable[..., Any], arguments: tuple[Any, ...], is_mask: bool) -> Any:
    """Returns an intrinsic's signature and generator. `emit` writes the code for one vector."""
    vectors = [kind for kind in arguments if isinstance(kind, LanesType)]
    result = LanesType(vectors[0].width, max(kind.rows for kind in vectors), is_mask)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def operand(kind: Any, value: Any, index: int) -> Any:
            if isinstance(kind, LanesType):
                return kind.row(builder, value, index)
            blank = ir.Constant(ir.VectorType(ir.FloatType(), result.width), ir.Undefined)
            number = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(blank, number, _INDEX(0))
            broadcast = ir.Constant(ir.VectorType(_INDEX, result.width), None)
            return builder.shuffle_vector(first, blank, broadcast)

        rows = [
            emit(builder, *(operand(k, v, row) for k, v in zip(arguments, values, strict=True)))
            for row in range(result.rows)
        ]
        return result.join(builder, rows)

    return result(*arguments), generate


def _operation(emit: Callable[..., Any], arity: int, is_mask: bool = False) -> Any:
    definitions = {
        1: lambda _, a: _lane_by_lane(emit, (a,), is_mask),
        2: lambda _, a, b: _lane_by_lane(emit, (a, b), is_mask),
        3: lambda _, a, b, c: _lane_by_lane(emit, (a, b, c), is_mask),
    }
    return intrinsic(definitions[arity])


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *rows: Any) -> Any:
        kind = rows[0].type
        signature = ir.FunctionType(kind, [kind] * len(rows))
        full_name = f"llvm.{name}.v{kind.count}f32"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, full_name), rows
        )

    return emit


sqrt = _operation(_llvm("sqrt"), 1)
magnitude = _operation(_llvm("fabs"), 1)
fma = _operation(_llvm("fma"), 3)  # a · b + c, rounded once
select = _operation(lambda builder, mask, a, b: builder.select(mask, a, b), 3)
negate = _operation(lambda builder, a: builder.fneg(a), 1)


def _define_operator(symbol: Any, emit: Callable[..., Any], is_mask: bool = False) -> None:
    operation = _operation(emit, 2, is_mask)

    def implementation(a: Any, b: Any) -> Any:
        if isinstance(a, LanesType) or isinstance(b, LanesType):
            return lambda a, b: operation(a, b)
        return None

    overload(symbol, strict=False, jit_options={"forceinline": True})(implementation)


_define_operator(operator.add, lambda builder, a, b: builder.fadd(a, b))
_define_operator(operator.sub, lambda builder, a, b: builder.fsub(a, b))
_define_operator(operator.mul, lambda builder, a, b: builder.fmul(a, b))
_define_operator(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define_operator(operator.lt, lambda builder, a, b: builder.fcmp_ordered("<", a, b), True)
_define_operator(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), True)
_define_operator(operator.and_, lambda builder, a, b: builder.and_(a, b), True)


@intrinsic  # type: ignore[untyped-decorator]
def any_lane(_: Any, mask: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(mask.width))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(mask), generate


@intrinsic  # type: ignore[untyped-decorator]
def triple(_: Any, x: Any, y: Any, z: Any) -> Any:
    result = LanesType(x.width, 3)
    return result(x, y, z), lambda _, builder, __, values: result.join(builder, values)


def _define_component(name: str, index: int) -> None:
    component = intrinsic(
        lambda _, vector: (
            LanesType(vector.width)(vector),
            lambda _, builder, __, values: vector.row(builder, values[0], index),
        )
    )
    define = overload_attribute(LanesType, name, jit_options={"forceinline": True})
    define(lambda vector: lambda vector: component(vector))


for _index, _name in enumerate("xyz"):
    _define_component(_name, _index)


def _field_type(record: Any, field: Any) -> LanesType:
    shape = record.typeof(field.literal_value).shape
    return LanesType(shape[-1], shape[0] if len(shape) == 2 else 1)


def _field_rows(builder: Any, record: Any, field: Any, pointer: Any) -> list[Any]:
    kind = _field_type(record, field)
    offset = record.offset(field.literal_value)
    return [
        cgutils.get_record_member(builder, pointer, offset + 4 * kind.width * row, kind.row_type())
        for row in range(kind.rows)
    ]


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def load(_: Any, record: Any, field: Any) -> Any:
    """Reads a record's field as lanes or a triple: `load(points[i], "position")`."""
    if not isinstance(field, types.StringLiteral):
        return None
    kind = _field_type(record, field)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = _field_rows(builder, record, field, values[0])
        return kind.join(builder, [builder.load(row, align=4) for row in rows])

    return kind(record, field), generate


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def store(_: Any, record: Any, field: Any, value: Any) -> Any:
    """Writes lanes or a triple to a record's field: `store(points[i], "position", value)`."""
    if not isinstance(field, types.StringLiteral) or value != _field_type(record, field):
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        for index, row in enumerate(_field_rows(builder, record, field, values[0])):
            builder.store(value.row(builder, values[2], index), row, align=4)
        return context.get_dummy_value()

    return types.none(record, field, value), generate
