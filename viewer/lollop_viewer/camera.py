"""Where a scene is seen from."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from lollop.numerics.arrays import Floats, Ints
from lollop_viewer.scene import Quads, Rods

Mode: TypeAlias = Literal["follow", "free", "top", "flat"]
MODES: tuple[Mode, ...] = get_args(Mode)

# How far back the eye stands, in view sizes. From very far, perspective vanishes.
_SETBACK, _FLAT_SETBACK = 3.4, 200.0
_STRAIGHT_DOWN = math.pi / 2
_SMALLEST = 0.25  # m
_SLACK = 0.2  # of the view's size: a camera that lags by more hurries, as after a small, fast body
# The seconds in which the camera makes up most of a difference.
_MOVING, _WIDENING, _NARROWING = 0.45, 0.35, 4.0


class ProjectedRods(NamedTuple):
    """From far to near."""

    spots: Floats  # (n, 2, 2) pixels
    depths: Floats  # (n, 2) m
    radii: Floats  # (n, 2) pixels
    colors: Floats


@dataclass(frozen=True)
class Lens:
    """A camera at one moment, on a picture of some size. Pixels count from the top left."""

    width: int
    height: int
    target: Floats
    axes: Floats  # rows: right, up and ahead
    size: float  # m from the middle of the picture to its top, at the target
    distance: float  # m from the eye to the target
    grid_step: float  # m

    @property
    def eye(self) -> Floats:
        eye: Floats = self.target - self.axes[2] * self.distance
        return eye

    @property
    def focal(self) -> float:
        """In pixels."""
        return self.height / 2 * self.distance / self.size

    @property
    def near(self) -> float:
        return self.distance / 20

    def view(self, points: Floats) -> Floats:
        """Right, up and depth, in m from the eye."""
        seen: Floats = (points - self.eye) @ self.axes.T
        return seen

    def pixels(self, seen: Floats) -> Floats:
        """Of points that `view` gave."""
        scale = self.focal / np.maximum(seen[..., 2:], self.near)
        spots: Floats = (self.width / 2, self.height / 2) + seen[..., :2] * (1, -1) * scale
        return spots

    def point_at(self, pixel: tuple[float, float], depth: float) -> Floats:
        right, up = pixel[0] - self.width / 2, self.height / 2 - pixel[1]
        point: Floats = (
            self.eye + np.array([right, up, self.focal]) @ self.axes * depth / self.focal
        )
        return point

    def clipped(self, ends: Floats) -> tuple[Floats, Ints]:
        """Lines in view, cut off before the eye; and which of them are left."""
        seen = self.view(ends)
        kept = np.flatnonzero(seen[..., 2].max(axis=1, initial=0) > self.near)
        seen = seen[kept]
        short, other = self.near - seen[..., 2:], seen[:, ::-1] - seen
        share = np.divide(short, other[..., 2:], out=np.zeros_like(short), where=short > 0)
        return seen + share * other, kept

    def rods(self, rods: Rods) -> ProjectedRods:
        seen, kept = self.clipped(rods.ends)
        # By the far end, less the radius, so that a sphere goes over the links that end in it.
        radii = rods.radii[kept]
        order = np.argsort(radii - seen[..., 2].max(axis=1), kind="stable")
        seen, depths = seen[order], seen[order, :, 2]
        sizes = np.maximum(radii[order, None] * self.focal / depths, self.height / 1100)
        return ProjectedRods(self.pixels(seen), depths, sizes, rods.colors[kept][order])

    def facing(self, faces: Quads) -> Quads:
        front = (faces.normals * (self.eye - faces.corners[:, 0])).sum(axis=1) > 0
        return Quads(faces.corners[front], faces.colors[front])


@dataclass
class Camera:
    mode: Mode = "follow"
    yaw: float = 0.5
    pitch: float = 0.36
    zoom: float = 1.0
    flat_from: Literal["top", "side"] = "side"
    margin: float = 1.38  # the view's size over that of what it must show
    grid_scale: float = 1.0  # above 1, the ground has larger squares
    target: Floats = field(default_factory=lambda: np.zeros(3))
    _size: float = 1.0
    _grid_step: float = 1.0

    def axes(self) -> Floats:
        yaw, pitch = self.yaw, self.pitch
        if self.mode in ("top", "flat"):
            # A little above level, or the ground would be a line.
            side = self.mode == "flat" and self.flat_from == "side"
            yaw, pitch = 0.0, 0.1 if side else _STRAIGHT_DOWN
        sin_y, cos_y, sin_p, cos_p = math.sin(yaw), math.cos(yaw), math.sin(pitch), math.cos(pitch)
        right, up = (cos_y, 0.0, -sin_y), (-sin_y * sin_p, cos_p, -cos_y * sin_p)
        return np.array([right, up, (-sin_y * cos_p, -sin_p, -cos_y * cos_p)])

    @property
    def _setback(self) -> float:
        return _FLAT_SETBACK if self.mode == "flat" else _SETBACK

    def keep_in_view(self, points: Floats, aspect: float, seconds: float) -> None:
        """Ease towards a view of them all. With infinite `seconds`, jump there."""

        def share(lag: float) -> float:
            return 1 - math.exp(-seconds / lag)

        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        behind = math.dist(middle, self.target) / (_SLACK * self._size)
        self.target = self.target + (middle - self.target) * share(_MOVING / (1 + behind**2))
        right, up, ahead = ((points - self.target) @ self.axes().T).T
        reach = self.margin * np.maximum(np.abs(right) / aspect, np.abs(up)) - ahead / self._setback
        wanted = max(float(reach.max()), _SMALLEST)
        if seconds == math.inf:
            self._grid_step = math.inf  # choose afresh
        self._size += (wanted - self._size) * share(
            _WIDENING if wanted > self._size else _NARROWING
        )

    def lens(self, width: int, height: int) -> Lens:
        size = self._size / self.zoom
        span = size * self.grid_scale
        if not 1.6 < span / self._grid_step < 7:  # wide enough that a pulsing body changes nothing
            decade = 10.0 ** math.floor(math.log10(span / 2.2))
            self._grid_step = max(m * decade for m in (1, 2, 5) if m * decade <= span / 2.19)
        distance = size * self._setback
        return Lens(width, height, self.target, self.axes(), size, distance, self._grid_step)

    def orbit(self, yaw: float, pitch: float) -> None:
        if self.mode in ("top", "flat"):  # start from what is on show
            self.yaw, self.pitch = 0.0, math.asin(-self.axes()[2, 1])
            self.mode = "follow"
        self.yaw += yaw
        self.pitch = min(max(self.pitch + pitch, 0.02), _STRAIGHT_DOWN)

    def pan(self, right: float, up: float) -> None:
        """By shares of the view's size, over the ground. It frees the camera."""
        self.orbit(0, 0)
        self.mode = "free"
        across = self.axes()[0]
        onward = np.cross((0, 1, 0), across)
        self.target = self.target + (right * across + up * onward) * self._size / self.zoom

    def magnify(self, factor: float) -> None:
        self.zoom = min(max(self.zoom * factor, 0.02), 30.0)
