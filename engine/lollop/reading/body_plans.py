"""The shapes of a champion's ancestors, read from a run."""

from typing import NamedTuple

import numpy as np

from lollop.analysis.body_plans import shape_of
from lollop.numerics.arrays import Floats, Ints
from lollop.reading.run import SavedRun
from lollop.settings.resolve import Settings

SAMPLED_ANCESTORS = 100


class LineageShapes(NamedTuple):
    """Ancestors at even steps through a run. The last is the champion."""

    generations: Ints
    shapes: list[Floats]
    fitness: Floats


def has_body_plans(settings: Settings) -> bool:
    """The threshold for one plan was chosen for springs, whose bodies are a few free points."""
    return bool(settings.values["world"] == "springs")


def lineage_shapes(run: SavedRun, last: int) -> LineageShapes:
    """Follows the champion of the generation `last`. A shape is that of the body as it is built."""
    ancestry, world = run.ancestry(), run.settings(last).make_world()
    line = ancestry.line_of_descent(run.summary(last).best_id)
    steps = np.arange(1, SAMPLED_ANCESTORS + 1) * (last + 1) // SAMPLED_ANCESTORS
    generations = np.unique(np.maximum(steps - 1, 0))
    ids = line[np.maximum(ancestry.generation[line].searchsorted(generations, "right") - 1, 0)]
    bodies = (world.start(genome).frame().handles for genome in run.genomes(ids.tolist()))
    return LineageShapes(generations, list(map(shape_of, bodies)), ancestry.fitness[ids])
