"""The camera, and the projection of 3D points onto a picture."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

import numpy as np

from lollop.numerics.arrays import Floats, Ints
from lollop.playback.display_options import CameraMode
from lollop_viewer.scene import Quads, Rods

CAMERA_MODES: tuple[CameraMode, ...] = get_args(CameraMode)

# The eye's distance from the target, in view sizes. From very far, perspective vanishes.
_DISTANCE, _FLAT_DISTANCE = 3.4, 200.0
_STRAIGHT_DOWN = math.pi / 2
_MIN_SIZE = 0.25  # m
_MAX_LAG = 0.2  # view sizes; a camera that falls further behind its target speeds up
# Time constants, in s, with which the camera moves, turns, zooms out and zooms in.
_MOVE_SECONDS, _TURN_SECONDS, _ZOOM_OUT_SECONDS, _ZOOM_IN_SECONDS = 0.45, 0.5, 0.35, 4.0


class ProjectedRods(NamedTuple):
    """Rods in a picture's coordinates, sorted from far to near."""

    pixels: Floats  # (n, 2, 2) pixels
    depths: Floats  # (n, 2) m
    radii: Floats  # (n, 2) pixels
    colors: Floats


@dataclass(frozen=True)
class CameraView:
    """The projection of a camera at one moment. Pixels count from the picture's top left."""

    width: int
    height: int
    target: Floats
    axes: Floats  # rows: right, up and ahead
    size: float  # the view size: m from the picture's middle to its top, at the target
    distance: float  # m from the eye to the target
    grid_step: float  # m between the lines of the ground's grid

    @property
    def eye(self) -> Floats:
        eye: Floats = self.target - self.axes[2] * self.distance
        return eye

    @property
    def focal(self) -> float:
        """The focal length, in pixels."""
        return self.height / 2 * self.distance / self.size

    @property
    def near(self) -> float:
        return self.distance / 20

    def to_camera(self, points: Floats) -> Floats:
        """Returns points in camera coordinates: right, up and depth, in m from the eye."""
        return (points - self.eye) @ self.axes.T

    def to_pixels(self, local: Floats) -> Floats:
        """Returns the pixels of points that are given in camera coordinates."""
        scale = self.focal / np.maximum(local[..., 2:], self.near)
        return (self.width / 2, self.height / 2) + local[..., :2] * (1, -1) * scale

    def point_at(self, pixel: tuple[float, float], depth: float) -> Floats:
        right, up = pixel[0] - self.width / 2, self.height / 2 - pixel[1]
        ray = np.array([right, up, self.focal]) @ self.axes
        point: Floats = self.eye + ray * depth / self.focal
        return point

    def clipped(self, ends: Floats) -> tuple[Floats, Ints]:
        """Clips lines at the near plane. Returns those left, in camera coordinates, and indices."""
        local = self.to_camera(ends)
        kept = np.flatnonzero(local[..., 2].max(axis=1, initial=0) > self.near)
        local = local[kept]
        gap, span = self.near - local[..., 2:], local[:, ::-1] - local
        fraction = np.divide(gap, span[..., 2:], out=np.zeros_like(gap), where=gap > 0)
        return local + fraction * span, kept

    def project_rods(self, rods: Rods) -> ProjectedRods:
        local, kept = self.clipped(rods.ends)
        # Sort by the far end less the radius, so that a sphere covers the links that end in it.
        radii = rods.radii[kept]
        order = np.argsort(radii - local[..., 2].max(axis=1), kind="stable")
        local, depths = local[order], local[order, :, 2]
        sizes = np.maximum(radii[order, None] * self.focal / depths, self.height / 1100)
        return ProjectedRods(self.to_pixels(local), depths, sizes, rods.colors[kept][order])

    def front_faces(self, faces: Quads) -> Quads:
        front = (faces.normals * (self.eye - faces.corners[:, 0])).sum(axis=1) > 0
        return Quads(faces.corners[front], faces.colors[front])


