"""The kernels for stick creatures on a task's courses.

Each lane has its own course, so the ground is looked up and the score is kept lane by lane.
The rest works on all lanes at once. A batch has a single group.
"""

from typing import NamedTuple

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.numerics.jit import compiled, inlined, no_alloc_kernel
from lollop.numerics.lane_rows import load_each
from lollop.numerics.lanes import Lanes, broadcast, load, magnitude, select, store
from lollop.numerics.triples import dot
from lollop.numerics.vectors import ZERO, Vector
from lollop.tasks.course import Course
from lollop.tasks.scoring import start_score, update_score, write_traits
from lollop.tasks.surfaces import Nearby, gather, ground_at, ground_height
from lollop.worlds.sticks.contact import (
    set_gap,
    set_rebound,
    solve_contacts,
    start_contacts,
    to_world,
)
from lollop.worlds.sticks.evaluation import accumulate, before_step
from lollop.worlds.sticks.physics import end_step, group, start_step, velocity_of
from lollop.worlds.sticks.pose import find_arms
from lollop.worlds.sticks.state import StickGroups, StickLanes, StickParams
from lollop.worlds.sticks.torques import find_torques

MARGIN = 0.5  # m of ground that is gathered beyond where a body is expected to get
SAME_SURFACE = 0.9  # the cosine between two normals, above which a step reuses the last impulse


class Courses(NamedTuple):
    """The courses of a batch, which differ only in their ground and their targets."""

    first: Course
    grounds: Floats  # (creatures, corners, 2), padded at the end
    corner_counts: Ints
    targets: Records  # (creatures, targets)


class Trials(NamedTuple):
    """The arrays that trials change, besides the creatures' own."""

    ground: Records  # lanes for each node; `trial.py` lists the fields
    passed: Records  # one record, through which values pass from lanes to numbers
    # The rest have a row for each creature.
    segments: Floats  # these four are the fields of `Nearby`
    obstacles: Floats
    counts: Ints
    tops: Floats
    scores: Records
    work: Floats  # J
    traits: Floats  # the task's


@no_alloc_kernel
def record(
    params: StickParams,
    groups: StickGroups,
    courses: Courses,
    trials: Trials,
    steps: Ints,
    film: Records,
) -> None:
    """Like `evaluation.record`. Heights are from the ground, so that gaits are as on the level."""
    lanes = group(groups, 0)
    for sample in range(len(steps)):
        while lanes.state[0].step < steps[sample]:
            take_step(params, groups, courses, trials)
        for lane in range(len(film)):
            for node in range(film.shape[2]):
                x, y, z = node_place(lanes, node, lane)
                film[lane, sample, node, 0], film[lane, sample, node, 2] = x, z
                film[lane, sample, node, 1] = y - ground_height(course_of(courses, lane), x)
    for lane in range(len(trials.scores)):
        course = course_of(courses, lane)
        write_traits(trials.scores[lane], course, trials.work[lane], trials.traits[lane])


@no_alloc_kernel
def start_scores(groups: StickGroups, courses: Courses, trials: Trials) -> None:
    lanes = group(groups, 0)
    for lane in range(len(trials.scores)):
        course = course_of(courses, lane)
        start_score(trials.scores[lane], course, center_of(lanes, lane), ZERO)
        follow_task(lanes, course, trials, lane)


@inlined
def take_step(params: StickParams, groups: StickGroups, courses: Courses, trials: Trials) -> None:
    lanes, state = group(groups, 0), groups.states[0]
    was_rising = load(state, "velocity").y
    before_step(params, lanes)
    start_step(params, lanes)
    find_gaps(params, lanes, courses, trials)
    start_contacts(params, lanes, trials.ground)
    solve_contacts(params, groups, trials.ground)
    if params.strength:
        find_torques(params, lanes, trials.ground)
    work = joint_work(was_rising, params, lanes, trials.ground)
    store(trials.passed[0], "work", max(work, 0.0))
    end_step(params, lanes)
    find_arms(lanes)
    for lane in range(len(trials.scores)):
        push_out(lanes, nearby_of(trials, lane), lane)
        keep_score(params, lanes, course_of(courses, lane), trials, lane)
    if state.step > params.settled:
        accumulate(lanes)
        for lane in range(len(trials.scores)):
            head_x = state.center[0, lane] + lanes.nodes[state.head[lane]].offset[0, lane]
            state.head_height[lane] -= ground_height(course_of(courses, lane), head_x)


