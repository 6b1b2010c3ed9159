"""A course as a part of a MuJoCo model.

In MuJoCo x is ahead, y left and z up, so the course's (x, y, z) becomes (x, -z, y).
"""

import itertools

from lollop.tasks.course import Course

EXTENT = 200.0  # body lengths of ground to each side, and beyond each end
ROLLING_FRICTION = 0.02  # as a share of a ball's radius; without it a ball never stops
_FIXED = 'contype="0" conaffinity="1"'


def course_mjcf(course: Course, creature_density: float) -> str:
    """Returns an `<asset>` and a `<worldbody>`, to put after the creature's own `<worldbody>`.

    They replace the model's floor. The loose bodies are named object0 and so on, and their
    densities are shares of `creature_density`, in kg/m³.
    """
    meshes, geoms = _fixed_parts(course)
    bodies = _loose_bodies(course, creature_density)
    lines = ["  <asset>", *meshes, "  </asset>", "  <worldbody>", *geoms, *bodies, "  </worldbody>"]
    return "\n".join(line if line.startswith(" ") else f"    {line}" for line in lines)


def _fixed_parts(course: Course) -> tuple[list[str], list[str]]:
    """The ground is a plane at its lowest level, and a convex pillar under each higher segment."""
    extent, corners = EXTENT * course.body_length, course.ground.tolist()
    lowest = min(y for _, y in corners)
    bottom, meshes = lowest - course.body_length, list[str]()
    geoms = [f'<geom name="ground" type="plane" size="0 0 1" pos="0 0 {lowest!r}" {_FIXED}/>']
    if len(corners) > 2:
        corners[0][0], corners[-1][0] = corners[1][0] - extent, corners[-2][0] + extent
    for (x0, y0), (x1, y1) in itertools.pairwise(corners):
        if x1 > x0 and y1 != y0:
            outline = (x0, bottom), (x1, bottom), (x1, y1), (x0, y0)
            vertices = [_numbers(x, side, y) for side in (-extent, extent) for x, y in outline]
            name = f"slope{len(meshes)}"
            meshes.append(f'<mesh name="{name}" vertex="{" ".join(vertices)}"/>')
            geoms.append(f'<geom type="mesh" mesh="{name}" {_FIXED}/>')
        elif x1 > x0 and y0 > lowest:
            geoms.append(_box((x0 + x1) / 2, 0.0, (x1 - x0) / 2, extent, bottom, y0))
    for x, z, half_length, half_width, top in course.obstacles.tolist():
        geoms.append(_box(x, z, half_length, half_width, bottom, top))
    return meshes, geoms


def _loose_bodies(course: Course, creature_density: float) -> list[str]:
    bodies = []
    for index, (x, y, z, radius, density, is_box) in enumerate(course.objects.tolist()):
        shape = f'type="box" size="{_numbers(radius, radius, radius)}"'
        if not is_box:
            friction = _numbers(1.0, ROLLING_FRICTION * radius, ROLLING_FRICTION * radius)
            shape = f'type="sphere" size="{radius!r}" condim="6" friction="{friction}"'
        bodies.append(
            f'<body name="object{index}" pos="{_numbers(x, -z, y)}"><freejoint/><geom {shape} '
            f'density="{density * creature_density!r}" contype="1" conaffinity="1"/></body>'
        )
    return bodies


def _box(x: float, z: float, half_x: float, half_z: float, bottom: float, top: float) -> str:
    size, place = _numbers(half_x, half_z, (top - bottom) / 2), _numbers(x, -z, (top + bottom) / 2)
    return f'<geom type="box" size="{size}" pos="{place}" {_FIXED}/>'


def _numbers(*values: float) -> str:
    return " ".join(map(repr, values))
