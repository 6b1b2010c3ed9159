"""Creatures that are put together cell by cell, without a genome."""

import numpy as np

from lollop.settings.fields import fill
from lollop.settings.resolve import load_settings
from lollop.worlds.cells import evaluation, growth
from lollop.worlds.cells.settings import CellsSettings
from lollop.worlds.cells.state import new_workspace, params_of


def assembled(kinds, places=None, weights=1, joins=None, **tables):
    """Joined by cohesion, or else as the pairs in `joins`. Returns the params and the creature."""
    params = params_of(fill(CellsSettings, load_settings("cells-swim", tables).values))
    count, creature = len(kinds), new_workspace(len(kinds))
    cells = creature.cells[:count]
    creature.state["cells"] = count
    cells["type"] = kinds
    cells["weight"] = weights
    cells["relaxing"] = 10
    creature.start_positions[:, :count] = (
        np.transpose(places) if joins is None else np.arange(count)
    )
    if joins is None:
        assert growth.join_cells(0.27, 0.0, creature)
    else:
        both = np.array(sorted([*joins, *((b, a) for a, b in joins)]))
        creature.synapses["to"][: len(both)], creature.synapses["length"] = both[:, 1], 1
        cells["synapses"] = np.bincount(both[:, 0], minlength=count)
        cells["first_synapse"] = cells["synapses"].cumsum() - cells["synapses"]
        growth.bundle_springs(len(joins), 0.0, creature)
    evaluation.reset_state(params, creature)
    return params, creature
