"""A moment of a simulation as neutral shapes. Whatever draws it needs to know no world."""

from dataclasses import dataclass
from typing import TypeAlias

from lollop.numerics.arrays import Floats


@dataclass(frozen=True)
class Spheres:
    centers: Floats  # (n, 3) m, y up
    radii: Floats  # (n,) m
    colors: Floats  # (n, 3) red, green and blue from 0 to 1


@dataclass(frozen=True)
class Links:
    ends: Floats  # (n, 2, 3) m
    radii: Floats
    colors: Floats


@dataclass(frozen=True)
class Boxes:
    centers: Floats
    half_sizes: Floats  # (n, 3) m
    rotations: Floats  # (n, 3, 3), from a box's own axes to the world's
    colors: Floats


@dataclass(frozen=True)
class Tiles:
    """Level squares."""

    centers: Floats
    sizes: Floats  # (n,) m
    colors: Floats


Shapes: TypeAlias = Spheres | Links | Boxes | Tiles


@dataclass(frozen=True)
class Frame:
    time: float  # s
    center: Floats  # (3,) the centre of mass, for a camera to follow
    layers: dict[str, Shapes]  # a marker, such as food or a light, is a layer of spheres
    contacts: Floats  # (n, 3) where the creature touches the ground
