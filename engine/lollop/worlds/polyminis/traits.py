"""The traits that are measured of a Polymini."""

import math

from lollop.worlds.interface import Trait

TRAIT_LIMIT = math.inf  # nothing diverges on a grid, so no trait is too large
TRAITS = (
    Trait("distance", "squares", "of the root cell, in a straight line from start to end"),
    Trait("visited", "squares", "different ones that the root cell stood on"),
    Trait("moves", "", "of one square"),
    Trait("turns", "", "of a quarter"),
    Trait("collisions", "", "moves and turns that a wall prevented"),
    Trait("goal", "", "1 if any cell reached the goal, else 0"),
    Trait("time", "steps", "until it did, or else the whole evaluation's"),
    Trait("to_goal", "squares", "from the root cell to the goal at the end, round walls"),
    Trait("energy", "", "spent on cells and thrust"),
    Trait("cells", "", "in the body"),
    Trait("speed_cells", "", "in the body"),
    Trait("sensors", "", "cells that sense"),
    Trait("length", "squares", "the longer side of the box around the body"),
    Trait("color_match", "", "1 less the mean difference of its cells from the target colour"),
    Trait("camouflage", "", "the reward for its cells, less the weighted sum of those differences"),
    Trait("tile_score", "", "the mean over steps: camouflage on a right tile, else the penalty"),
    Trait("shape_match", "", "cells shared with the target shape, over cells in either"),
    Trait("winding", "laps", "the most that its path bends one way before it first meets itself"),
)
