"""A frame's shapes, reduced to the three kinds that renderers draw: rods, quads and strokes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lollop.numerics.arrays import Floats, Ints
from lollop.worlds.frame import Boxes, Links, Mesh, Shapes, Spheres, Tiles
from lollop_viewer.style import LIGHT, SHADOW, Color
from lollop_viewer.terrain import COLORS, Patch, capsules

SQUARE = np.array([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)])
# (6, 4, 3): a cube's faces, each anticlockwise from outside.
_SIDES = [np.column_stack([np.full(4, side), SQUARE[::side]]) for side in (1, -1)]
_CUBE = np.array([np.roll(face, axis, axis=1) for axis in range(3) for face in _SIDES])

_LIFT = 0.002  # m between uneven ground and its shadows, and between those and other marks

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
    terrain: Quads = field(default_factory=Quads)  # uneven ground, and the marks that lie on it

    @classmethod
    def of(
        cls, solids: Solids, marks: Strokes, shadow: Color = SHADOW, patches: Sequence[Patch] = ()
    ) -> "Scene":
        """Returns the scene of some solids, with lit faces, shadows, and marks on the ground."""
        rods, faces, tiles = solids
        if patches:
            terrain = [_marked_terrain(patch, solids, marks, shadow) for patch in patches]
            return cls(tiles, Strokes(), _lit(faces), rods, concatenate(terrain))
        casters = faces.corners[faces.normals @ LIGHT > 0]
        outlines = Quads(_shadow_of(casters), np.tile(shadow, (len(casters), 1)))
        blurs = 0.6 * rods.radii + 0.012 * np.abs(rods.ends[:, :, 1]).mean(axis=1)
        shades = np.tile(shadow, (len(blurs), 1))
        shades[:, 3] *= np.minimum(1.6 * rods.radii / np.maximum(blurs, 1e-30), 1)
        marks = concatenate([marks, Strokes(_shadow_of(rods.ends), rods.radii, blurs, shades)])
        return cls(concatenate([tiles, outlines]), marks, _lit(faces), rods)


Primitive = TypeVar("Primitive", Rods, Quads, Strokes)


def concatenate(parts: Sequence[Primitive]) -> Primitive:
    return type(parts[0])(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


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


def _lit(faces: Quads) -> Quads:
    normals = faces.normals
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    colors = faces.colors.copy()
    colors[:, :3] *= (0.62 + 0.10 * normals[:, 1] + 0.36 * (normals @ LIGHT))[:, None]
    return faces._replace(colors=colors)


def _marked_terrain(patch: Patch, solids: Solids, marks: Strokes, shadow: Color) -> Quads:
    """Returns a patch with its shadows and marks, which are opaque so that they can overlap.

    These shadows slant only along z, in which the ground is level, so that none is hidden.
    """
    slant, rods, faces = LIGHT[2] / LIGHT[1], solids.rods, solids.faces
    to_floor = np.array([(1, 0), (0, -slant), (0, 1)])
    corners, colors = patch.quads()
    parts = [_lit(Quads(corners, _opaque(colors)))]
    casters = faces.corners[faces.normals @ (0, 1, slant) > 0]
    for outlines in (casters @ to_floor, capsules(rods.ends @ to_floor, rods.radii)):
        corners, _ = patch.drape(outlines, slant)
        corners[..., 1] += _LIFT
        parts.append(Quads(corners, _over_terrain(np.tile(shadow, (len(corners), 1)))))
    corners, owners = patch.drape(capsules(marks.ends[..., ::2], marks.radii))
    corners[..., 1] += _LIFT * (2 + owners[:, None] / max(len(marks.radii), 1))  # later ones on top
    return concatenate([*parts, Quads(corners, _over_terrain(marks.colors[owners]))])


def _over_terrain(colors: Floats) -> Floats:
    return _opaque(COLORS[0] + (colors[:, :3] - COLORS[0]) * colors[:, 3:])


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
