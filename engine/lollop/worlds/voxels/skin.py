"""The outer faces of a body's voxels, their colours, and a pair of eyes that mark the head."""

import itertools

import numpy as np

from lollop.numerics.arrays import Floats, Ints
from lollop.worlds.frame import Mesh, Spheres
from lollop.worlds.voxels.genome import EMPTY, TISSUE, Voxels

# For each tissue: its colour when fully contracted, at rest, and fully extended.
COLORS = np.array(
    [
        [(0.0, 0.0, 0.0)] * 3,  # empty
        [(0.72, 0.12, 0.24), (0.95, 0.36, 0.33), (1.00, 0.68, 0.52)],  # muscle: coral
        [(0.86, 0.36, 0.08), (1.00, 0.58, 0.16), (1.00, 0.76, 0.42)],  # horizontal: amber
        [(0.46, 0.20, 0.66), (0.70, 0.42, 0.88), (0.90, 0.72, 1.00)],  # vertical: violet
        [(0.36, 0.76, 0.80)] * 3,  # soft: turquoise
        [(0.93, 0.91, 0.83)] * 3,  # bone: ivory
    ]
)
CHECKER = 0.95  # every other voxel is this much darker, so that the body's bending shows
# The white of an eye and its pupil. Centres are from the middle of the eye's voxel: forwards,
# upwards and outwards. Both centres and radii are in voxel sizes.
EYE_CENTERS, EYE_RADII = np.array([(0.2, 0.3, 0.35), (0.34, 0.33, 0.53)]), np.array([0.4, 0.23])
EYE_COLORS = np.array([(1.0, 1.0, 1.0), (0.05, 0.05, 0.08)])
CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))


class Skin:
    def __init__(self, voxels: Voxels) -> None:
        """`voxels` are cropped, so that their corners are numbered as the body's points are."""
        tissues = voxels[..., TISSUE].transpose(1, 0, 2)  # by x, y and z
        length, _, width = tissues.shape
        strides = np.array([width + 1, (width + 1) * (length + 1), 1])
        filled, faces, owners = np.pad(tissues != EMPTY, 1), [], []
        for axis, side in itertools.product(range(3), (0, 1)):
            outer = np.argwhere(filled & ~np.roll(filled, 1 - 2 * side, axis)) - 1
            a, b = strides[(axis + 1) % 3], strides[(axis + 2) % 3]
            corners = np.array([0, a, a + b, b] if side else [0, b, a + b, a])
            faces.append((outer @ strides)[:, None] + side * strides[axis] + corners)
            owners.append(outer)
        quads, places = np.concatenate(faces), np.concatenate(owners)
        self.points: Ints = np.unique(quads)  # those on the surface
        self._triangles = np.searchsorted(self.points, quads)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        self._voxels = places @ strides
        shades = np.where(places.sum(axis=1) % 2, CHECKER, 1.0)
        self._colors = COLORS[tissues[tuple(places.T)]] * shades[:, None, None]
        self._eye_corners = (_eye_voxels(places)[:, None] + CORNERS) @ strides

    def mesh(self, vertices: Floats, activations: Floats) -> Mesh:
        """`vertices` are the positions of `points`, and `activations` are by voxel number."""
        levels = np.nan_to_num(activations[self._voxels, None])
        contracted, rest, extended = self._colors.transpose(1, 0, 2)
        colors = rest + np.abs(levels) * (np.where(levels < 0, contracted, extended) - rest)
        return Mesh(vertices, self._triangles, colors.repeat(2, axis=0))

    def eyes(self, positions: Floats, voxel_size: float) -> Spheres:
        """`positions` are those of all points. The eyes are only drawn, and have no mass."""
        corners = positions[self._eye_corners]  # (eyes, 8, 3)
        axes = (CORNERS.T - 0.5) / 2 @ corners  # the mean edge along x, y and z
        axes[:1, 2] *= -1  # the left eye looks to the left
        centers = corners.mean(axis=1, keepdims=True) + EYE_CENTERS @ axes
        radii, colors = np.tile(EYE_RADII, len(axes)), np.tile(EYE_COLORS, (len(axes), 1))
        return Spheres(centers.reshape(-1, 3), voxel_size * radii, colors)


def _eye_voxels(places: Ints) -> Ints:
    """Returns the left and right ends of the row of voxels that is farthest forwards and up."""
    if not len(places):
        return places
    score = 3 * places[:, 0] + 2 * places[:, 1]
    row = places[(places[:, :2] == places[score.argmax(), :2]).all(axis=1)]
    ends: Ints = row[[row[:, 2].argmin(), row[:, 2].argmax()]]
    return ends
