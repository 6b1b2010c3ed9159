"""Drawing a scene without OpenGL, for films and for the terminal."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lollop.numerics.arrays import Floats
from lollop_viewer import look, raster
from lollop_viewer.camera import Lens
from lollop_viewer.scene import Quads, Scene

THINNEST = 0.6  # pixels of radius, so that no line breaks up
_NO_DEPTHS = np.zeros((0, 0))


class Sketch(NamedTuple):
    image: raster.Pixels  # (height, width, 4): red, green, blue and a zero
    depths: raster.Depths  # 1 / depth, and 0 where nothing stands


def sketch(scene: Scene, lens: Lens, checkers: ArrayLike | None = None) -> Sketch:
    """Draw the scene with a depth buffer.

    `checkers` is for very few pixels, where fine lines are lost. It gives the colours of the
    backdrop and of two kinds of square, which replace the grid; and faces get no outlines.
    """
    image = np.zeros((lens.height, lens.width, 4), np.uint8)
    depths, fine = np.zeros(image.shape[:2]), checkers is None
    colors = np.array([look.BACKDROP, look.FLOOR, look.GRID] if fine else checkers, float)
    middle, fade = lens.target[::2] / lens.grid_step, look.FADE * lens.size / lens.grid_step
    raster.ground(image, _ground_rows(lens), middle, fade, colors, not fine)
    _polygons(image, _NO_DEPTHS, scene.decals, lens, 0.12 * fine)

    thinnest = THINNEST if fine else 2 * THINNEST
    light = np.append(lens.axes @ look.LIGHT * (1, -1, -1), lens.focal)
    for own, shapes, squat in (
        (_NO_DEPTHS, scene.strokes, max(-lens.axes[2, 1], 0.2 if fine else 1.0)),
        (depths, scene.rods, 1.0),
    ):
        seen, kept = lens.clipped(shapes.ends)
        nearness = 1 / seen[..., 2:]
        radii = np.maximum(shapes.radii[kept, None, None] * lens.focal * nearness, thinnest)
        ends = np.concatenate([lens.pixels(seen), radii, nearness], axis=2)
        raster.capsules(image, own, _packed(ends), _packed(shapes.colors[kept]), light, squat)
    _polygons(image, depths, lens.facing(scene.faces), lens, 0.45 * fine)
    return Sketch(image, depths)


def _ground_rows(lens: Lens) -> Floats:
    """As `raster.ground` takes them. The camera never rolls, so a row has one depth."""
    right, up, ahead = lens.axes
    heights = lens.height / 2 - 0.5 - np.arange(lens.height + 1)
    rays = ahead + (heights[:, None] * up + (0.5 - lens.width / 2) * right) / lens.focal
    depths = max(lens.eye[1], 0.0) / np.maximum(-rays[:, 1:2], 1e-5)
    firsts = (lens.eye + rays * depths)[:, ::2] / lens.grid_step
    steps = right[::2] * depths / lens.focal / lens.grid_step
    middles = firsts + steps * lens.width / 2
    reach = 1.1 * (np.abs(steps[:-1]) + np.abs(np.diff(middles, axis=0))) + 1e-6
    beyond = np.maximum(depths - lens.distance, 0) / (look.FADE * lens.size)
    lit = np.maximum(1 - beyond**2, 0) ** 2
    return _packed(np.hstack([firsts[:-1], steps[:-1], reach, lit[:-1]]))


def _polygons(
    image: raster.Pixels, depths: raster.Depths, quads: Quads, lens: Lens, rim: float
) -> None:
    """Each edge is a plane through the eye, so faces that reach behind it need no clipping."""
    seen = lens.view(quads.corners)
    normals = Quads(seen).normals
    offsets = (normals * seen[:, 0]).sum(axis=1)
    shown = (offsets != 0) & (seen[..., 2].max(axis=1) > lens.near)
    seen, normals, offsets = seen[shown], normals[shown], offsets[shown, None]
    edges = np.cross(seen, seen[:, [1, 2, 3, 0]]) * np.sign(offsets)[:, None]
    # From a pixel's (x, y, 1) to its ray, of depth 1.
    to_ray = np.array([(1, 0, -lens.width / 2), (0, -1, lens.height / 2), (0, 0, lens.focal)])
    planes = np.concatenate([edges, (normals / offsets)[:, None]], axis=1) @ (to_ray / lens.focal)
    planes[:, :4] /= np.hypot(planes[:, :4, :1], planes[:, :4, 1:2]) + 1e-300
    rows, whole = lens.pixels(seen)[..., 1], seen[..., 2].min(axis=1) > lens.near
    extents = [
        np.where(whole, rows.min(axis=1), 0),
        np.where(whole, rows.max(axis=1), lens.height),
        np.where(edges[:, 2].any(axis=1), 4, 2) * bool(rim),
    ]
    colors = _packed(quads.colors[shown])
    raster.polygons(image, depths, _packed(planes), _packed(np.transpose(extents)), colors, rim)


def _packed(values: Floats) -> Floats:
    """In one layout, since each other would be compiled anew."""
    return np.ascontiguousarray(values, float)
