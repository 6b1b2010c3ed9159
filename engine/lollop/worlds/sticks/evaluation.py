"""The kernels that evaluate stick creatures: resetting, stepping and filming."""

from lollop.numerics.arrays import Ints, Records
from lollop.numerics.jit import compiled, inlined, no_alloc_kernel
from lollop.numerics.lane_rows import load_each
from lollop.numerics.lanes import broadcast, load, select, store, triple
from lollop.numerics.portable import quick_sin_cos
from lollop.numerics.triples import apply, dot, horizontal, norm, sin_cos
from lollop.worlds.sticks import pose
from lollop.worlds.sticks.contact import clearance, find_level_gaps, solve_contacts, start_contacts
from lollop.worlds.sticks.physics import end_step, group, start_step, velocity_at, water_resistance
from lollop.worlds.sticks.senses import sense_and_respond
from lollop.worlds.sticks.state import NO_STIMULUS, StickGroups, StickLanes, StickParams
from lollop.worlds.sticks.torques import find_torques


@no_alloc_kernel
def reset(params: StickParams, groups: StickGroups) -> None:
    """Poses newly packed bodies at step 0."""
    for index in range(len(groups.states)):
        reset_group(params, group(groups, index))


@inlined
def reset_group(params: StickParams, lanes: StickLanes) -> None:
    state = lanes.state[0]
    center = pose.compute_shape(0.0, params, lanes)
    for index in range(len(lanes.parts) + 1):
        store(lanes.nodes[index], "shape", load(lanes.nodes[index], "from_root") - center)
    pose.set_orientation(state, on_its_feet(lanes) if params.upright else as_its_genes_say(lanes))
    pose.find_arms(lanes)
    x, y, z = pose.axes_of(state)
    store(state, "upright", triple(x.y, y.y, z.y))
    height = params.drop - (broadcast(0.0, x) if params.water else clearance(lanes))
    store(state, "center", triple(0.0, height, 0.0))
    store(state, "target", broadcast(target_at(0, params), x))


@inlined
def as_its_genes_say(lanes: StickLanes) -> pose.Quaternion:
    """Returns the starting orientation that the root's three angles give."""
    sines, cosines = sin_cos(load(lanes.parts[0], "angle") / 2)
    orientation = broadcast(1.0, sines), broadcast((0.0, 0.0, 0.0), sines)
    orientation = pose.compose(orientation, (cosines.z, triple(0.0, 0.0, sines.z)))
    orientation = pose.compose(orientation, (cosines.y, triple(0.0, sines.y, 0.0)))
    return pose.compose(orientation, (cosines.x, triple(sines.x, 0.0, 0.0)))


@inlined
def on_its_feet(lanes: StickLanes) -> pose.Quaternion:
    """Returns the turn about z that puts the centre of mass above the middle of the feet."""
    zero = broadcast((0.0, 0.0, 0.0), load(lanes.state[0], "mass"))
    up = zero
    for index in range(len(lanes.parts) + 1):
        up -= load(lanes.nodes[index], "shape") * load(lanes.nodes[index], "is_foot")
    # For a turn by θ, tan θ/2 = x / (length + y). The last term keeps that from being 0 / 0.
    turn = norm(triple(up.x, up.y, 0.0)) + up.y + 1e-12, triple(0.0, 0.0, up.x)
    return pose.compose((broadcast(1.0, zero), zero), turn)


@no_alloc_kernel
def record(params: StickParams, groups: StickGroups, steps: Ints, film: Records) -> None:
    """Runs to each of these steps, and fills `film`: (creatures or none, steps, nodes, 3)."""
    for sample in range(len(steps)):
        while groups.states[0].step < steps[sample]:
            take_step(params, groups)
        for index in range(len(groups.states)):  # a step in water does not update the arms
            pose.find_arms(group(groups, index))
        for creature in range(len(film)):
            index, lane = divmod(creature, len(groups.states[0].mass))
            center, nodes = groups.states[index].center, groups.nodes[index]
            for node in range(film.shape[2]):
                for axis in range(3):
                    place = center[axis, lane] + nodes[node].arm[axis, lane]
                    film[creature, sample, node, axis] = place


@inlined
def take_step(params: StickParams, groups: StickGroups) -> None:
    for index in range(len(groups.states)):
        lanes = group(groups, index)
        before_step(params, lanes)
        start_step(params, lanes)
        if params.water:
            water_resistance(params, lanes)
        else:
            find_level_gaps(params, lanes)
            start_contacts(params, lanes, None)
    solve_contacts(params, groups, None)
    target = target_at(groups.states[0].step + 1, params)
    for index in range(len(groups.states)):
        lanes, state = group(groups, index), groups.states[index]
        if params.strength:
            find_torques(params, lanes, None)
        end_step(params, lanes)
        if not params.water:  # nodes move on curves, so a step can leave one below the ground
            pose.find_arms(lanes)
            depth = min(clearance(lanes), 0.0)
            store(state, "center", load(state, "center") - triple(0.0, depth, 0.0))
        if not state.target_held:
            store(state, "target", broadcast(target, load(state, "target")))
        if state.step > params.settled:
            accumulate(lanes)


@inlined
def before_step(params: StickParams, lanes: StickLanes) -> None:
    """Notes the places from which distances are measured, and updates the senses."""
    state = lanes.state[0]
    if state.step == params.settled:
        store(state, "start", load(state, "center"))
        store(state, "last_up", load(state, "center"))
    if state.step == params.steps // 2:
        store(state, "halfway", load(state, "center"))
    if params.stimulus != NO_STIMULUS:
        sense_and_respond(params, lanes)


@inlined
def target_at(step: int, params: StickParams) -> tuple[float, float, float]:
    seconds = step * params.time_step
    aside = params.weave * quick_sin_cos(seconds / params.period)[0]
    return params.start + params.speed * seconds, params.drop if params.water else 0.0, aside


@compiled
def accumulate(lanes: StickLanes) -> None:
    """Adds this step to the sums from which the traits are means."""
    state, nodes = lanes.state[0], lanes.nodes
    center = load(state, "center")
    total_load = body_load = broadcast(0.0, center)
    for index in range(len(lanes.parts) + 1):
        push = load(nodes[index], "impulse").y
        store(nodes[index], "load", load(nodes[index], "load") + push)
        total_load += push
        body_load += push * (1 - load(nodes[index], "is_foot"))
    is_up = (body_load == 0.0) & (load(state, "has_fallen") == 0.0)
    store(state, "has_fallen", select(is_up, 0.0, 1.0))
    store(state, "steps_up", load(state, "steps_up") + select(is_up, 1.0, 0.0))
    store(state, "last_up", select(is_up, center, load(state, "last_up")))
    store(state, "airborne", load(state, "airborne") + select(total_load == 0.0, 1.0, 0.0))

    offset = load_each(nodes, state.head, "offset")
    velocity = velocity_at(offset, load_each(nodes, state.head, "shape_rate"), state)
    head_touches = load_each(nodes, state.head, "impulse").y > 0.0
    store(state, "head_velocity", load(state, "head_velocity") + velocity)
    store(state, "head_speed_squared", load(state, "head_speed_squared") + dot(velocity, velocity))
    store(state, "head_height", load(state, "head_height") + (center.y + offset.y))
    store(state, "head_contact", load(state, "head_contact") + select(head_touches, 1.0, 0.0))

    target_gap = norm(horizontal(load(state, "target") - center))
    store(state, "target_gap", load(state, "target_gap") + target_gap)
    up = apply(pose.axes_of(state), load(state, "upright"))
    store(state, "tilt", load(state, "tilt") + (1 - up.y) / 2)
