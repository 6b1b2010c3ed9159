"""A frame's shapes in perspective, over a ground grid."""

import itertools
import math
from dataclasses import dataclass, field

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.worlds.frame import Boxes, Frame, Links, Shapes, Spheres
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.palette import FAINT, GREEN, VIOLET, from_rgb
from lollop_tui.drawing.solids import draw_boxes

GRID_REACH = 7  # lines on each side of the camera's target
LURE = 2.5  # m within which a lure is kept in view
_GROUND, _TRAIL = -2e9, -1e9  # ranks below any depth

_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
_BOX_EDGES = np.array(
    [(a, b) for a, b in itertools.combinations(_CORNERS, 2) if (a != b).sum() == 1]
)
_GRID_SIDES = np.array(
    [
        [(x, 0, z), (x + dx, 0, z + 1 - dx)]
        for x, z in itertools.product(range(-GRID_REACH, GRID_REACH), repeat=2)
        for dx in (0, 1)
    ]
)
_DISC = np.array([(x, y) for x in range(-8, 9) for y in range(-8, 9)])


@dataclass
class Camera:
    """It orbits a target that follows the creature, and keeps the whole of it in view."""

    yaw: float = 0.6
    pitch: float = 0.35
    zoom: float = 1.0
    target: Floats = field(default_factory=lambda: np.zeros(3))
    _reach: Floats = field(default_factory=lambda: np.ones(3))  # m: in all, across, and up

    def follow(self, frame: Frame, snap: bool) -> None:
        outlines = [_outline(shapes)[0].reshape(-1, 3) for shapes in frame.layers.values()]
        points = np.concatenate([frame.center[None], *outlines])
        if frame.lure is not None:  # enough of the way to it to see what the creature is after
            way = frame.handles[frame.lure] - frame.center
            points = np.vstack([points, frame.center + way * LURE / max(math.hypot(*way), LURE)])
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        radius = max(float(np.linalg.norm(points - middle, axis=1).max()), 0.5)
        # Easing keeps the picture steady while a body pulses.
        lag = self.target - middle
        self.target = middle + (0.0 if snap or np.linalg.norm(lag) > radius else 0.6 * lag)
        needed = np.array([radius, *np.abs(self.view(points)[:, :2]).max(axis=0)])
        needed = np.maximum(needed, (0, 0.6 * radius, 0.3 * radius))
        self._reach += (needed - self._reach) * (
            1 if snap else np.where(needed > self._reach, 0.4, 0.02)
        )

    def focal_length(self, canvas: Canvas) -> float:
        """In dots."""
        _, across, up = self._reach
        return float(
            0.4 * min(canvas.width / across, (canvas.height - 6) / up) * self.distance * self.zoom
        )

    @property
    def radius(self) -> float:
        return float(self._reach[0])

    def view(self, points: Floats) -> Floats:
        """Right, up and depth, in m from the eye."""
        sin_y, cos_y = math.sin(self.yaw), math.cos(self.yaw)
        sin_p, cos_p = math.sin(self.pitch), math.cos(self.pitch)
        right, up = (cos_y, 0.0, -sin_y), (-sin_y * sin_p, cos_p, -cos_y * sin_p)
        ahead = (-sin_y * cos_p, -sin_p, -cos_y * cos_p)
        seen: Floats = (points - self.target) @ np.array([right, up, ahead]).T
        seen[..., 2] += self.distance
        return seen

    @property
    def eye(self) -> Floats:
        level, rise = math.cos(self.pitch), math.sin(self.pitch)
        back = np.array([math.sin(self.yaw) * level, rise, math.cos(self.yaw) * level])
        eye: Floats = self.target + back * self.distance
        return eye

    @property
    def distance(self) -> float:
        return 4.0 * self.radius

    @property
    def grid_step(self) -> float:
        """In m: 1, unless the scene is much larger or smaller."""
        return float(2.0 ** round(math.log2(self.radius / self.zoom / 1.6)))


def draw_scene(
    canvas: Canvas, frame: Frame, camera: Camera, trail: Floats, grid_gap: int = 2
) -> None:
    """`grid_gap` is the distance between the ground's dots."""
    focal = camera.focal_length(canvas)

    def project(points: Floats) -> tuple[Floats, Floats]:
        seen = camera.view(points)
        depth = seen[..., 2]
        # Whatever is behind the eye is thrown far off the canvas.
        scale = np.where(depth > 0.1 * camera.radius, focal / np.maximum(depth, 1e-9), 1e6)
        x = canvas.width / 2 + seen[..., 0] * scale
        return np.stack([x, canvas.height / 2 - seen[..., 1] * scale], axis=-1), depth

    def shaded(colors: Floats, depth: Floats) -> Floats:
        nearness = np.clip((camera.distance - depth) / camera.radius, -1, 1)
        return colors * (0.74 + 0.2 * nearness)[:, None]

    sides = project(_grid(camera))[0]
    canvas.lines(sides[:, 0], sides[:, 1], FAINT, _GROUND, every=grid_gap)
    canvas.dots(project(trail * (1, 0, 1))[0], VIOLET, _TRAIL)
    for shapes in (*frame.scenery.values(), *frame.layers.values()):
        if isinstance(shapes, Boxes):
            draw_boxes(canvas, shapes, camera.eye, project)
            continue
        points, colors = _outline(shapes)
        spots, depth = project(points)
        if isinstance(shapes, Spheres):
            sizes = np.clip(shapes.radii * focal / np.maximum(depth, 1e-9), 0.8, 8)
            sphere, dot = np.nonzero(np.hypot(*_DISC.T) <= sizes[:, None])
            color = from_rgb(shaded(colors, depth))[sphere]
            canvas.dots((spots[sphere] + _DISC[dot]), color, (camera.radius / 2 - depth)[sphere])
        else:
            depth = depth.mean(axis=1)
            canvas.lines(spots[:, 0], spots[:, 1], from_rgb(shaded(colors, depth)), -depth)
    canvas.dots(project(frame.contacts)[0], GREEN, math.inf)


def _outline(shapes: Shapes) -> tuple[Floats, Floats]:
    """Spheres' centres (n, 3), or the ends of lines (n, 2, 3); and their colours."""
    if isinstance(shapes, Spheres):
        return shapes.centers, shapes.colors
    if isinstance(shapes, Links):
        return shapes.ends, shapes.colors
    if isinstance(shapes, Boxes):
        edges = np.einsum(
            "nij,nekj->neki", shapes.rotations, _BOX_EDGES * shapes.half_sizes[:, None, None]
        )
    else:
        floor = _BOX_EDGES[(_BOX_EDGES[:, :, 1] < 0).all(axis=1)] * (0.5, 0, 0.5)
        edges = floor * shapes.sizes[:, None, None, None]
    ends = edges + shapes.centers[:, None, None]
    return ends.reshape(-1, 2, 3), shapes.colors.repeat(ends.shape[1], axis=0)


def _grid(camera: Camera) -> Floats:
    """(n, 2, 3): the sides of squares that are fixed to the ground, so that travel shows."""
    step = camera.grid_step
    under = camera.target * (1, 0, 1) / step
    sides = _GRID_SIDES + np.round(under)
    near = np.linalg.norm(sides - under, axis=2).max(axis=1) < 2.3 * camera.radius / step
    shown: Floats = sides[near] * step
    return shown
