"""Chang's two views of a creature: its anatomy, and its springs."""

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.worlds.cells.state import MUSCLE, NERVE, SENSOR, STRUCTURE, Creature, Rules
from lollop.worlds.frame import Links, Shapes, Spheres

VIEWS = ("anatomy", "springs")
# Structure, nerve, muscle and sensor.
TYPE_COLORS = np.array(
    [(0.62, 0.64, 0.68), (0.30, 0.52, 0.98), (0.93, 0.30, 0.30), (0.35, 0.85, 0.40)]
)
FIRING, SYNAPSE, SLACK = np.array([(1.0, 0.96, 0.70), (0.34, 0.44, 0.70), (0.36, 0.38, 0.44)])
SQUEEZED, RELAXED, STRETCHED = np.array([(0.25, 0.55, 1.0), (0.80, 0.82, 0.86), (1.0, 0.35, 0.25)])
CELL_RADIUS, SPRING_RADIUS = 0.04, 0.008  # m
GLOW_FRAMES, FULL_STRAIN = 4, 0.3


def layers(view: str, places: Floats, rules: Rules, creature: Creature) -> dict[str, Shapes]:
    """Of the first cells, as many as there are `places`."""
    facts, count = creature.facts[0], len(places)
    cells, springs = creature.cells[:count], creature.bundles
    a, b, born = (springs[name].ravel()[: facts["springs"]] for name in ("a", "b", "born"))
    a, b, born = (each[b < count] for each in (a, b, born))
    ends, thin = places[np.column_stack([a, b])], np.full(len(a), SPRING_RADIUS)
    if view == "springs":
        strain = (np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) / born - 1)[:, None] / FULL_STRAIN
        colors = _mixed(_mixed(RELAXED, STRETCHED, strain), SQUEEZED, -strain)
        dots = Spheres(places, np.full(count, 2 * SPRING_RADIUS), np.tile(RELAXED, (count, 1)))
        return {"springs": Links(ends, 1.4 * thin, colors), "cells": dots}

    kinds = cells["type"]
    glow = np.maximum(1 - (facts["frame"] - 1 - cells["fired"]) / GLOW_FRAMES, 0)
    sends = (kinds != STRUCTURE) & ((kinds != MUSCLE) | rules.relay)
    hears = (kinds == NERVE) | (kinds == MUSCLE)
    onward, back = sends[a] & hears[b], sends[b] & hears[a]
    signal = np.maximum(glow[a] * onward, glow[b] * back)[:, None]
    colors = np.where((onward | back)[:, None], _mixed(SYNAPSE, FIRING, signal), SLACK)
    dark = (kinds == SENSOR) & (cells["light"] == 0) & (cells["feels"] == 0) & (facts["frame"] > 0)
    own = _mixed(TYPE_COLORS[kinds] * np.where(dark, 0.6, 1)[:, None], FIRING, 0.7 * glow[:, None])
    radii = CELL_RADIUS * np.where(kinds == STRUCTURE, 0.7, 1.6 - 0.6 * creature.lengths[:count])
    return {
        "synapses": Links(ends, thin * np.where(onward | back, 1.2, 0.6), colors),
        "cells": Spheres(places, radii, own),
    }


def _mixed(first: Floats, second: Floats, share: Floats) -> Floats:
    mixed: Floats = first + (second - first) * np.clip(share, 0, 1)
    return mixed
