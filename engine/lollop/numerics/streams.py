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
    """Returns the key of each id's random stream for one purpose."""
    root = hashlib.blake2b(f"{seed}/{purpose}".encode(), digest_size=8).digest()
    return _mix(np.frombuffer(root, "<u8") + ids.astype(np.uint64) * np.uint64(GAMMA))


def uniforms(keys: Keys, count: int, skip: int = 0) -> Floats:
    """Returns a row of `count` numbers in [0, 1) for each key, after skipping `skip` numbers."""
    offsets = np.arange(skip + 1, skip + count + 1, dtype=np.uint64) * np.uint64(GAMMA)
    return (_mix(keys[:, None] + offsets) >> np.uint64(11)).astype(np.float64) * TO_UNIT


def _mix(z: Keys) -> Keys:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(FIRST_MULTIPLIER)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(SECOND_MULTIPLIER)
    return z ^ (z >> np.uint64(31))


class Stream:
    """A reproducible sequence of random numbers, which depends only on its 64-bit `key`.

    Worlds draw from the stream that they are given, so that a run follows from its seed.
    """

    __slots__ = ("_drawn", "_key")

    def __init__(self, key: int) -> None:
        self._key = key
        self._drawn = 0

    @classmethod
    def of(cls, seed: int, purpose: str, number: int) -> "Stream":
        """Returns the stream of item `number` for a named `purpose`, in a run with this `seed`."""
        return cls(int(stream_keys(seed, purpose, np.array([number]))[0]))

    def uniform(self) -> float:
        """Returns a number in [0, 1)."""
        self._drawn += 1
        z = (self._key + self._drawn * GAMMA) & _MASK
        z = ((z ^ (z >> 30)) * FIRST_MULTIPLIER) & _MASK
        z = ((z ^ (z >> 27)) * SECOND_MULTIPLIER) & _MASK
        return ((z ^ (z >> 31)) >> 11) * TO_UNIT

    def signed(self) -> float:
        """Returns a number in [-1, 1)."""
        return 2.0 * self.uniform() - 1.0

    def pick(self, options: Sequence[T]) -> T:
        """Returns one of `options`, all equally likely."""
        return options[int(self.uniform() * len(options))]

    def uniforms(self, count: int) -> Floats:
        """Returns an array of `count` numbers in [0, 1)."""
        values: Floats = uniforms(np.array([self._key], np.uint64), count, self._drawn)[0]
        self._drawn += count
        return values

    def integers(self, below: int, count: int) -> Ints:
        """Returns an array of `count` whole numbers from 0 to `below` - 1."""
        return (self.uniforms(count) * below).astype(np.int64)


@contextlib.contextmanager
def kernel_state(stream: Stream) -> Iterator[Keys]:
    """Yields the stream's state for `draws.py`. The stream then continues after those draws."""
    state = np.array([(stream._key + stream._drawn * GAMMA) & _MASK], np.uint64)
    yield state
    stream._key, stream._drawn = int(state[0]), 0
