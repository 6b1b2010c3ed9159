"""A task's loose balls and boxes: rigid bodies that meet the course, each other and single points.

As for the creature's points, a velocity is kept as the move of one step, masses are in voxels, and
a contact gives the least impulse that keeps two things apart at the end of the step.
"""

import math

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.numerics.jit import compiled, inlined
from lollop.numerics.vectors import (
    ZERO,
    Matrix,
    Vector,
    add,
    add_scaled,
    apply,
    apply_transpose,
    cross,
    dot,
    get_vector,
    norm,
    scale,
    set_vector,
    sub,
)
from lollop.tasks.course import Course
from lollop.tasks.surfaces import OBSTACLES, Nearby, box_at, gather, ground_at, obstacle_at
from lollop.worlds.voxels.state import VoxelParams

# A rigid body is an array with these rows of three numbers. Its own axes take three rows.
CENTER, MOVE, SPIN, AXES, SHAPE, INVERSE = 0, 1, 2, 3, 6, 7
RADIUS, IS_BOX = 0, 1  # the columns of SHAPE
MASS, INERTIA = 0, 1  # the columns of INVERSE. A ball's or a cube's inertia is one number.
# After the objects come two more bodies: one stands for any point, and one for the fixed course.
POINT, FIXED = -2, -1

FRICTION_SHARE = 0.5  # of physics.friction, so that a pushed box slides before it tips
ROLLING_DRAG = 2.0  # the share of its spin that a ball on the ground loses in a second
SEPARATION = 2.0  # voxel sizes a second; things that overlap part no faster, so gain no energy
AT_REST = 0.02  # of a step's fall; an object that moves less is stopped, so that none creeps
BOX_REACH = 1.75  # radii from the centre of a box to just beyond its corners


def new_bodies(course: Course, voxel_size: float) -> Floats:
    """Returns the course's objects at rest, followed by `POINT` and `FIXED`."""
    bodies = np.zeros((len(course.objects) + 2, INVERSE + 1, 3))
    bodies[:, AXES : AXES + 3] = np.eye(3)
    for index, (x, y, z, radius, density, is_box) in enumerate(course.objects.tolist()):
        side = 2 * radius / voxel_size
        mass = density * side * side * side * (1 if is_box else math.pi / 6)
        inertia = mass * radius * radius * (2 / 3 if is_box else 2 / 5)
        bodies[index, CENTER], bodies[index, SHAPE, :2] = (x, y, z), (radius, is_box)
        bodies[index, INVERSE, :2] = 1 / mass, 1 / inertia
    return bodies


@inlined
def axes_of(body: Floats) -> Matrix:
    return get_vector(body, AXES), get_vector(body, AXES + 1), get_vector(body, AXES + 2)


@inlined
def reach_of(body: Floats) -> float:
    """Returns how far from its centre a body can touch anything in this step."""
    radius: float = body[SHAPE, RADIUS] * (BOX_REACH if body[SHAPE, IS_BOX] else 1.1)
    return radius + 2 * norm(get_vector(body, MOVE))


@compiled
def meet_course(
    body: Floats, fixed: Floats, nearby: Nearby, course: Course, params: VoxelParams
) -> bool:
    """Keeps an object out of the ground and the obstacles. Returns whether it touches any."""
    center, touches = get_vector(body, CENTER), False
    gather(nearby, course, center, center, reach_of(body))
    for probe in range(_probe_count(body)):
        arm, radius = _probe(body, probe)
        for surface in range(-1, nearby.counts[OBSTACLES]):
            x, y, z = add(arm, _move_at(body, arm))
            if surface < 0:
                gap, normal_x, normal_y = ground_at(nearby, x, y)
                normal_z = 0.0
            else:
                gap, normal_x, normal_y, normal_z = obstacle_at(nearby, surface, x, y, z)
            if gap < radius:
                normal, touches = (normal_x, normal_y, normal_z), True
                contact = add_scaled(arm, normal, -radius)
                _collide(body, fixed, contact, normal, radius - gap, 0.0, params)
    return touches


