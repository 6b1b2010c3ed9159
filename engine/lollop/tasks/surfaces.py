"""The ground and the obstacles for kernels: from a place to the gap and the normal.

The gap is the distance to the nearest point of a surface, and is negative inside. The normal has
length 1 and points out. Coordinates may be numbers or `Lanes`, and results are of the same kind.

A body gathers the few segments and obstacles near it once a control interval, so the cost of a
time step does not depend on the size of the course.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numba.extending import overload

from lollop.numerics import lanes
from lollop.numerics.arrays import Floats, Ints, Records
from lollop.numerics.jit import inlined
from lollop.numerics.vectors import Vector
from lollop.tasks.course import Course

Value: TypeAlias = Any  # a number, or Lanes

SEGMENTS, OBSTACLES = 0, 1  # indices into `Nearby.counts`
TINY = 1e-18  # m²; a place this near to an edge takes the normal of a face


class Nearby(NamedTuple):
    """The part of a course that is near one body, measured from that body's origin."""

    segments: Records  # (n, 5) the start's x and y, the unit direction's x and y, and the length
    obstacles: Records  # (m, 5) as the fields of `course.OBSTACLE`
    counts: Ints  # (2,) how many rows of each are in use
    top: Records  # (1,) the greatest height among them


def new_nearby(course: Course, dtype: type = np.float64) -> Nearby:
    """Returns empty arrays for `gather`. Lanes are fastest with np.float32."""
    segments: Records = np.zeros((len(course.ground), 5), dtype)
    obstacles: Records = np.zeros((len(course.obstacles), 5), dtype)
    return Nearby(segments, obstacles, np.zeros(2, np.int64), np.zeros(1, dtype))


@inlined
def gather(nearby: Nearby, course: Course, origin: Vector, center: Vector, reach: float) -> None:
    """Fills `nearby` with all that lies within `reach` of `center`, along x and z.

    `reach` must cover the body and its travel until the next call. `origin` is the place on the
    course from which the kernel measures its points, so that float32 stays precise far away.
    """
    ground, count, top = course.ground, 0, -np.inf
    left, right = center[0] - reach, center[0] + reach
    corner = _corner_before(ground, left)
    while count == 0 or (corner < len(ground) - 1 and ground[corner, 0] <= right):
        x0, y0 = ground[corner, 0], ground[corner, 1]
        x1, y1 = ground[corner + 1, 0], ground[corner + 1, 1]
        length = math.sqrt((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0))
        way_x, way_y = (x1 - x0) / length, (y1 - y0) / length
        # A long segment is cut short, which keeps its numbers small and `top` low.
        start = (left - x0) / way_x if x0 < left else 0.0
        end = (right - x0) / way_x if x1 > right else length
        nearby.segments[count, 0] = x0 + start * way_x - origin[0]
        nearby.segments[count, 1] = y0 + start * way_y - origin[1]
        nearby.segments[count, 2], nearby.segments[count, 3] = way_x, way_y
        nearby.segments[count, 4] = end - start
        top = max(top, y0 + start * way_y, y0 + end * way_y)
        corner, count = corner + 1, count + 1
    nearby.counts[SEGMENTS], count = count, 0
    for index in range(len(course.obstacles)):
        wall = course.obstacles[index]
        apart_x, apart_z = abs(wall.x - center[0]), abs(wall.z - center[2])
        if apart_x <= reach + wall.half_length and apart_z <= reach + wall.half_width:
            nearby.obstacles[count, 0] = wall.x - origin[0]
            nearby.obstacles[count, 1] = wall.z - origin[2]
            nearby.obstacles[count, 2] = wall.half_length
            nearby.obstacles[count, 3] = wall.half_width
            nearby.obstacles[count, 4] = wall.top - origin[1]
            top, count = max(top, wall.top), count + 1
    nearby.counts[OBSTACLES], nearby.top[0] = count, top - origin[1]


@inlined
def may_touch(nearby: Nearby, x: Value, y: Value) -> bool:
    """A quick test, which returns False only if no place is inside the ground or an obstacle."""
    if not _any(y < nearby.top[0]):
        return False
    side = _from_segment(nearby.segments, 0, x, y)[0]
    for index in range(1, nearby.counts[SEGMENTS]):
        above = _from_segment(nearby.segments, index, x, y)[0]
        side = _select(x < nearby.segments[index, 0], side, above)
    return _any(side < 0.0) or nearby.counts[OBSTACLES] > 0


@inlined
def ground_at(nearby: Nearby, x: Value, y: Value) -> tuple[Value, Value, Value]:
    """Returns the gap to the ground, and the normal's x and y. The normal's z is 0."""
    segments, zero = nearby.segments, x - x
    above, beyond = _from_segment(segments, 0, x, y)
    way_x, way_y = zero + segments[0, 2], zero + segments[0, 3]
    square, side = above * above + beyond * beyond, above
    for index in range(1, nearby.counts[SEGMENTS]):
        next_above, next_beyond = _from_segment(segments, index, x, y)
        # The segment that spans x says whether the place is inside. That is never a riser, as the
        # segment after a riser starts at the same x.
        side = _select(x < segments[index, 0], side, next_above)
        next_square = next_above * next_above + next_beyond * next_beyond
        nearer = next_square < square
        square = _select(nearer, next_square, square)
        above, beyond = _select(nearer, next_above, above), _select(nearer, next_beyond, beyond)
        way_x = _select(nearer, segments[index, 2], way_x)
        way_y = _select(nearer, segments[index, 3], way_y)
    past_end = beyond * beyond > TINY
    if not _any(past_end):
        return above, zero - way_y, way_x
    distance = _sqrt(square)
    gap = _select(past_end, _select(side < 0.0, zero - distance, distance), above)
    out, along = _select(past_end, above / gap, 1.0), _select(past_end, beyond / gap, 0.0)
    return gap, along * way_x - out * way_y, along * way_y + out * way_x


