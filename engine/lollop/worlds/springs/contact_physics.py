"""The kernel for damped springs and Coulomb ground, and the steps that it shares with `terrain.py`.

`physics.py` stays apart, so that runs without these settings do not pay for them.
"""

from typing import Any, NamedTuple

import numpy as np

from lollop.numerics.arrays import Records
from lollop.numerics.jit import inlined, no_alloc_kernel
from lollop.numerics.lanes import (
    Lanes,
    Triple,
    aligned_zeros,
    fma,
    load,
    negate,
    select,
    store,
    triple,
)
from lollop.worlds.contact import with_contact
from lollop.worlds.springs.physics import (
    RECENTER_EVERY,
    BatchModel,
    BatchState,
    KernelConstants,
    apply_drives,
    apply_weight_and_drag,
    length,
    move,
    oscillate,
    recenter,
)
from lollop.worlds.springs.settings import SpringsPhysics


class ContactModel(NamedTuple):
    """What these kernels need besides a `BatchModel`."""

    is_coulomb: bool
    friction: float
    damping: float  # in steps
    last_pairs: Records  # each pair's length and its Σk · rest, a step ago


def contact_model(physics: SpringsPhysics, pairs: int, width: int) -> ContactModel:
    pair = np.dtype([("length", "f4", (width,)), ("rest_force", "f4", (width,))])
    return ContactModel(
        is_coulomb=physics.ground == "coulomb",
        friction=float(physics.friction),
        damping=physics.damping / physics.time_step,
        last_pairs=aligned_zeros(pairs, pair),
    )


@no_alloc_kernel
def advance_on_level_ground(
    state: BatchState, model: BatchModel, contact: ContactModel, first_step: int, last_step: int
) -> None:
    for step in range(first_step, last_step):
        apply_forces(state, model, contact, step)
        for index in range(len(state.points)):
            point = state.points[index]
            if contact.is_coulomb:
                height = load(point, "position").y
                zero = height - height
                up = triple(zero, zero + 1.0, zero)
                free = free_move(point, model.constants)
                move_by(point, with_contact(free, height, up, contact.friction))
            else:
                move(point, model.constants)
        end_step(state, step)


@inlined
def apply_forces(state: BatchState, model: BatchModel, contact: ContactModel, step: int) -> Lanes:
    """Sets each point's force. Returns the work in J that changes of rest lengths have put in.

    A caller that ignores the work does not pay for it, since this function is inlined.
    """
    points, main_sine = state.points, load(state.waves[0], "sine")
    for point in range(len(points)):
        apply_weight_and_drag(points[point], model.constants)
    apply_drives(state.waves, model)
    index, work = np.uint64(0), main_sine - main_sine
    for first in range(len(points)):
        here, force = load(points[first], "position"), load(points[first], "force")
        while index < model.row_ends[first]:
            pair, last = model.pairs[index], contact.last_pairs[index]
            second = points[model.partners[index]]
            span, stiffness = load(second, "position") - here, load(pair, "stiffness")
            distance = length(span)
            rest_force = fma(load(pair, "amplitude"), main_sine, load(pair, "force"))
            last_distance = load(last, "length") if step else distance
            last_rest_force = load(last, "rest_force") if step else rest_force
            store(last, "length", distance)
            store(last, "rest_force", rest_force)
            # tension = k · (length − rest + damping · the length's rate of change)
            damper = stiffness * contact.damping * (distance - last_distance)
            pull = stiffness - (rest_force - damper) / distance
            force = fma(pull, span, force)
            store(second, "force", fma(negate(pull), span, load(second, "force")))
            # work = (rest − length) · k Δrest. It is NaN in a lane that lacks this pair.
            added = (rest_force / stiffness - distance) * (rest_force - last_rest_force)
            work = work + select(added > 0.0, added, 0.0)
            index += np.uint64(1)
        store(points[first], "force", force)
    return work


@inlined
def free_move(point: Any, constants: KernelConstants) -> Triple:
    """Returns the point's displacement in this step if it touches nothing."""
    return fma(load(point, "force"), constants.step_per_newton, load(point, "displacement"))


@inlined
def move_by(point: Any, displacement: Triple) -> None:
    store(point, "position", load(point, "position") + displacement)
    store(point, "displacement", displacement)


@inlined
def end_step(state: BatchState, step: int) -> None:
    for wave in range(len(state.waves)):
        oscillate(state.waves[wave])
    if step % RECENTER_EVERY == RECENTER_EVERY - 1:
        recenter(state.points, state.origin[0])