@compiled
def find_gaps(params: StickParams, lanes: StickLanes, courses: Courses, trials: Trials) -> None:
    """Finds the ground that is nearest to where each node would end this step."""
    center, nodes, ground = load(lanes.state[0], "center"), lanes.nodes, trials.ground
    reach = broadcast(0.0, center)
    for index in range(len(nodes) - 1):
        node = nodes[index]
        reach = max(reach, magnitude(load(node, "offset").x) + load(node, "radius"))
        move = velocity_of(node, lanes.state[0]) * params.time_step
        store(ground[index], "move", move)
        store(ground[index], "end", center + load(node, "arm") + move)
        store(ground[index], "last_normal", load(ground[index], "normal"))
    reach += magnitude(load(lanes.state[0], "velocity").x) * params.time_step + MARGIN
    store(trials.passed[0], "reach", reach)

    for lane in range(len(trials.scores)):
        nearby, course = nearby_of(trials, lane), course_of(courses, lane)
        gather(nearby, course, ZERO, center_of(lanes, lane), trials.passed[0].reach[lane])
        for index in range(len(nodes) - 1):
            below = ground[index]
            found = ground_at(nearby, below.end[0, lane], below.end[1, lane])
            below.end_gap[lane], below.normal[0, lane], below.normal[1, lane] = found

    for index in range(len(nodes) - 1):
        node, below = nodes[index], ground[index]
        normal = load(below, "normal")
        is_new = dot(normal, load(below, "last_normal")) < SAME_SURFACE
        store(node, "impulse", load(node, "impulse") * select(is_new, 0.0, 1.0))
        rise = dot(normal, load(below, "move"))
        set_gap(node, max(load(below, "end_gap") - rise - load(node, "radius"), 0.0), rise)
        if params.bounce:
            set_rebound(params, node, rise / params.time_step, normal.y)


@compiled
def push_out(lanes: StickLanes, nearby: Nearby, lane: int) -> None:
    """Nodes move on curves and meet one surface a step, so a step can leave one in the ground."""
    center = lanes.state[0].center
    for _ in range(2):  # a node in a corner has two faces to leave
        has_moved = False
        for node in range(len(lanes.parts) + 1):
            (x, y, _z), radius = node_place(lanes, node, lane), lanes.nodes[node].radius[lane]
            if y - radius < nearby.top[0]:
                gap, normal_x, normal_y = ground_at(nearby, x, y)
                depth = max(radius - gap, 0.0)
                center[0, lane] += depth * normal_x
                center[1, lane] += depth * normal_y
                has_moved |= depth > 0
        if not has_moved:
            return


@compiled
def keep_score(
    params: StickParams, lanes: StickLanes, course: Course, trials: Trials, lane: int
) -> None:
    score, touching = trials.scores[lane], False
    trials.work[lane] += 0.0 if score.done else trials.passed[0].work[lane]
    for node in range(len(lanes.parts) + 1):
        touching |= lanes.nodes[node].impulse[1, lane] > 0
    update_score(score, course, params.time_step, center_of(lanes, lane), touching, ZERO)
    follow_task(lanes, course, trials, lane)


@inlined
def follow_task(lanes: StickLanes, course: Course, trials: Trials, lane: int) -> None:
    """Puts the creature's own target at the task's; if the task has none, just ahead along x."""
    score, center, target = trials.scores[lane], center_of(lanes, lane), lanes.state[0].target
    x, z = center[0] + course.body_length, center[2]
    if len(course.targets):
        x, z = score.target_x, score.target_z
    target[0, lane], target[1, lane], target[2, lane] = x, ground_height(course, x), z


@compiled
def joint_work(was_rising: Lanes, params: StickParams, lanes: StickLanes, ground: Records) -> Lanes:
    """Returns the step's gain of kinetic energy, less the work of gravity and of the ground."""
    state, before = lanes.state[0], kinetic_energy(lanes, ground)
    work = broadcast(0.0, before)
    for index in range(len(lanes.parts) + 1):
        node, below = lanes.nodes[index], ground[index]
        velocity = velocity_of(node, state)
        impulse = to_world(load(node, "impulse"), below, ground)
        work -= dot(impulse, velocity + load(below, "velocity")) / 2
        store(below, "velocity", velocity)
    rising = (load(state, "velocity").y + was_rising) / 2
    work += load(state, "mass") * params.gravity * params.time_step * rising
    return work + kinetic_energy(lanes, ground) - before


@inlined
def kinetic_energy(lanes: StickLanes, ground: Records) -> Lanes:
    energy = broadcast(0.0, load(lanes.state[0], "mass"))
    for index in range(len(lanes.parts)):
        part = lanes.parts[index]
        a, b = load_each(ground, part.base, "velocity"), load(ground[index + 1], "velocity")
        energy += load(part, "mass") * (dot(a, a) + dot(a, b) + dot(b, b)) / 6  # of a uniform rod
    return energy


@inlined
def course_of(courses: Courses, lane: int) -> Course:
    first, ground = courses.first, courses.grounds[lane][: courses.corner_counts[lane]]
    return Course(
        ground,
        first.obstacles,
        first.objects,
        courses.targets[lane],
        first.object_seeks,
        first.body_length,
        first.seconds,
        first.key,
    )


@inlined
def nearby_of(trials: Trials, lane: int) -> Nearby:
    segments, obstacles = trials.segments[lane], trials.obstacles[lane]
    return Nearby(segments, obstacles, trials.counts[lane], trials.tops[lane])


@inlined
def center_of(lanes: StickLanes, lane: int) -> Vector:
    center = lanes.state[0].center
    return center[0, lane], center[1, lane], center[2, lane]


@inlined
def node_place(lanes: StickLanes, node: int, lane: int) -> Vector:
    (x, y, z), arm = center_of(lanes, lane), lanes.nodes[node].arm
    return x + arm[0, lane], y + arm[1, lane], z + arm[2, lane]
