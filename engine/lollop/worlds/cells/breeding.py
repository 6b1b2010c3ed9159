"""Breeding creatures with brains. A birth changes the body or the brain, never both."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from lollop.numerics.arrays import Keys
from lollop.numerics.streams import uniforms
from lollop.worlds.cells.genome import BODY_GENES, BODY_SIZE, brain_genes
from lollop.worlds.cells.settings import CellsSettings
from lollop.worlds.genes import GENE
from lollop.worlds.offspring import Brood, Mutations

_CUT = BODY_SIZE * GENE.itemsize  # the byte at which the brain begins


def breed_body_or_brain(
    parents: Sequence[Sequence[bytes]], keys: Keys, settings: CellsSettings
) -> Brood:
    """Like `World.breed`. The part that does not change is the first parent's."""
    layout, rules = brain_genes(settings.brain.pairs), settings.breeding
    bodies = BODY_GENES.breed([[genome[:_CUT] for genome in pair] for pair in parents], keys, rules)
    brains = layout.breed(
        [[genome[_CUT:] for genome in pair] for pair in parents],
        keys,
        replace(rules, rate=settings.brain.rate),
    )
    used = 3 * max(BODY_SIZE, layout.count)  # the draws of each key that breeding took
    in_brain = uniforms(keys, 1, skip=used)[:, 0] < settings.brain.birth_share
    children = [
        pair[0][:_CUT] + brains.genomes[n] if in_brain[n] else bodies.genomes[n] + pair[0][_CUT:]
        for n, pair in enumerate(parents)
    ]

    body, brain = bodies.mutations, brains.mutations
    births = np.repeat(np.tile(np.arange(len(keys)), 2), np.append(body.counts, brain.counts))
    places = np.append(body.places, brain.places + BODY_SIZE)
    kept = np.flatnonzero((places >= BODY_SIZE) == in_brain[births])
    kept = kept[np.argsort(births[kept], kind="stable")]
    counts = np.where(in_brain, brain.counts, body.counts)
    return Brood(
        children, Mutations(counts, np.append(body.kinds, brain.kinds)[kept], places[kept])
    )
