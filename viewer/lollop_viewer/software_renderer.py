"""The software renderer, which draws a scene without OpenGL for films and the terminal."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lollop.numerics.arrays import Floats
from lollop_viewer import raster, style
from lollop_viewer.camera import CameraView
from lollop_viewer.scene import Quads, Scene

MIN_RADIUS = 0.6  # pixels, so that no line breaks up
_NO_DEPTHS = np.zeros((0, 0))


class Framebuffer(NamedTuple):
    image: raster.Pixels  # (height, width, 4): red, green, blue and a zero
    depths: raster.Depths  # 1 / depth, and 0 where nothing is drawn


def rasterize(scene: Scene, view: CameraView, checkers: ArrayLike | None = None) -> Framebuffer:
    """Draws the scene with a depth buffer.

    `checkers` is for very few pixels, where fine lines are lost. It gives the colours of the
    backdrop and of two kinds of square, which replace the grid; and faces get no outlines.
    """
    image = np.zeros((view.height, view.width, 4), np.uint8)
    depths, detailed = np.zeros(image.shape[:2]), checkers is None
    colors = np.array([style.BACKDROP, style.FLOOR, style.GRID] if detailed else checkers, float)
    middle, fade = view.target[::2] / view.grid_step, style.FADE * view.size / view.grid_step
    raster.ground(image, _ground_rows(view), middle, fade, colors, not detailed)
    _polygons(image, _NO_DEPTHS, scene.decals, view, 0.12 if detailed else 0.0)

    min_radius = MIN_RADIUS if detailed else 2 * MIN_RADIUS
    light = np.append(view.axes @ style.LIGHT * (1, -1, -1), view.focal)
    for depth_buffer, shapes, y_scale in (
        (_NO_DEPTHS, scene.strokes, max(-view.axes[2, 1], 0.2 if detailed else 1.0)),
        (depths, scene.rods, 1.0),
    ):
        local, kept = view.clipped(shapes.ends)
        inverse_depths = 1 / local[..., 2:]
        radii = np.maximum(shapes.radii[kept, None, None] * view.focal * inverse_depths, min_radius)
        ends = np.concatenate([view.to_pixels(local), radii, inverse_depths], axis=2)
        shape_colors = _contiguous(shapes.colors[kept])
        raster.capsules(image, depth_buffer, _contiguous(ends), shape_colors, light, y_scale)
    _polygons(image, depths, view.front_faces(scene.faces), view, 0.45 if detailed else 0.0)
    if len(scene.terrain.corners):
        _polygons(image, depths, view.front_faces(scene.terrain), view, 0.0)
    return Framebuffer(image, depths)


def _ground_rows(view: CameraView) -> Floats:
    """Returns the `rows` of `raster.ground`. The camera never rolls, so a row has one depth."""
    right, up, ahead = view.axes
    heights = view.height / 2 - 0.5 - np.arange(view.height + 1)
    rays = ahead + (heights[:, None] * up + (0.5 - view.width / 2) * right) / view.focal
    depths = max(view.eye[1], 0.0) / np.maximum(-rays[:, 1:2], 1e-5)
    starts = (view.eye + rays * depths)[:, ::2] / view.grid_step
    steps = right[::2] * depths / view.focal / view.grid_step
    middles = starts + steps * view.width / 2
    reach = 1.1 * (np.abs(steps[:-1]) + np.abs(np.diff(middles, axis=0))) + 1e-6
    beyond = np.maximum(depths - view.distance, 0) / (style.FADE * view.size)
    lit = np.maximum(1 - beyond**2, 0) ** 2
    return _contiguous(np.hstack([starts[:-1], steps[:-1], reach, lit[:-1]]))


def _polygons(
    image: raster.Pixels, depths: raster.Depths, quads: Quads, view: CameraView, rim: float
) -> None:
    """Draws quads. Each edge is a plane through the eye, so faces behind it need no clipping."""
    local = view.to_camera(quads.corners)
    normals = Quads(local).normals
    offsets = (normals * local[:, 0]).sum(axis=1)
    shown = (offsets != 0) & (local[..., 2].max(axis=1) > view.near)
    local, normals, offsets = local[shown], normals[shown], offsets[shown, None]
    edges = np.cross(local, local[:, [1, 2, 3, 0]]) * np.sign(offsets)[:, None]
    # From a pixel's (x, y, 1) to its ray, of depth 1.
    to_ray = np.array([(1, 0, -view.width / 2), (0, -1, view.height / 2), (0, 0, view.focal)])
    planes = np.concatenate([edges, (normals / offsets)[:, None]], axis=1) @ (to_ray / view.focal)
    planes[:, :4] /= np.hypot(planes[:, :4, :1], planes[:, :4, 1:2]) + 1e-300
    rows, in_front = view.to_pixels(local)[..., 1], local[..., 2].min(axis=1) > view.near
    extents = [
        np.where(in_front, rows.min(axis=1), 0),
        np.where(in_front, rows.max(axis=1), view.height),
        np.where(edges[:, 2].any(axis=1), 4, 2) if rim else np.zeros(len(edges)),
    ]
    colors = _contiguous(quads.colors[shown])
    planes, bounds = _contiguous(planes), _contiguous(np.transpose(extents))
    raster.polygons(image, depths, planes, bounds, colors, rim)


def _contiguous(values: Floats) -> Floats:
    """Returns C-ordered floats, since numba would compile again for any other layout."""
    return np.ascontiguousarray(values, float)
