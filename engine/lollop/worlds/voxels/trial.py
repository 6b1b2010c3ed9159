"""A trial: the creature follows a target that turns now and then, for as long as it keeps pace."""

import math

import numpy as np

from lollop.numerics.draws import uniform
from lollop.numerics.jit import inlined, no_alloc_kernel
from lollop.numerics.portable import quick_sin_cos
from lollop.numerics.vectors import add, cross, dot, get_vector, set_vector
from lollop.worlds.status import Status
from lollop.worlds.voxels import brain, state
from lollop.worlds.voxels.physics import TINY, take_steps
from lollop.worlds.voxels.state import CENTER, ORIGIN, TARGET, TO_TARGET, VoxelCreature, VoxelParams

DIVERGED = int(Status.DIVERGED)
GOLDEN = 0.6180339887498949  # steps of this size spread the sizes of a trial's turns evenly
CHANGE_OF_SIDE = 0.25  # is rare, or turns would cancel and reward a creature that cannot steer
RECENTER_AT = 16  # voxel sizes from the origin, beyond which float32 would grow coarse
FASTEST = 10  # voxel sizes in an update; a body that moves farther has blown up


@no_alloc_kernel
def advance(
    creature: VoxelCreature, params: VoxelParams, last_step: int, stop_at_end: bool
) -> None:
    """Simulate up to `last_step`. A replay goes on after the trial has ended, but unmeasured."""
    progress = creature.progress[0]
    while progress.step < last_step and not progress.status:
        if progress.ended and stop_at_end:
            return
        since_update = progress.step % params.interval
        count = min(params.interval - since_update, last_step - progress.step)
        take_steps(creature, params, since_update, count)
        progress.step += count
        if since_update + count == params.interval:
            brain.measure_pose(creature, params)
            keep_score(creature, params)
            move_target(creature, params)
            brain.sense(creature, params, 0.0)
            brain.activate(creature, params)
            brain.drive_muscles(creature, params)
            recenter(creature, params)


@inlined
def keep_score(creature: VoxelCreature, params: VoxelParams) -> None:
    sums, vectors, progress = creature.sums, creature.vectors, creature.progress[0]
    x, y, z = add(get_vector(vectors, ORIGIN), brain.pose_vector(creature, brain.CENTER))
    moved_x, moved_z = x - vectors[CENTER, 0], z - vectors[CENTER, 2]
    moved = math.sqrt(moved_x * moved_x + moved_z * moved_z)
    if not moved < FASTEST * params.voxel_size:  # which is also true of NaN
        progress.status = DIVERGED
        return
    set_vector(vectors, CENTER, (x, y, z))
    if progress.step <= params.settling:
        progress.start_work = sums[brain.WORK_DONE, 0]
    elif not progress.ended:
        progress.samples += 1
        progress.approach += moved_x * vectors[TO_TARGET, 0] + moved_z * vectors[TO_TARGET, 2]
        progress.travel_x += moved_x
        progress.travel_z += moved_z
        progress.airborne += sums[brain.FRONT_CONTACTS, 0] + sums[brain.HIND_CONTACTS, 0] == 0
        right = brain.pose_vector(creature, brain.RIGHT)
        up = cross(right, brain.pose_vector(creature, brain.FORWARD))
        progress.upright += up[1] / math.sqrt(dot(up, up) + TINY)
        progress.lean += right[1] * right[1] / (dot(right, right) + TINY)
        progress.work = sums[brain.WORK_DONE, 0] - progress.start_work
        seconds = progress.samples * params.interval * params.time_step
        needed = params.pace * progress.step / params.steps * progress.lattice_length
        is_judged = params.pace > 0 and progress.step >= params.first_turn
        progress.ended = is_judged and progress.approach < needed * seconds


@inlined
def move_target(creature: VoxelCreature, params: VoxelParams) -> None:
    vectors, progress = creature.vectors, creature.progress[0]
    since_first = progress.step - params.first_turn
    if since_first >= progress.next_turn:
        # Turns come at uneven times, so that none always meets the same phase of the gait.
        progress.next_turn += int(params.turn_every * (0.75 + 0.5 * uniform(creature.stream)))
        size = progress.turn_size + GOLDEN if since_first else uniform(creature.stream)
        progress.turn_size = size - np.floor(size)
        spread = params.most_turn - params.least_turn
        turn = params.least_turn + spread * progress.turn_size
        if uniform(creature.stream) < (CHANGE_OF_SIDE if since_first else 0.5):
            progress.turns_left = 1 - progress.turns_left
        progress.heading += -turn if progress.turns_left else turn
    target_z, target_x = quick_sin_cos(progress.heading)
    if progress.target_held:
        target_x = vectors[TARGET, 0] - vectors[CENTER, 0]
        target_z = vectors[TARGET, 2] - vectors[CENTER, 2]
    length = math.sqrt(target_x * target_x + target_z * target_z + TINY)
    vectors[TO_TARGET, 0], vectors[TO_TARGET, 2] = target_x / length, target_z / length


@inlined
def recenter(creature: VoxelCreature, params: VoxelParams) -> None:
    table, progress = creature.table[0].rows, creature.progress[0]
    for axis in (0, 2):
        shift = creature.sums[brain.CENTER + axis, 0]
        if abs(shift) > RECENTER_AT * params.voxel_size:
            creature.vectors[ORIGIN, axis] += shift
            for at in range(progress.first, progress.last):
                table[state.POSITION + axis, at] -= shift
