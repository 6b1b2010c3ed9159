"""Compressing numpy arrays into the columns of a record, and back."""

import math
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lollop.store.framing import MAX_RECORD_BYTES
from lollop.store.records import Column

_INTEGERS = {kind: np.iinfo(kind).max for kind in ("|i1", "<i2", "<i4", "<i8")}
_WIDENED: dict[str, type] = {"|b1": np.bool_, "|u1": np.uint8, "<f4": np.float64, "<f8": np.float64}
_WIDENED |= dict.fromkeys(_INTEGERS, np.int64)
_ZLIB_LEVEL = 4  # beyond this zlib takes twice as long to save a few percent


def pack(array: NDArray[Any]) -> Column:
    """Stores the array in the narrowest type that loses nothing."""
    if array.dtype == np.int64:
        extreme = int(np.abs(array).max(initial=0))
        array = array.astype(next(kind for kind, limit in _INTEGERS.items() if extreme <= limit))
    elif array.dtype == np.float64:
        with np.errstate(over="ignore"):
            narrow = array.astype("<f4")
        array = narrow if np.array_equal(narrow, array) else array.astype("<f8")
    # zlib clears its tables first, so a small column is given small ones.
    deflate = zlib.compressobj(_ZLIB_LEVEL, memLevel=min(max(array.nbytes.bit_length() - 6, 1), 8))
    data = deflate.compress(array.tobytes()) + deflate.flush()
    return Column(array.dtype.str, list(array.shape), data)


def unpack(column: Column) -> NDArray[Any]:
    """Raises ValueError if the column is not what it declares."""
    if column.dtype not in _WIDENED:
        raise ValueError("a column has an unknown type")
    size = math.prod(column.shape) * np.dtype(column.dtype).itemsize
    if math.prod(column.shape) * np.dtype(_WIDENED[column.dtype]).itemsize > MAX_RECORD_BYTES:
        raise ValueError("a column is over the size limit")
    try:
        data = zlib.decompressobj().decompress(column.data, size + 1)
    except zlib.error as error:
        raise ValueError("a column cannot be unpacked") from error
    array: NDArray[Any] = np.frombuffer(data, column.dtype).reshape(column.shape)
    return array.astype(_WIDENED[column.dtype])
