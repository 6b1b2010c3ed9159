"""Random streams, each a function of (seed, purpose, id) and of nothing else.

A stream is SplitMix64 (Steele, Lea and Flood, 2014): its n-th number is a hash of key + n · gamma,
so one draw in Python and a million in numpy give the same values.
"""

import contextlib
import hashlib
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Keys

T = TypeVar("T")

GAMMA = 0x9E3779B97F4A7C15
FIRST_MULTIPLIER = 0xBF58476D1CE4E5B9
SECOND_MULTIPLIER = 0x94D049BB133111EB
_MASK = (1 << 64) - 1
TO_UNIT = 2.0**-53


def stream_keys(seed: int, purpose: str, ids: Ints) -> Keys:
    """The keys of the streams that these ids use for one purpose."""
    root = hashlib.blake2b(f"{seed}/{purpose}".encode(), digest_size=8).digest()
    return _mix(np.frombuffer(root, "<u8") + ids.astype(np.uint64) * np.uint64(GAMMA))


def uniforms(keys: Keys, count: int, skip: int = 0) -> Floats:
    """`count` numbers in [0, 1) from each stream, a row a stream."""
    offsets = np.arange(skip + 1, skip + count + 1, dtype=np.uint64) * np.uint64(GAMMA)
    return (_mix(keys[:, None] + offsets) >> np.uint64(11)).astype(np.float64) * TO_UNIT


def _mix(z: Keys) -> Keys:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(FIRST_MULTIPLIER)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(SECOND_MULTIPLIER)
    return z ^ (z >> np.uint64(31))


class Stream:
    """One stream, read in order."""

    __slots__ = ("_drawn", "_key")

    def __init__(self, key: int) -> None:
        self._key = key
        self._drawn = 0

    @classmethod
    def of(cls, seed: int, purpose: str, number: int) -> "Stream":
        return cls(int(stream_keys(seed, purpose, np.array([number]))[0]))

    def uniform(self) -> float:
        """A number in [0, 1)."""
        self._drawn += 1
        z = (self._key + self._drawn * GAMMA) & _MASK
        z = ((z ^ (z >> 30)) * FIRST_MULTIPLIER) & _MASK
        z = ((z ^ (z >> 27)) * SECOND_MULTIPLIER) & _MASK
        return ((z ^ (z >> 31)) >> 11) * TO_UNIT

    def signed(self) -> float:
        """A number in [-1, 1)."""
        return 2.0 * self.uniform() - 1.0

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.uniform() * len(options))]

    def uniforms(self, count: int) -> Floats:
        values: Floats = uniforms(np.array([self._key], np.uint64), count, self._drawn)[0]
        self._drawn += count
        return values

    def integers(self, below: int, count: int) -> Ints:
        return (self.uniforms(count) * below).astype(np.int64)


@contextlib.contextmanager
def lent(stream: Stream) -> Iterator[Keys]:
    """As a kernel draws from it. Afterwards it goes on where the kernel left off."""
    state = np.array([(stream._key + stream._drawn * GAMMA) & _MASK], np.uint64)
    yield state
    stream._key, stream._drawn = int(state[0]), 0
