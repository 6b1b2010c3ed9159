"""Short names for the array types that cross module borders."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Keys: TypeAlias = NDArray[np.uint64]  # of random streams
Records: TypeAlias = NDArray[Any]  # a structured array; its dtype names the fields
Bytes: TypeAlias = NDArray[np.uint8]


def ragged(rows: Sequence[bytes]) -> tuple[Bytes, Ints]:
    """Returns `(data, starts)` for a kernel. Row i is `data[starts[i] : starts[i + 1]]`."""
    starts = np.zeros(len(rows) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, rows), np.int64, len(rows)), out=starts[1:])
    return np.frombuffer(b"".join(rows), np.uint8), starts
