"""Evaluating genomes, and turning a finished trial into traits."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from lollop.numerics.arrays import Keys
from lollop.numerics.lanes import native_width
from lollop.numerics.threads import run_jobs
from lollop.worlds.interface import Evaluation
from lollop.worlds.trait_records import blank_records, results_of
from lollop.worlds.voxels import trial
from lollop.worlds.voxels.building import build, cropped
from lollop.worlds.voxels.development import develop
from lollop.worlds.voxels.genome import TOKEN_BYTES, GenomeHeader
from lollop.worlds.voxels.settings import VoxelsSettings
from lollop.worlds.voxels.state import PROGRESS, VoxelCreature, VoxelParams, params_of
from lollop.worlds.voxels.traits import TRAITS

HELD_OUT_KEY = 2013  # of the clean trial's turns, which selection never sees
STANDARD_GRAVITY = 9.81  # m/s²
SHORTEST_APPROACH = 0.01  # lattice lengths, so that the cost of going nowhere is finite


class TrialRunner:
    """Builds creatures and runs their trials. `width` is the number of lanes."""

    def __init__(self, settings: VoxelsSettings, width: int | None = None) -> None:
        self.params, self.width = params_of(settings), width or native_width()

    def evaluate(self, genomes: Sequence[bytes], keys: Keys | None, threads: int) -> Evaluation:
        clean, jittered = (blank_records(TRAITS, len(genomes)) for _ in range(2))

        def run_trials(row: int) -> None:
            creature, params = self.creature_of(genomes[row]), self.params
            # Both trials are the same up to the first turn, so that part is simulated once.
            trial.advance(creature, params, min(params.first_turn - 1, params.steps), True)
            if keys is not None:
                saved = [array.view(np.uint8).copy() for array in creature]
                creature.stream[0] = keys[row]
                trial.advance(creature, params, params.steps, True)
                measure(genomes[row], creature, params, jittered[row])
                for array, values in zip(creature, saved, strict=True):
                    array.view(np.uint8)[...] = values
            creature.stream[0] = HELD_OUT_KEY
            trial.advance(creature, params, params.steps, True)
            measure(genomes[row], creature, params, clean[row])

        run_jobs(run_trials, range(len(genomes)), threads)
        results = results_of(clean)
        return Evaluation(results, results if keys is None else results_of(jittered))

    def creature_of(self, genome: bytes) -> VoxelCreature:
        return build(GenomeHeader.of(genome), cropped(develop(genome)), self.params, self.width)


def measure(genome: bytes, creature: VoxelCreature, params: VoxelParams, result: Any) -> None:
    """Writes the status and the traits into one of `blank_records`."""
    progress = dict(zip(PROGRESS.names or (), creature.progress[0].item(), strict=True))
    if progress["status"] and not progress["ended"]:  # a replay may blow up after its trial
        result["status"] = progress["status"]
        return
    samples, length = max(progress["samples"], 1), progress["lattice_length"]
    dt, measured_steps, size = params.time_step, samples * params.interval, params.voxel_size
    voxel_mass = params.density * size * size * size
    work = progress["work"] * voxel_mass / (dt * dt)
    weight = progress["voxels"] * voxel_mass * STANDARD_GRAVITY
    approach = max(progress["approach"], SHORTEST_APPROACH * length)
    x, z = progress["travel_x"], progress["travel_z"]
    result["speed"] = progress["approach"] / length / (measured_steps * dt)
    result["completed"] = measured_steps / (params.steps - params.settling)
    result["distance"] = math.sqrt(x * x + z * z)
    result["airborne"] = progress["airborne"] / samples
    result["upright"] = progress["upright"] / samples
    result["lean"] = math.sqrt(progress["lean"] / samples)
    result["work"] = work
    result["cost_of_transport"] = work / (weight * approach)
    result["genome_length"] = len(genome) // TOKEN_BYTES
    for name in ("frequency", "arch", "voxels", "muscles"):
        result[name] = progress[name]