@inlined
def _from_segment(segments: Records, index: int, x: Value, y: Value) -> tuple[Value, Value]:
    """Returns how far a place is above a segment's line, and how far past its nearer end."""
    from_x, from_y = x - segments[index, 0], y - segments[index, 1]
    way_x, way_y, length = segments[index, 2], segments[index, 3], segments[index, 4]
    along = from_x * way_x + from_y * way_y
    beyond = _select(along > length, along - length, _select(along < 0.0, along, 0.0))
    return from_y * way_x - from_x * way_y, beyond


@inlined
def obstacle_at(
    nearby: Nearby, index: int, x: Value, y: Value, z: Value
) -> tuple[Value, Value, Value, Value]:
    """Returns the gap to one of the nearby obstacles, and the normal's x, y and z."""
    walls = nearby.obstacles
    x, z = x - walls[index, 0], z - walls[index, 1]
    out_x, out_z = _abs(x) - walls[index, 2], _abs(z) - walls[index, 3]
    gap, normal_x, normal_y, normal_z = _from_faces(out_x, y - walls[index, 4], out_z)
    return gap, _signed(normal_x, x), normal_y, _signed(normal_z, z)


@inlined
def box_at(half_side: float, x: Value, y: Value, z: Value) -> tuple[Value, Value, Value, Value]:
    """Returns the gap to a cube that is centred on the origin, and the normal's x, y and z."""
    out_x, out_y, out_z = _abs(x) - half_side, _abs(y) - half_side, _abs(z) - half_side
    gap, normal_x, normal_y, normal_z = _from_faces(out_x, out_y, out_z)
    return gap, _signed(normal_x, x), _signed(normal_y, y), _signed(normal_z, z)


@inlined
def _from_faces(x: Value, y: Value, z: Value) -> tuple[Value, Value, Value, Value]:
    """Returns the gap and the normal of a place that is this far outside three faces of a box."""
    side = _select(x > z, x, z)
    depth, on_top = _select(side > y, side, y), _select(side > y, 0.0, 1.0)
    on_x = _select(x > z, 1.0 - on_top, 0.0)
    x, y, z = _select(x > 0.0, x, 0.0), _select(y > 0.0, y, 0.0), _select(z > 0.0, z, 0.0)
    square = x * x + y * y + z * z
    outside, distance = square > TINY, _sqrt(square)
    inverse = 1.0 / distance
    return (
        _select(outside, distance, depth),
        _select(outside, x * inverse, on_x),
        _select(outside, y * inverse, on_top),
        _select(outside, z * inverse, 1.0 - on_top - on_x),
    )


@inlined
def ground_height(course: Course, x: float) -> float:
    """Returns the ground's height at x, in the course's own coordinates."""
    ground = course.ground
    corner = _corner_before(ground, x)
    share = (x - ground[corner, 0]) / (ground[corner + 1, 0] - ground[corner, 0])
    return float(ground[corner, 1] + share * (ground[corner + 1, 1] - ground[corner, 1]))


@inlined
def height_ahead(course: Course, center: Vector, ahead_x: float, ahead_z: float) -> float:
    """For senses: returns the height of the ground or obstacle at this offset in m from `center`.

    The height is in body lengths above the ground that is under `center`.
    """
    x, z = center[0] + ahead_x, center[2] + ahead_z
    height = ground_height(course, x)
    for index in range(len(course.obstacles)):
        wall = course.obstacles[index]
        if abs(x - wall.x) <= wall.half_length and abs(z - wall.z) <= wall.half_width:
            height = max(height, wall.top)
    return (height - ground_height(course, center[0])) / course.body_length


@inlined
def _corner_before(ground: Floats, x: float) -> int:
    """Returns the index of the segment that spans x. It is in range even if x is NaN."""
    low, high = 0, len(ground) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if ground[middle, 0] <= x else (low, middle)
    return low


@inlined
def _signed(value: Value, sign: Value) -> Value:
    return _select(sign < 0.0, 0.0 - value, value)


# The operations that are spelt differently for numbers and for lanes.


def _select(condition: Value, if_true: Value, if_false: Value) -> Value:
    return if_true if condition else if_false


def _sqrt(value: Value) -> Value:
    return math.sqrt(value)


def _abs(value: Value) -> Value:
    return abs(value)


def _any(value: Value) -> bool:
    return bool(value)


def _compile_select(condition: Any, if_true: Any, if_false: Any) -> Any:
    if isinstance(condition, lanes.LanesType):
        return lambda condition, if_true, if_false: lanes.select(condition, if_true, if_false)
    return _select


def _unary_compiler(for_numbers: Any, for_lanes: Any) -> Any:
    return lambda value: (
        (lambda value: for_lanes(value)) if isinstance(value, lanes.LanesType) else for_numbers
    )


for _function, _compiler in (
    (_select, _compile_select),
    (_sqrt, _unary_compiler(_sqrt, lanes.sqrt)),
    (_abs, _unary_compiler(_abs, lanes.magnitude)),
    (_any, _unary_compiler(_any, lanes.any_lane)),
):
    overload(_function, strict=False, jit_options={"forceinline": True})(_compiler)