@compiled
def meet_object(
    body: Floats, other: Floats, overlap: float, mobility: float, params: VoxelParams
) -> None:
    """Keeps an object or a point out of another object, but for an `overlap` in m.

    `mobility` is 1, or 0 to treat the other object as too heavy to move.
    """
    apart = sub(get_vector(body, CENTER), get_vector(other, CENTER))
    for probe in range(_probe_count(body)):
        arm, radius = _probe(body, probe)
        start = add(apart, arm)
        end = add(start, _move_at(body, arm))
        if other[SHAPE, IS_BOX]:
            x, y, z = apply_transpose(axes_of(other), sub(end, _move_at(other, start)))
            gap, x, y, z = box_at(other[SHAPE, RADIUS], x, y, z)
            normal = apply(axes_of(other), (x, y, z))
        else:
            end = sub(end, get_vector(other, MOVE))
            gap, normal = norm(end) - other[SHAPE, RADIUS], scale(end, 1 / norm(end))
        depth = radius - gap - overlap
        if depth > 0:
            _collide(body, other, add_scaled(arm, normal, -radius), normal, depth, mobility, params)


@compiled
def make_move(body: Floats, is_grounded: bool, params: VoxelParams) -> None:
    move, spin = get_vector(body, MOVE), get_vector(body, SPIN)
    fall = norm((params.gravity_x, params.gravity_y, params.gravity_z))
    if is_grounded and norm(move) + body[SHAPE, RADIUS] * norm(spin) < AT_REST * fall:
        move = spin = ZERO
    set_vector(body, CENTER, add(get_vector(body, CENTER), move))
    set_vector(body, MOVE, move)
    if body[SHAPE, IS_BOX]:
        x, y, _ = axes_of(body)
        x, y = add(x, cross(spin, x)), add(y, cross(spin, y))
        z = cross(x, y)
        x, z = scale(x, 1 / norm(x)), scale(z, 1 / norm(z))
        set_vector(body, AXES, x)
        set_vector(body, AXES + 1, cross(z, x))
        set_vector(body, AXES + 2, z)
    elif is_grounded:
        spin = scale(spin, 1 - ROLLING_DRAG * params.time_step)
    set_vector(body, SPIN, spin)


@inlined
def _probe_count(body: Floats) -> int:
    return 9 if body[SHAPE, IS_BOX] else 1


@inlined
def _probe(body: Floats, index: int) -> tuple[Vector, float]:
    """Returns the offset and radius of one of the spheres with which a body touches things.

    The first is the largest that fits inside, so that nothing can pass between a box's corners.
    The rest are those corners.
    """
    radius = body[SHAPE, RADIUS]
    if index == 0:
        return ZERO, radius
    signs = index % 2 * 2 - 1.0, index // 2 % 2 * 2 - 1.0, index // 4 % 2 * 2 - 1.0
    return apply(axes_of(body), scale(signs, radius)), 0.0


@inlined
def _move_at(body: Floats, arm: Vector) -> Vector:
    return add(get_vector(body, MOVE), cross(get_vector(body, SPIN), arm))


@compiled
def _collide(
    body: Floats,
    other: Floats,
    arm: Vector,
    normal: Vector,
    depth: float,
    mobility: float,
    params: VoxelParams,
) -> None:
    """Gives two bodies opposite impulses at `arm` from the first's centre, with friction."""
    other_arm = add(arm, sub(get_vector(body, CENTER), get_vector(other, CENTER)))
    outward = dot(sub(_move_at(body, arm), _move_at(other, other_arm)), normal)
    depth = min(depth, SEPARATION * params.voxel_size * params.time_step - outward)
    if not depth > 0:
        return
    push = depth / (_response(body, arm, normal) + mobility * _response(other, other_arm, normal))
    _apply_impulse(body, arm, scale(normal, push))
    _apply_impulse(other, other_arm, scale(normal, -push * mobility))

    slide = sub(_move_at(body, arm), _move_at(other, other_arm))
    slide = add_scaled(slide, normal, -dot(slide, normal))
    length = norm(slide)
    if length > 0:
        way = scale(slide, 1 / length)
        stop = length / (_response(body, arm, way) + mobility * _response(other, other_arm, way))
        grip = min(stop, FRICTION_SHARE * params.friction * push)
        _apply_impulse(body, arm, scale(way, -grip))
        _apply_impulse(other, other_arm, scale(way, grip * mobility))


@inlined
def _response(body: Floats, arm: Vector, way: Vector) -> float:
    """Returns how much a unit impulse along `way` changes the move of the place where it acts."""
    lever = cross(arm, way)
    return float(body[INVERSE, MASS] + body[INVERSE, INERTIA] * dot(lever, lever))


@inlined
def _apply_impulse(body: Floats, arm: Vector, impulse: Vector) -> None:
    set_vector(body, MOVE, add_scaled(get_vector(body, MOVE), impulse, body[INVERSE, MASS]))
    turn = cross(arm, impulse)
    set_vector(body, SPIN, add_scaled(get_vector(body, SPIN), turn, body[INVERSE, INERTIA]))
