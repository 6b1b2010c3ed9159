"""The kernel for springs on a task's course.

Each lane has its own ground. So the ground is looked up lane by lane, and only for points that
are low enough to touch it. Forces and the contact law still work on all lanes at once.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lollop.numerics.arrays import Bools, Floats, Ints, Records
from lollop.numerics.jit import compiled, inlined, no_alloc_kernel
from lollop.numerics.lanes import (
    Lanes,
    Triple,
    aligned_zeros,
    any_lane,
    fma,
    load,
    magnitude,
    negate,
    select,
    store,
)
from lollop.numerics.vectors import ZERO
from lollop.tasks.course import Course
from lollop.tasks.scoring import new_scores, start_score, update_score, write_traits
from lollop.tasks.surfaces import Nearby, gather, ground_at, may_touch
from lollop.tasks.traits import TRAITS
from lollop.worlds.contact import dot, with_contact
from lollop.worlds.springs.contact_physics import (
    ContactModel,
    apply_forces,
    end_step,
    free_move,
    move_by,
)
from lollop.worlds.springs.measurements import extent
from lollop.worlds.springs.physics import BatchModel, BatchState, KernelConstants, with_friction
from lollop.worlds.springs.settings import SpringsPhysics

SCORE_EVERY = 4  # steps; it divides RECENTER_EVERY, so the gathered ground follows the origin
MARGIN = 0.5  # m of ground that is gathered beyond where a body is expected to get
CLEAR = 10.0  # m; the gap given to a point that touches nothing, whose normal then does not matter


class Terrain(NamedTuple):
    """The courses of a batch, which differ only in their ground."""

    course: Course  # the first lane's
    grounds: Floats  # (creatures, corners, 2), padded at the end
    corner_counts: Ints
    point_counts: Ints
    time_step: float
    steps: int


class TerrainState(NamedTuple):
    """The arrays that change. All but `lanes` have a row for each creature."""

    lanes: Records  # one record, through which values pass between numbers and lanes
    segments: Floats  # these four are the fields of `Nearby`
    obstacles: Floats
    counts: Ints
    tops: Floats
    scores: Records
    has_touched: Bools  # since the score was last updated
    work: Floats  # J
    traits: Floats  # the task's


def new_terrain(
    courses: Sequence[Course], point_counts: Ints, physics: SpringsPhysics, width: int
) -> tuple[Terrain, TerrainState]:
    count, corners = len(courses), np.array([len(course.ground) for course in courses])
    grounds = np.zeros((count, corners.max(), 2))
    for row, course in zip(grounds, courses, strict=True):
        row[: len(course.ground)] = course.ground
    fields: list[Any] = [(name, "f4", (3, width)) for name in ("end", "normal")]
    fields += [(name, "f4", (width,)) for name in ("gap", "top", "work", "point_count")]
    lanes = aligned_zeros(1, np.dtype(fields))
    lanes["point_count"][0, :count], lanes["gap"] = point_counts, CLEAR
    state = TerrainState(
        lanes,
        segments=np.zeros((count, corners.max(), 5)),
        obstacles=np.zeros((count, 0, 5)),
        counts=np.zeros((count, 2), np.int64),
        tops=np.zeros((count, 1)),
        scores=new_scores(count),
        has_touched=np.zeros(count, bool),
        work=np.zeros(count),
        traits=np.zeros((count, len(TRAITS))),
    )
    time_step = float(physics.time_step)
    return Terrain(courses[0], grounds, corners, point_counts, time_step, physics.steps), state


@no_alloc_kernel
def advance_on_terrain(
    state: BatchState,
    model: BatchModel,
    contact: ContactModel,
    terrain: Terrain,
    changing: TerrainState,
    first_step: int,
    last_step: int,
) -> None:
    lanes = changing.lanes[0]
    if first_step == 0:
        observe(state, terrain, changing, 0)
    for step in range(first_step, last_step):
        store(lanes, "work", load(lanes, "work") + apply_forces(state, model, contact, step))
        for index in range(len(state.points)):
            move_point(state.points[index], index, model.constants, contact, changing)
        end_step(state, step)
        if (step + 1) % SCORE_EVERY == 0 or step + 1 == terrain.steps:
            observe(state, terrain, changing, step % SCORE_EVERY + 1)


@compiled
def observe(state: BatchState, terrain: Terrain, changing: TerrainState, steps: int) -> None:
    """Scores the last `steps`, or starts the score if that is 0. Gathers the nearby ground."""
    lanes, shared = changing.lanes[0], terrain.course
    for lane in range(len(terrain.point_counts)):
        ground = terrain.grounds[lane][: terrain.corner_counts[lane]]
        course = Course(
            ground,
            shared.obstacles,
            shared.objects,
            shared.targets,
            shared.object_seeks,
            shared.body_length,
            shared.seconds,
            0,
        )
        body, score = state.points[: terrain.point_counts[lane]], changing.scores[lane]
        origin_x = float(np.float64(state.origin[0].position[0, lane]))
        left, right, x, _ = extent(body, 0, lane)
        center = origin_x + x, extent(body, 1, lane)[2], 0.0  # without targets, z does not count
        if steps:
            seconds = steps * terrain.time_step
            update_score(score, course, seconds, center, changing.has_touched[lane], ZERO)
        else:
            start_score(score, course, center, ZERO)
        changing.work[lane] += lanes.work[lane]
        changing.has_touched[lane], lanes.work[lane] = False, 0.0
        write_traits(score, course, changing.work[lane], changing.traits[lane])

        fastest = 0.0
        for point in body:
            fastest = max(fastest, abs(point.displacement[0, lane]))
        reach = max(x - left, right - x) + 2 * SCORE_EVERY * fastest + MARGIN
        gather(nearby_of(changing, lane), course, (origin_x, 0.0, 0.0), center, reach)
        lanes.top[lane] = changing.tops[lane, 0]


@inlined
def nearby_of(changing: TerrainState, lane: int) -> Nearby:
    segments, obstacles = changing.segments[lane], changing.obstacles[lane]
    return Nearby(segments, obstacles, changing.counts[lane], changing.tops[lane])


@inlined
def move_point(
    point: Any,
    index: int,
    constants: KernelConstants,
    contact: ContactModel,
    changing: TerrainState,
) -> None:
    lanes = changing.lanes[0]
    exists = load(lanes, "point_count") > index  # a smaller body's spare points stay still
    free = select(exists, free_move(point, constants), 0.0)
    end = load(point, "position") + free
    snap = constants.ground_snap  # a point this near the ground needs its gap too
    if not any_lane(exists & (end.y - snap < load(lanes, "top"))):
        move_by(point, free)
        return
    store(lanes, "end", end)
    for lane in range(len(changing.scores)):
        lanes.gap[lane] = CLEAR
        if index < lanes.point_count[lane] and lanes.end[1, lane] - snap < lanes.top[lane]:
            x, y = np.float64(lanes.end[0, lane]), np.float64(lanes.end[1, lane])
            if may_touch(nearby_of(changing, lane), x, y - snap):
                surface = ground_at(nearby_of(changing, lane), x, y)
                lanes.gap[lane], lanes.normal[0, lane], lanes.normal[1, lane] = surface
    gap, normal = load(lanes, "gap"), load(lanes, "normal")
    if contact.is_coulomb:
        move_by(point, with_contact(free, gap - dot(normal, free), normal, contact.friction))
    else:
        bounce(point, free, gap, normal, constants)
    for lane in range(len(changing.scores)):
        if lanes.gap[lane] < 0:
            changing.has_touched[lane] = True
            push_out(point, lane, nearby_of(changing, lane))


@inlined
def bounce(
    point: Any, free: Triple, gap: Lanes, normal: Triple, constants: KernelConstants
) -> None:
    """The law of `physics.move`, for any surface. `gap` is that at the end of the `free` move."""
    lands, position, force = gap < 0.0, load(point, "position"), load(point, "force")
    inverse_step = select(lands, load(point, "inverse_step"), 0.0)
    braked = with_friction(force, load(point, "displacement"), inverse_step, constants)
    change = (braked - force) * constants.step_per_newton
    step = free + fma(negate(dot(change, normal)), normal, change)  # only along the surface
    lift = select(magnitude(gap) < constants.ground_snap, negate(gap), gap * -2.0)
    mirrored = fma(lift, normal, position + step)
    rebound = fma(dot(step, normal) * -2.0, normal, step) * constants.bounce
    store(point, "position", select(gap < constants.ground_snap, mirrored, position + free))
    store(point, "displacement", select(lands, rebound, free))


@inlined
def push_out(point: Any, lane: int, nearby: Nearby) -> None:
    """In a corner, friction or a bounce at one face can leave a point inside the other face."""
    x, y = np.float64(point.position[0, lane]), np.float64(point.position[1, lane])
    if may_touch(nearby, x, y):
        gap, normal_x, normal_y = ground_at(nearby, x, y)
        point.position[0, lane], point.position[1, lane] = x - gap * normal_x, y - gap * normal_y
