"""The builder's operations on the body under construction: adding and removing its parts."""

import math

from lollop.numerics.jit import compiled
from lollop.numerics.vectors import ZERO, Vector, add, get_vector, multiply, scale, squared_distance
from lollop.worlds.springs import builder_state as memory
from lollop.worlds.springs.builder_state import NO_POINT, BuilderState, put_finite


@compiled
def nearest_point(state: BuilderState, position: Vector) -> int:
    """Returns the nearest point, or NO_POINT if there is none. The oldest wins a tie."""
    nearest, least = NO_POINT, math.inf
    for point in range(state.point_count):
        distance = squared_distance(get_vector(state.points, point), position)
        if point == 0 or distance < least:
            nearest, least = point, distance
    return nearest


@compiled
def target_point(state: BuilderState, parameter: Vector) -> int:
    """Returns the point that an instruction's parameter refers to."""
    if state.relative_targets:
        parameter = add(get_vector(state.registers, memory.LOCATION), parameter)
    return nearest_point(state, parameter)


@compiled
def move_to(state: BuilderState, point: int) -> None:
    state.current = point
    position = ZERO if point == NO_POINT else get_vector(state.points, point)
    put_finite(state.registers, memory.LOCATION, position)


@compiled
def split(state: BuilderState, offset: Vector, shares: Vector) -> None:
    """Adds a point at `offset` from the current point, joins the two, and moves to the new one.

    The new point gets copies of some of the current point's springs. `shares` gives the fraction
    to copy from the start, the middle and the end of their list.
    """
    old = state.current
    if old == NO_POINT:
        move_to(state, _add_point(state, ZERO))
        return
    if state.unit_splits:
        length = math.sqrt(squared_distance(offset, ZERO))
        if length > 0.0:
            offset = offset[0] / length, offset[1] / length, offset[2] / length
    dilated = multiply(offset, get_vector(state.registers, memory.DILATION))
    x, y, z = add(get_vector(state.points, old), dilated)
    new = _add_point(state, (x, max(y, 0.0), z))

    attached = 0
    for spring in range(state.spring_count):
        attached += _other_end(state, spring, old) != NO_POINT
    seen = 0
    for spring in range(state.spring_count):
        other = _other_end(state, spring, old)
        if other != NO_POINT:
            rank = (seen + 0.5) / attached
            if rank < shares[0] or abs(2.0 * rank - 1.0) < shares[1] or 1.0 - rank < shares[2]:
                _copy_spring(state, spring, state.spring_count, new, other)
                state.spring_count += 1
            seen += 1
    add_line(state, new)


@compiled
def add_line(state: BuilderState, point: int) -> None:
    """Joins the current point to `point` with a spring, and moves there."""
    if point == NO_POINT:
        return
    spring = state.spring_count
    here, there = get_vector(state.points, state.current), get_vector(state.points, point)
    length = math.sqrt(squared_distance(here, there))
    state.ends[spring, 0], state.ends[spring, 1] = state.current, point
    usable = 0.0 < length < math.inf
    softened = state.new_stiffness / (1.0 + state.softening * length)
    state.stiffness[spring] = softened if usable else 0.0
    put_finite(state.fluctuations, spring, get_vector(state.registers, memory.FLUCTUATION))
    state.spring_count += 1
    move_to(state, point)


@compiled
def remove_line(state: BuilderState, point: int) -> None:
    for spring in range(state.spring_count):
        if _other_end(state, spring, state.current) == point:
            state.spring_count -= 1
            for later in range(spring, state.spring_count):
                first, second = state.ends[later + 1, 0], state.ends[later + 1, 1]
                _copy_spring(state, later + 1, later, first, second)
            move_to(state, point)
            return


@compiled
def remove_point(state: BuilderState, parameter: Vector) -> None:
    if state.current != NO_POINT:
        _delete_point(state, state.current)
        move_to(state, target_point(state, parameter))


@compiled
def merge(state: BuilderState, point: int) -> None:
    """Replaces the current point and `point` with one halfway between them."""
    old = state.current
    if point == old:
        return
    middle = scale(add(get_vector(state.points, old), get_vector(state.points, point)), 0.5)
    new = _add_point(state, middle)
    for spring in range(state.spring_count):
        other = _other_end(state, spring, old)
        if other == NO_POINT:
            other = _other_end(state, spring, point)
        if other != NO_POINT and other != old and other != point:
            _copy_spring(state, spring, state.spring_count, new, other)
            state.spring_count += 1
    _delete_point(state, max(old, point))
    _delete_point(state, min(old, point))
    move_to(state, state.point_count - 1)


@compiled
def _add_point(state: BuilderState, position: Vector) -> int:
    point: int = state.point_count
    put_finite(state.points, point, position)
    state.point_count += 1
    return point


@compiled
def _delete_point(state: BuilderState, point: int) -> None:
    state.point_count -= 1
    for later in range(point, state.point_count):
        put_finite(state.points, later, get_vector(state.points, later + 1))
    kept = 0
    for spring in range(state.spring_count):
        first, second = state.ends[spring, 0], state.ends[spring, 1]
        if first != point and second != point:
            _copy_spring(state, spring, kept, first - (first > point), second - (second > point))
            kept += 1
    state.spring_count = kept


@compiled
def _other_end(state: BuilderState, spring: int, point: int) -> int:
    """Returns the spring's other end, or NO_POINT if the spring does not end at `point`."""
    first, second = state.ends[spring, 0], state.ends[spring, 1]
    return second if first == point else first if second == point else NO_POINT


@compiled
def _copy_spring(state: BuilderState, source: int, target: int, first: int, second: int) -> None:
    state.ends[target, 0], state.ends[target, 1] = first, second
    state.stiffness[target] = state.stiffness[source]
    put_finite(state.fluctuations, target, get_vector(state.fluctuations, source))
