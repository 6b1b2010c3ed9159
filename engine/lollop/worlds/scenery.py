"""A task's course as the shapes of a frame."""

from typing import Any

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.tasks.course import Course, highest_ground
from lollop.worlds.frame import Boxes, Links, Shapes, Spheres, Terrain

WATCHED = ("balls", "boxes", "target")  # the shapes that a camera keeps in view
WALL_COLOR, BALL_COLOR, BOX_COLOR = (0.55, 0.58, 0.64), (0.96, 0.55, 0.22), (0.80, 0.62, 0.36)
TARGET_COLOR, NEXT_TARGET_COLOR = (1.0, 0.88, 0.35), (0.50, 0.46, 0.28)
_ANGLES = np.linspace(0, 2 * np.pi, 25)


def scenery(
    course: Course,
    score: Any,
    object_centers: Floats | None = None,
    object_rotations: Floats | None = None,
) -> dict[str, Shapes]:
    """Returns a course's shapes. `score` is the creature's record of `scoring.SCORE`.

    The objects' (n, 3) centres and (n, 3, 3) rotations are by default those of the start.
    """
    shapes: dict[str, Shapes] = {"ground": Terrain(course.ground, course.body_length)}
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
