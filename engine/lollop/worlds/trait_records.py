"""Records with a named field for each trait, so that kernels write traits by name.

A kernel that is given a record writes `result.status = ...` and `result.distance = ...`.
Numba refuses a name that the world does not list, and the order of the list does not matter.
"""

import functools
from collections.abc import Sequence

import numpy as np

from lollop.numerics.arrays import Bools, Floats, Records
from lollop.worlds.interface import Results, Trait
from lollop.worlds.status import Status

LARGEST_TRAIT = 1e9  # a larger value means that the physics has diverged


def blank_records(traits: Sequence[Trait], count: int) -> Records:
    """Returns zeroed records with a float field `status`, and one for each trait."""
    return np.zeros(count, _record_type(tuple(traits)))


@functools.cache  # numba is quicker to recognise a type that it has seen
def _record_type(traits: tuple[Trait, ...]) -> np.dtype[np.void]:
    return np.dtype([("status", "f8"), *((trait.name, "f8") for trait in traits)])


def trait_table(records: Records) -> Floats:
    """Returns a view of the traits, with a row for each record and a column for each trait."""
    return records.view(np.float64).reshape(len(records), records.itemsize // 8)[:, 1:]


def rounded(traits: Floats, limit: float = LARGEST_TRAIT) -> tuple[Floats, Bools]:
    """Returns the traits as they are stored, and which rows are bounded. The others become 0."""
    bounded = np.asarray((np.abs(traits) < limit).all(axis=1))
    # Seven digits are plenty, and take half the space in the run file.
    return np.where(bounded[:, None], traits, 0.0).astype(np.float32).astype(np.float64), bounded


def results_of(records: Records, limit: float = LARGEST_TRAIT) -> Results:
    """Returns the records' results. A trait that is NaN or beyond `limit` counts as diverged."""
    traits, bounded = rounded(trait_table(records), limit)
    return Results(np.where(bounded, records["status"].astype(np.int64), Status.DIVERGED), traits)
