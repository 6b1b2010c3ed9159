"""A task's course as the shapes of a frame."""

from typing import Any

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.tasks.course import Course, highest_ground
from lollop.worlds.frame import Boxes, Links, Mesh, Shapes, Spheres

AHEAD, ASIDE = 10, 3  # body lengths of ground that are drawn each way from the creature
GROUND_COLORS = np.array([(0.30, 0.44, 0.33), (0.25, 0.38, 0.29)])  # of alternate squares
PALER = (0.13, 0.10, 0.05)
RISER_COLOR, PIT_COLOR = (0.52, 0.44, 0.33), (0.12, 0.13, 0.14)
WALL_COLOR, BALL_COLOR, BOX_COLOR = (0.55, 0.58, 0.64), (0.96, 0.55, 0.22), (0.80, 0.62, 0.36)
TARGET_COLOR, NEXT_TARGET_COLOR = (1.0, 0.88, 0.35), (0.50, 0.46, 0.28)
_ANGLES = np.linspace(0, 2 * np.pi, 25)


def scenery(
    course: Course,
    center: Floats,
    score: Any,
    object_centers: Floats | None = None,
    object_rotations: Floats | None = None,
) -> dict[str, Shapes]:
    """Returns the shapes around a creature at `center`. `score` is its record of `scoring.SCORE`.

    The objects' (n, 3) centres and (n, 3, 3) rotations are by default those of the start.
    """
    shapes: dict[str, Shapes] = {}
    if len(course.ground) > 2:  # level ground is the viewer's own floor
        shapes["ground"] = ground_mesh(course, center)
    if len(course.obstacles):
        shapes["obstacles"] = _obstacles(course)
    if len(objects := course.objects):
        if object_centers is None:
            object_centers = np.column_stack([objects["x"], objects["y"], objects["z"]])
        if object_rotations is None:
            object_rotations = _upright(len(objects))
        boxes, radii = objects["is_box"] > 0, objects["radius"]
        colors = np.where(boxes[:, None], BOX_COLOR, BALL_COLOR)
        halves = radii[boxes, None].repeat(3, axis=1)
        shapes["balls"] = Spheres(object_centers[~boxes], radii[~boxes], colors[~boxes])
        shapes["boxes"] = Boxes(
            object_centers[boxes], halves, object_rotations[boxes], colors[boxes]
        )
    if len(course.targets):
        current = min(int(score["reached"]), len(course.targets) - 1)
        x, z, radius = score["target_x"], score["target_z"], course.targets[current]["radius"]
        shapes["target"] = _ring(course, x, z, radius, TARGET_COLOR)
        for x, z, radius, *_ in course.targets[current + 1 : current + 2].tolist():
            shapes["next target"] = _ring(course, x, z, radius, NEXT_TARGET_COLOR)
    return shapes


def ground_mesh(course: Course, center: Floats) -> Mesh:
    """Returns the ground around `center`, in squares that are fixed to it and so show motion."""
    unit, ground = course.body_length, course.ground
    column, _, row = np.round(np.clip(np.nan_to_num(center / unit), -1e6, 1e6))
    lines = (column + np.arange(-AHEAD, AHEAD + 1)) * unit
    corners = ground[(ground[:, 0] >= lines[0]) & (ground[:, 0] <= lines[-1])]
    lines = lines[~np.isin(lines, corners[:, 0])]
    profile = np.vstack([corners, np.column_stack([lines, np.interp(lines, *ground.T)])])
    xs, ys = profile[np.argsort(profile[:, 0], kind="stable")].T
    rows = row + np.arange(-ASIDE, ASIDE + 1)
    grid = np.stack(np.broadcast_arrays(xs[:, None], ys[:, None], rows * unit), axis=-1)

    squares = np.floor((xs[:-1] + xs[1:]) / 2 / unit)[:, None] + rows[:-1]
    colors = GROUND_COLORS[(squares % 2).astype(int)]
    # Every other stair is paler, since a camera that looks downstairs sees no risers.
    risers = ground[1:, 0][np.diff(ground[:, 0]) == 0]
    colors[np.searchsorted(risers, xs[:-1], "right") % 2 == 1] += PALER
    rises, is_riser = np.diff(ys), np.diff(xs) == 0
    colors[is_riser] = RISER_COLOR
    colors[np.roll(is_riser & (rises < 0), 1) & np.roll(is_riser & (rises > 0), -1)] = PIT_COLOR

    # Each side hangs down as a cliff, which shows the profile from the side.
    feet = grid[:, [0, -1]].copy()
    feet[..., 1] = min(ys.min(), 0.0) - 0.1 * unit
    grid = np.concatenate([feet[:, :1], grid, feet[:, 1:]], axis=1)
    cliffs = np.broadcast_to(np.multiply(RISER_COLOR, 0.6), (len(colors), 1, 3))
    colors = np.concatenate([cliffs, colors, cliffs], axis=1)

    width = grid.shape[1]
    first = (np.arange(len(xs) - 1)[:, None] * width + np.arange(width - 1)).reshape(-1, 1)
    triangles = (first + np.array([0, 1, width + 1, 0, width + 1, width])).reshape(-1, 3)
    vertices, colors = grid.reshape(-1, 3), colors.reshape(-1, 3).repeat(2, axis=0)
    a, b, c = vertices[triangles].transpose(1, 0, 2)
    has_area = np.cross(b - a, c - a).any(axis=1)
    return Mesh(vertices, triangles[has_area], colors[has_area])


def _obstacles(course: Course) -> Boxes:
    walls, upside_down = course.obstacles, course.ground * (1, -1)
    feet = np.array([-highest_ground(upside_down, w["x"], w["half_length"]) for w in walls])
    centers = np.column_stack([walls["x"], (walls["top"] + feet) / 2, walls["z"]])
    halves = np.column_stack([walls["half_length"], (walls["top"] - feet) / 2, walls["half_width"]])
    return Boxes(centers, halves, _upright(len(walls)), np.tile(WALL_COLOR, (len(walls), 1)))


def _ring(course: Course, x: float, z: float, radius: float, color: tuple[float, ...]) -> Links:
    """Returns a target as a ring on the ground, with a post at its middle."""
    unit = course.body_length
    xs = np.append(x + radius * np.cos(_ANGLES), [x, x])
    zs = np.append(z + radius * np.sin(_ANGLES), [z, z])
    points = np.column_stack([xs, np.interp(xs, *course.ground.T) + 0.02 * unit, zs])
    points[-1, 1] += unit
    ends = np.delete(np.stack([points[:-1], points[1:]], axis=1), -2, axis=0)
    return Links(ends, np.full(len(ends), 0.025 * unit), np.tile(color, (len(ends), 1)))


def _upright(count: int) -> Floats:
    return np.tile(np.eye(3), (count, 1, 1))
