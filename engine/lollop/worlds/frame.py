"""One step of a simulation as plain shapes, so that drawing needs no knowledge of any world."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from lollop.numerics.arrays import Floats, Ints


@dataclass(frozen=True)
class Spheres:
    """Balls, with a row of each array for each ball."""

    centers: Floats  # (n, 3) m, y up
    radii: Floats  # (n,) m
    colors: Floats  # (n, 3) red, green and blue from 0 to 1


@dataclass(frozen=True)
class Links:
    """Round rods between pairs of points."""

    ends: Floats  # (n, 2, 3) m
    radii: Floats
    colors: Floats


@dataclass(frozen=True)
class Boxes:
    """Rectangular boxes in any orientation."""

    centers: Floats
    half_sizes: Floats  # (n, 3) m
    rotations: Floats  # (n, 3, 3), from a box's own axes to the world's
    colors: Floats


@dataclass(frozen=True)
class Tiles:
    """Horizontal squares."""

    centers: Floats
    sizes: Floats  # (n,) m
    colors: Floats


@dataclass(frozen=True)
class Mesh:
    """A surface of coloured triangles."""

    vertices: Floats  # (n, 3) m
    triangles: Ints  # (m, 3) indices into vertices, anticlockwise seen from outside
    colors: Floats  # (m, 3) for each triangle


@dataclass(frozen=True)
class Terrain:
    """A task's ground, whose height varies only along x. A viewer draws the part that it needs."""

    corners: Floats  # (n, 2) the x and y of each; level ground has two
    body_length: float  # m

    @property
    def is_level(self) -> bool:
        return len(self.corners) == 2

    def height(self, x: Floats) -> Floats:
        return np.asarray(np.interp(x, *self.corners.T))


Shapes: TypeAlias = Spheres | Links | Boxes | Tiles | Mesh | Terrain


@dataclass(frozen=True)
class Frame:
    """All that is drawn of one step."""

    time: float  # s
    center: Floats  # (3,) the centre of mass, for a camera to follow
    layers: dict[str, Shapes]  # the creature, which a camera keeps in view
    contacts: Floats  # (n, 3) where the creature touches the ground
    handles: Floats  # (n, 3) the parts and markers that a user can drag
    scenery: dict[str, Shapes] = field(default_factory=dict)  # walls, tiles, food, a light
    # A 2D world is seen from the side, along z, or from the top. A map is also seen whole.
    flat: Literal["side", "top", "map"] | None = None
    lure: int | None = None  # the index of the handle that it follows, such as its food
    floating: bool = False  # there is no ground, so a picture keeps its floor below the creature
    heading: Floats | None = None  # (3,) the way it should go; a camera turns to stay beside it


def drawable(points: Floats) -> Floats:
    """Returns finite points, even if the physics has diverged."""
    return np.fmin(np.fmax(points, -1e9), 1e9)  # which also replace NaN
