"""Chang's two views of a creature: its anatomy, and its springs."""

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.worlds.cells.state import MUSCLE, NERVE, SENSOR, STRUCTURE, CellCreature, CellParams
from lollop.worlds.frame import Links, Shapes, Spheres

VIEWS = ("anatomy", "springs")
# Structure, nerve, muscle and sensor.
TYPE_COLORS = np.array(
    [(0.62, 0.64, 0.68), (0.30, 0.52, 0.98), (0.93, 0.30, 0.30), (0.35, 0.85, 0.40)]
)
FIRING, SYNAPSE, SLACK = np.array([(1.0, 0.96, 0.70), (0.34, 0.44, 0.70), (0.36, 0.38, 0.44)])
NERVE_ACTIVE = np.array((0.70, 0.92, 1.0))
SQUEEZED, RELAXED, STRETCHED = np.array([(0.25, 0.55, 1.0), (0.80, 0.82, 0.86), (1.0, 0.35, 0.25)])
CELL_RADIUS, SPRING_RADIUS = 0.04, 0.008  # m
AXON_RADIUS, BRAIN_HEIGHT = 0.007, 0.12  # m; a brain is drawn this far in front of the body
GLOW_FRAMES, FULL_STRAIN = 4, 0.3


def draw_layers(
    view: str, positions: Floats, params: CellParams, creature: CellCreature
) -> dict[str, Shapes]:
    """Returns the shapes of the first cells, as many as there are `positions`."""
    state, count = creature.state[0], len(positions)
    cells, springs = creature.cells[:count], creature.bundles
    a, b, natural = (springs[name].ravel()[: state["springs"]] for name in ("a", "b", "natural"))
    a, b, natural = (column[b < count] for column in (a, b, natural))
    ends, thin = positions[np.column_stack([a, b])], np.full(len(a), SPRING_RADIUS)
    if view == "springs":
        lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
        strain = (lengths / natural - 1)[:, None] / FULL_STRAIN
        colors = _mixed(_mixed(RELAXED, STRETCHED, strain), SQUEEZED, -strain)
        dots = Spheres(positions, np.full(count, 2 * SPRING_RADIUS), np.tile(RELAXED, (count, 1)))
        return {"springs": Links(ends, 1.4 * thin, colors), "cells": dots}

    kinds = cells["type"]
    glow = np.maximum(1 - (state["frame"] - 1 - cells["fired_at"]) / GLOW_FRAMES, 0)
    sends = (kinds != STRUCTURE) & ((kinds != MUSCLE) | params.relay) & (len(creature.brain) == 0)
    receives = (kinds == NERVE) | (kinds == MUSCLE)
    forward, back = sends[a] & receives[b], sends[b] & receives[a]
    signal = np.maximum(glow[a] * forward, glow[b] * back)[:, None]
    colors = np.where((forward | back)[:, None], _mixed(SYNAPSE, FIRING, signal), SLACK)
    eyes = (kinds == SENSOR) & (cells["feels_pressure"] == 0)
    brightness = np.where(eyes & (cells["light"] == 0) & (state["frame"] > 0), 0.6, 1)[:, None]
    cell_colors = _mixed(TYPE_COLORS[kinds] * brightness, FIRING, 0.7 * glow[:, None])
    radii = CELL_RADIUS * np.where(kinds == STRUCTURE, 0.7, 1.6 - 0.6 * creature.lengths[:count])
    layers: dict[str, Shapes] = {
        "synapses": Links(ends, thin * np.where(forward | back, 1.2, 0.6), colors),
        "cells": Spheres(positions, radii, cell_colors),
    }
    if len(creature.brain) and count == state["cells"]:  # a brain comes when growth is done
        toward_viewer = (0, 0, 1) if params.mechanics.gravity > 0 else (0, 1, 0)
        layers |= _draw_brain(positions, BRAIN_HEIGHT * np.array(toward_viewer), creature)
    return layers


def _draw_brain(positions: Floats, lift: Floats, creature: CellCreature) -> dict[str, Shapes]:
    """Returns the nerves, which glow by their activity, and a line to each muscle they drive."""
    brain, cells = creature.brain, creature.cells[: len(positions)]
    x, y = creature.start_positions[:, : len(positions)]
    # A nerve has no mass. It rides on the cells that were born near it.
    squares = (brain["x"][:, None] - x) ** 2 + (brain["y"][:, None] - y) ** 2
    nearness = 1 / (squares + CELL_RADIUS**2) ** 2
    places = nearness @ positions / nearness.sum(axis=1, keepdims=True) + lift
    muscles, sides = np.nonzero(
        (cells["type"] == MUSCLE)[:, None] & np.column_stack([y >= 0, y <= 0])
    )
    drivers = 2 * cells["pair"][muscles] + sides
    colors = _mixed(TYPE_COLORS[NERVE], NERVE_ACTIVE, brain["activity"][:, None])
    ends = np.stack([places[drivers], positions[muscles]], axis=1)
    return {
        "axons": Links(ends, np.full(len(ends), AXON_RADIUS), colors[drivers]),
        "nerves": Spheres(places, CELL_RADIUS * np.where(brain["muscles"], 0.7, 0.35), colors),
    }


def _mixed(first: Floats, second: Floats, share: Floats) -> Floats:
    return np.asarray(first + (second - first) * np.clip(share, 0, 1))
