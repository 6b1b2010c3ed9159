"""Many evaluations: in batches of like bodies, and several batches to a call of the kernel."""

from collections.abc import Sequence

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.numerics.jit import compiled, hot_loop
from lollop.numerics.threads import run_jobs
from lollop.worlds.gaits.descriptors import GAIT_TRAITS, measured
from lollop.worlds.springs import physics
from lollop.worlds.springs.batch import Batch
from lollop.worlds.springs.packing import POINTS, Entrant, Lineup, Room, pack, packed
from lollop.worlds.springs.physics import Constants, advance
from lollop.worlds.springs.poses import MEASURES, measure_poses
from lollop.worlds.springs.rig import Rig
from lollop.worlds.springs.settings import Physics

# What is measured of an evaluation: its poses at the start, halfway and the end; then its gait.
POSES = 3 * MEASURES
NOTHING = np.zeros(POSES + len(GAIT_TRAITS))
LONGEST_HEAT = 200_000  # steps of all its batches, so that a signal is soon heard

_packed = compiled(packed)


def group_by_topology(rigs: Sequence[Rig], width: int) -> list[list[int]]:
    """Indices for each batch, the largest bodies first. It changes speed, never results."""
    order = sorted(range(len(rigs)), key=lambda i: (len(rigs[i].points), rigs[i].topology))[::-1]
    return [order[start : start + width] for start in range(0, len(order), width)]


def simulate_all(
    entrants: Sequence[Entrant], settings: Physics, width: int, threads: int, filming: bool = False
) -> Floats:
    """A row like `NOTHING` for each."""
    rows, constants = np.zeros((len(entrants), len(NOTHING))), physics.constants(settings)
    batches = group_by_topology([entrant.rig for entrant in entrants], width)

    def film(members: list[int]) -> None:
        batch = Batch([entrants[member] for member in members], settings, width)
        rows[members, POSES:] = measured(batch.films())
        rows[members, :POSES] = batch.finish().reshape(-1, POSES)

    def run(members: list[int]) -> None:
        lineup = Lineup.of([entrants[member] for member in members], settings.jitter)
        poses = np.zeros((3, len(members), MEASURES))
        run_heat(lineup, Room.of(lineup, width), width, constants, settings.steps, poses)
        rows[members, :POSES] = poses.transpose(1, 0, 2).reshape(-1, POSES)

    if filming:
        run_jobs(film, batches, threads)
    else:
        run_jobs(run, _heats(batches, threads, LONGEST_HEAT // settings.steps), threads)
    return rows


def _heats(batches: list[list[int]], threads: int, longest: int) -> list[list[int]]:
    """Long ones seldom need the GIL, and short ones at the end even out the threads."""
    heats, done = [], 0
    while left := len(batches) - done:
        count = max(min(left if threads == 1 else left // (threads + 1), longest), 1)
        heats.append([member for batch in batches[done : done + count] for member in batch])
        done += count
    return heats


@hot_loop
def run_heat(
    lineup: Lineup, room: Room, width: int, world: Constants, steps: int, poses: Floats
) -> None:
    for first in range(0, len(lineup.shakes), width):
        last, step = min(first + width, len(lineup.shakes)), 0
        state, model = _packed(room, pack(lineup, first, last, room))
        for moment in range(3):
            advance(state, model, world, step, steps * moment // 2)
            step, counts = steps * moment // 2, lineup.counts[POINTS][first:last]
            measure_poses(state.points, state.origin, counts, poses[moment][first:last])
