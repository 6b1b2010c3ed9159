"""What is measured of a swimmer: over its life, and from its genome."""

import numpy as np

from lollop.numerics.arrays import Bytes, Floats, Ints, Records
from lollop.worlds.interface import Trait
from lollop.worlds.pond import genome as genes
from lollop.worlds.pond.genome import gene_values

LIFE_TRAITS = (
    Trait("meals", "", "pieces of food and prey eaten"),
    Trait("children", "", "children, as either parent"),
    Trait("kills", "", "swimmers eaten"),
    Trait("work", "", "energy spent on swimming; under 1 a second rounds to 0"),
)
HERITABLE_TRAITS = (
    Trait("length", "m", "length of the adult's spine"),
    Trait("rods", "", "rods in the body"),
    Trait("limbs", "", "limbs, which come in pairs"),
    Trait("frequency", "Hz", "strokes a second"),
    Trait("likes_similar", "", "taste for a mate of its own colour, from -1 to 1"),
    Trait("likes_large", "", "taste for a large mate, from -1 to 1"),
    Trait("likes_favorite", "", "taste for a mate of its favourite colour, from 0 to 1"),
    Trait("hunter", "", "gene for hunting, 1 if it is present"),
    Trait("caution", "", "how early it flees from a hunter, from 0 to 1"),
)
_SINGLE_GENES = (
    *(genes.FREQUENCY, genes.LIKES_SIMILAR, genes.LIKES_LARGE, genes.LIKES_FAVORITE),
    *(genes.HUNTER, genes.CAUTION),
)


def life_traits(rows: Records) -> Floats:
    """Takes rows of swimmers or of deaths."""
    names = ("meals", "children", "kills", "work_paid")
    return np.column_stack([rows[name] for name in names]).astype(float)


def _limb_rods(genomes: Bytes) -> Ints:
    """Returns the rods in each limb, with a column for each segment. -1 marks a missing segment."""
    segments = gene_values(genomes, genes.SEGMENTS)
    rods, columns = segments.copy(), []
    for index in range(genes.MAX_SEGMENTS):
        wanted = genomes[:, genes.FIRST_SEGMENT + index * genes.SEGMENT_BYTES + genes.LIMB_RODS]
        grown = np.where((index < segments) & (rods + 2 * wanted <= genes.MAX_RODS), wanted, 0)
        rods += 2 * grown
        columns.append(grown.astype(np.int64) - (index >= segments))
    return np.column_stack(columns)


def heritable_traits(genomes: Bytes) -> Floats:
    limb_rods, length = _limb_rods(genomes), np.zeros(len(genomes))
    for index in range(genes.MAX_SEGMENTS):
        at = genes.FIRST_SEGMENT + index * genes.SEGMENT_BYTES
        length += (limb_rods[:, index] >= 0) * gene_values(genomes, at + genes.LENGTH)
    rods, limbs = np.maximum(2 * limb_rods + 1, 0).sum(axis=1), 2 * (limb_rods > 0).sum(axis=1)
    return np.column_stack([length, rods, limbs, *(gene_values(genomes, g) for g in _SINGLE_GENES)])


def genes_in_use(genomes: Bytes) -> Ints:
    """Counts the genes of the whole body, and of the segments and limbs that it has."""
    by_limb_rods = np.array([*genes.GENES_IN_USE, 0])
    return np.asarray(genes.FIRST_SEGMENT + by_limb_rods[_limb_rods(genomes)].sum(axis=1))
