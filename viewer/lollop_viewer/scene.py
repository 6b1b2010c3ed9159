"""A frame's shapes, reduced to the three kinds that renderers draw: rods, quads and strokes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lollop.numerics.arrays import Floats, Ints
from lollop.worlds.frame import Boxes, Links, Mesh, Shapes, Spheres, Tiles
from lollop_viewer.style import LIGHT, SHADOW, Color

SQUARE = np.array([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)])
# (6, 4, 3): a cube's faces, each anticlockwise from outside.
_SIDES = [np.column_stack([np.full(4, side), SQUARE[::side]]) for side in (1, -1)]
_CUBE = np.array([np.roll(face, axis, axis=1) for axis in range(3) for face in _SIDES])

# A cache of `_as_quads` for each mesh's first frame, keyed by the bytes of its triangles.
Diagonals: TypeAlias = dict[bytes, Ints]


class Rods(NamedTuple):
    """Round-ended cylinders. A sphere is a rod whose two ends are the same point."""

    ends: Floats = np.zeros((0, 2, 3))
    radii: Floats = np.zeros(0)
    colors: Floats = np.zeros((0, 3))


class Quads(NamedTuple):
    """Flat faces. A triangle repeats its third corner, and its last edge gets no outline."""

    corners: Floats = np.zeros((0, 4, 3))
    colors: Floats = np.zeros((0, 4))  # as lit, with opacity

    @property
    def normals(self) -> Floats:
        """The outward normals, not normalised."""
        first, second, _, last = self.corners.transpose(1, 0, 2)
        return np.cross(second - first, last - first)


class Strokes(NamedTuple):
    """Round-ended lines that lie on the ground."""

    ends: Floats = np.zeros((0, 2, 3))
    radii: Floats = np.zeros(0)
    blurs: Floats = np.zeros(0)  # m over which the edge fades
    colors: Floats = np.zeros((0, 4))


class Solids(NamedTuple):
    rods: Rods
    faces: Quads
    tiles: Quads

    @classmethod
    def merge(cls, several: Sequence["Solids"]) -> "Solids":
        return cls(*(concatenate(parts) for parts in zip(*several, strict=True)))

    def placed(self, rotation: Floats, shift: Floats) -> "Solids":
        """Returns these solids rotated and then shifted."""
        rods = self.rods._replace(ends=self.rods.ends @ rotation.T + shift)
        faces = self.faces._replace(corners=self.faces.corners @ rotation.T + shift)
        tiles = self.tiles._replace(corners=self.tiles.corners @ rotation.T + shift)
        return Solids(rods, faces, tiles)

    def points(self) -> Floats:
        parts = self.rods.ends, self.faces.corners, self.tiles.corners
        return np.concatenate([part.reshape(-1, 3) for part in parts])

    def bottom(self) -> float:
        """Returns the height of the lowest surface in m, or infinity if there is none."""
        undersides = self.rods.ends[..., 1].min(axis=1) - self.rods.radii
        return float(np.append(undersides, self.points()[:, 1]).min(initial=np.inf))


@dataclass(frozen=True)
class Scene:
    """Everything that a renderer draws, in the order of drawing."""

    decals: Quads  # on the ground: tiles, then the shadows of faces
    strokes: Strokes
    faces: Quads
    rods: Rods

    @classmethod
    def of(cls, solids: Solids, marks: Strokes, shadow: Color = SHADOW) -> "Scene":
        """Returns the scene of some solids, with lit faces, shadows, and marks on the ground."""
        rods, faces, tiles = solids
        normals = faces.normals
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
        facing = normals @ LIGHT
        lit = faces.colors.copy()
        lit[:, :3] *= (0.62 + 0.10 * normals[:, 1] + 0.36 * facing)[:, None]
        casters = faces.corners[facing > 0]
        outlines = Quads(_shadow_of(casters), np.tile(shadow, (len(casters), 1)))
        blurs = 0.6 * rods.radii + 0.012 * np.abs(rods.ends[:, :, 1]).mean(axis=1)
        shades = np.tile(shadow, (len(blurs), 1))
        shades[:, 3] *= np.minimum(1.6 * rods.radii / np.maximum(blurs, 1e-30), 1)
        marks = concatenate([marks, Strokes(_shadow_of(rods.ends), rods.radii, blurs, shades)])
        return cls(concatenate([tiles, outlines]), marks, faces._replace(colors=lit), rods)


Primitive = TypeVar("Primitive", Rods, Quads, Strokes)


def concatenate(parts: Sequence[Primitive]) -> Primitive:
    return type(parts[0])(*(np.concatenate(field) for field in zip(*parts, strict=True)))


def to_solids(layers: Iterable[Shapes], diagonals: Diagonals | None = None) -> Solids:
    """Converts shapes. Pass the same `diagonals` for every frame, so that outlines stay put."""
    diagonals = {} if diagonals is None else diagonals
    rods, faces, tiles = [Rods()], [Quads()], [Quads()]
    for shapes in layers:
        match shapes:
            case Spheres(centers, radii, colors):
                rods.append(Rods(centers[:, None].repeat(2, axis=1), radii, colors))
            case Links(ends, radii, colors):
                rods.append(Rods(ends, radii, colors))
            case Boxes(centers, half_sizes, rotations, colors):
                offsets = _CUBE.reshape(-1, 3) * half_sizes[:, None]
                corners = offsets @ rotations.transpose(0, 2, 1) + centers[:, None]
                faces.append(Quads(corners.reshape(-1, 4, 3), _opaque(colors).repeat(6, axis=0)))
            case Mesh(vertices, triangles, colors):
                if (key := triangles.tobytes()) not in diagonals:
                    diagonals[key] = _as_quads(shapes)
                faces.append(Quads(vertices[diagonals[key]], _opaque(colors)))
            case Tiles(centers, sizes, colors):
                offsets = np.insert(SQUARE, 1, 0.0, axis=1) * sizes[:, None, None] / 2
                tiles.append(Quads(offsets + centers[:, None], _opaque(colors)))
    return Solids(concatenate(rods), concatenate(faces), concatenate(tiles))


def strokes(ends: ArrayLike, radius: float, color: Color, blur: float = 0.0) -> Strokes:
    """Returns the lines on the ground beneath (n, 2, 3) points."""
    flat = np.reshape(ends, (-1, 2, 3)) * (1.0, 0.0, 1.0)
    count = len(flat)
    return Strokes(flat, np.full(count, radius), np.full(count, blur), np.tile(color, (count, 1)))


def polyline(points: Floats, radius: float, color: Color) -> Strokes:
    return strokes(np.stack([points[:-1], points[1:]], axis=1), radius, color)


def _as_quads(mesh: Mesh) -> Ints:
    """Returns (m, 4) vertex indices, the longest edge last, so a split square looks whole."""
    corners = mesh.vertices[mesh.triangles]
    first = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).argmax(axis=1)
    return np.take_along_axis(mesh.triangles, (first[:, None] + (0, 1, 2, 2)) % 3, axis=1)


def _opaque(colors: Floats) -> Floats:
    return np.column_stack([colors, np.ones(len(colors))])


def _shadow_of(points: Floats) -> Floats:
    """Projects points onto the ground, along the light."""
    shadows: Floats = points - points[..., 1:2] * (LIGHT / LIGHT[1])
    return shadows