@dataclass
class Camera:
    """A camera that orbits a target, and can follow points smoothly."""

    mode: CameraMode = "follow"
    yaw: float = 0.5
    pitch: float = 0.36
    zoom: float = 1.0
    flat_from: Literal["top", "side"] = "side"
    margin: float = 1.38  # the view's size over that of what it must show
    grid_scale: float = 1.0  # above 1, the ground has larger squares
    target: Floats = field(default_factory=lambda: np.zeros(3))
    _heading: float = 0.0  # radians from x towards z, from which `yaw` is counted
    _size: float = 1.0
    _grid_step: float = 1.0

    def axes(self) -> Floats:
        yaw, pitch = self.yaw - self._heading, self.pitch
        if self.mode in ("top", "flat"):
            # A little above level, or the ground would be a line.
            side = self.mode == "flat" and self.flat_from == "side"
            yaw, pitch = 0.0, 0.1 if side else _STRAIGHT_DOWN
        sin_y, cos_y, sin_p, cos_p = math.sin(yaw), math.cos(yaw), math.sin(pitch), math.cos(pitch)
        right, up = (cos_y, 0.0, -sin_y), (-sin_y * sin_p, cos_p, -cos_y * sin_p)
        return np.array([right, up, (-sin_y * cos_p, -sin_p, -cos_y * cos_p)])

    @property
    def _relative_distance(self) -> float:
        return _FLAT_DISTANCE if self.mode == "flat" else _DISTANCE

    def turn_with(self, direction: Floats, seconds: float) -> None:
        """Turns for `seconds` towards seeing `direction` as it would otherwise see the x axis."""
        angle = math.remainder(math.atan2(direction[2], direction[0]) - self._heading, math.tau)
        self._heading += angle * (1 - math.exp(-seconds / _TURN_SECONDS))

    def fit(self, points: Floats, aspect: float, seconds: float) -> None:
        """Moves for `seconds` towards a view of all the points. If that is infinite, it jumps."""
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        lag = math.dist(middle, self.target) / (_MAX_LAG * self._size)
        fraction = 1 - math.exp(-seconds / (_MOVE_SECONDS / (1 + lag**2)))
        self.target = self.target + (middle - self.target) * fraction
        right, up, ahead = ((points - self.target) @ self.axes().T).T
        extents = self.margin * np.maximum(np.abs(right) / aspect, np.abs(up))
        wanted = max(float((extents - ahead / self._relative_distance).max()), _MIN_SIZE)
        if seconds == math.inf:
            self._grid_step = math.inf  # so that `view` chooses a new one
        time_constant = _ZOOM_OUT_SECONDS if wanted > self._size else _ZOOM_IN_SECONDS
        self._size += (wanted - self._size) * (1 - math.exp(-seconds / time_constant))

    def view(self, width: int, height: int) -> CameraView:
        size = self._size / self.zoom
        span = size * self.grid_scale
        if not 1.6 < span / self._grid_step < 7:  # wide enough that a pulsing body changes nothing
            decade = 10.0 ** math.floor(math.log10(span / 2.2))
            self._grid_step = max(m * decade for m in (1, 2, 5) if m * decade <= span / 2.19)
        distance = size * self._relative_distance
        return CameraView(width, height, self.target, self.axes(), size, distance, self._grid_step)

    def orbit(self, yaw: float, pitch: float) -> None:
        if self.mode in ("top", "flat"):  # start from the present direction
            self.yaw, self.pitch = self._heading, math.asin(-self.axes()[2, 1])
            self.mode = "follow"
        self.yaw += yaw
        self.pitch = min(max(self.pitch + pitch, 0.02), _STRAIGHT_DOWN)

    def pan(self, right: float, up: float) -> None:
        """Moves the target over the ground, by fractions of the view size, and stops following."""
        self.orbit(0, 0)
        self.mode = "free"
        across = self.axes()[0]
        onward = np.cross((0, 1, 0), across)
        self.target = self.target + (right * across + up * onward) * self._size / self.zoom

    def zoom_by(self, factor: float) -> None:
        self.zoom = min(max(self.zoom * factor, 0.02), 30.0)
