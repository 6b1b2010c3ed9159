"""What instructions do to the body under construction."""

import math

from lollop.numerics.jit import compiled
from lollop.worlds.springs.workbench import (
    DILATION,
    FLUCTUATION,
    LOCATION,
    NO_POINT,
    ZERO,
    Bench,
    Vector,
    get,
    plus,
    put,
    scaled,
    squared_distance,
    times,
)


@compiled
def nearest_point(bench: Bench, position: Vector) -> int:
    """Ties go to the oldest."""
    nearest, least = NO_POINT, math.inf
    for point in range(bench.point_count):
        distance = squared_distance(get(bench.points, point), position)
        if point == 0 or distance < least:
            nearest, least = point, distance
    return nearest


@compiled
def target_point(bench: Bench, parameter: Vector) -> int:
    if bench.relative_targets:
        parameter = plus(get(bench.registers, LOCATION), parameter)
    return nearest_point(bench, parameter)


@compiled
def move_to(bench: Bench, point: int) -> None:
    bench.current = point
    put(bench.registers, LOCATION, ZERO if point == NO_POINT else get(bench.points, point))


@compiled
def split(bench: Bench, offset: Vector, shares: Vector) -> None:
    """Add a point, and copy to it `shares` of the current one's springs: first, middle and last."""
    old = bench.current
    if old == NO_POINT:
        move_to(bench, _add_point(bench, ZERO))
        return
    if bench.unit_splits:
        length = math.sqrt(squared_distance(offset, ZERO))
        if length > 0.0:
            offset = offset[0] / length, offset[1] / length, offset[2] / length
    x, y, z = plus(get(bench.points, old), times(offset, get(bench.registers, DILATION)))
    new = _add_point(bench, (x, max(y, 0.0), z))

    attached = 0
    for spring in range(bench.spring_count):
        attached += _other_end(bench, spring, old) != NO_POINT
    seen = 0
    for spring in range(bench.spring_count):
        other = _other_end(bench, spring, old)
        if other != NO_POINT:
            place = (seen + 0.5) / attached
            if place < shares[0] or abs(2.0 * place - 1.0) < shares[1] or 1.0 - place < shares[2]:
                _copy_spring(bench, spring, bench.spring_count, new, other)
                bench.spring_count += 1
            seen += 1
    add_line(bench, new)


@compiled
def add_line(bench: Bench, point: int) -> None:
    """Join the current point to `point`, and move there."""
    if point == NO_POINT:
        return
    spring = bench.spring_count
    length = math.sqrt(squared_distance(get(bench.points, bench.current), get(bench.points, point)))
    bench.ends[spring, 0], bench.ends[spring, 1] = bench.current, point
    usable = 0.0 < length < math.inf
    bench.stiffness[spring] = (
        bench.new_stiffness / (1.0 + bench.softening * length) if usable else 0.0
    )
    put(bench.fluctuations, spring, get(bench.registers, FLUCTUATION))
    bench.spring_count += 1
    move_to(bench, point)


@compiled
def remove_line(bench: Bench, point: int) -> None:
    for spring in range(bench.spring_count):
        if _other_end(bench, spring, bench.current) == point:
            bench.spring_count -= 1
            for later in range(spring, bench.spring_count):
                first, second = bench.ends[later + 1, 0], bench.ends[later + 1, 1]
                _copy_spring(bench, later + 1, later, first, second)
            move_to(bench, point)
            return


@compiled
def remove_point(bench: Bench, parameter: Vector) -> None:
    if bench.current != NO_POINT:
        _delete_point(bench, bench.current)
        move_to(bench, target_point(bench, parameter))


@compiled
def merge(bench: Bench, point: int) -> None:
    """Replace the current point and `point` with one halfway between them."""
    old = bench.current
    if point == old:
        return
    new = _add_point(bench, scaled(plus(get(bench.points, old), get(bench.points, point)), 0.5))
    for spring in range(bench.spring_count):
        other = _other_end(bench, spring, old)
        if other == NO_POINT:
            other = _other_end(bench, spring, point)
        if other != NO_POINT and other != old and other != point:
            _copy_spring(bench, spring, bench.spring_count, new, other)
            bench.spring_count += 1
    _delete_point(bench, max(old, point))
    _delete_point(bench, min(old, point))
    move_to(bench, bench.point_count - 1)


@compiled
def _add_point(bench: Bench, position: Vector) -> int:
    point: int = bench.point_count
    put(bench.points, point, position)
    bench.point_count += 1
    return point


@compiled
def _delete_point(bench: Bench, point: int) -> None:
    bench.point_count -= 1
    for later in range(point, bench.point_count):
        put(bench.points, later, get(bench.points, later + 1))
    kept = 0
    for spring in range(bench.spring_count):
        first, second = bench.ends[spring, 0], bench.ends[spring, 1]
        if first != point and second != point:
            _copy_spring(bench, spring, kept, first - (first > point), second - (second > point))
            kept += 1
    bench.spring_count = kept


@compiled
def _other_end(bench: Bench, spring: int, point: int) -> int:
    """NO_POINT if the spring does not end at `point`."""
    first, second = bench.ends[spring, 0], bench.ends[spring, 1]
    return second if first == point else first if second == point else NO_POINT


@compiled
def _copy_spring(bench: Bench, source: int, target: int, first: int, second: int) -> None:
    bench.ends[target, 0], bench.ends[target, 1] = first, second
    bench.stiffness[target] = bench.stiffness[source]
    put(bench.fluctuations, target, get(bench.fluctuations, source))
