"""Finding splices that turn one genome into another: quickly, if not always the fewest."""

import numpy as np

from lollop.numerics.arrays import Bytes, Ints
from lollop.numerics.jit import compiled, kernel

LOOKAHEAD = 12  # tokens that are skipped, in both genomes together, to find common ground
COMMON_GROUND = 4  # bytes that must agree; fewer would cost more as a splice than they save


@kernel
def find_splices(
    parents: Bytes, parent_starts: Ints, children: Bytes, child_starts: Ints, token: int
) -> tuple[Ints, Ints, Bytes]:
    """The three columns of `Edits`."""
    births = len(child_starts) - 1
    counts, inserted = np.zeros(births, np.int64), np.empty(len(children), np.uint8)
    splices = np.empty((len(children) // max(token, COMMON_GROUND) + 2 * births, 3), np.int64)
    found = filled = 0
    for birth in range(births):
        old = parents[parent_starts[birth] : parent_starts[birth + 1]]
        new = children[child_starts[birth] : child_starts[birth + 1]]
        here = there = 0
        while True:
            same = _agreement(old, new, here, there, len(new)) // token * token
            here, there = here + same, there + same
            if here == len(old) and there == len(new):
                break
            gone, come = _next_common_ground(old, new, here, there, token)
            splices[found, 0], splices[found, 1], splices[found, 2] = here, gone, come
            for offset in range(come):
                inserted[filled + offset] = new[there + offset]
            here, there, filled, found = here + gone, there + come, filled + come, found + 1
            counts[birth] += 1
    return counts, splices[:found], inserted[:filled]


@compiled
def _agreement(old: Bytes, new: Bytes, here: int, there: int, most: int) -> int:
    most, same = min(most, len(old) - here, len(new) - there), 0
    while same < most and old[here + same] == new[there + same]:
        same += 1
    return same


@compiled
def _next_common_ground(
    old: Bytes, new: Bytes, here: int, there: int, token: int
) -> tuple[int, int]:
    """How many bytes of each to skip."""
    enough = (COMMON_GROUND + token - 1) // token * token
    old_left, new_left = len(old) - here, len(new) - there
    for total in range(token, LOOKAHEAD * token + 1, token):
        for gone in range(0, total + 1, token):
            if _agreement(old, new, here + gone, there + total - gone, enough) == enough:
                return gone, total - gone
    # Farther off, only where the two line up from here, or from their ends.
    for come in range(0, new_left, token):
        for gone in (come, come + old_left - new_left):
            if gone >= 0 and _agreement(old, new, here + gone, there + come, enough) == enough:
                return gone, come
    return old_left, new_left
