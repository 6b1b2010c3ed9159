"""A world whose traits end with the descriptors. Without it, nothing is filmed."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from lollop.numerics.arrays import Floats, Keys
from lollop.numerics.threads import run_jobs
from lollop.worlds.gaits.descriptors import GAIT_TRAITS, describe
from lollop.worlds.interface import Evaluation, Results, Simulation, World

JOB = 8  # creatures


def described(world: World) -> World:
    return cast(World, _DescribedWorld(world))


class _DescribedWorld:
    def __init__(self, world: World) -> None:
        self._world, self.traits = world, (*world.traits, *GAIT_TRAITS)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._world, name)

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        if own := self._world.evaluate_with_gaits(genomes, jitter_keys, threads):
            return own
        jobs = [genomes[start : start + JOB] for start in range(0, len(genomes), JOB)]
        results = Results.joined(run_jobs(self._one_by_one, jobs, threads))
        return Evaluation(results, results)

    def _one_by_one(self, genomes: Sequence[bytes]) -> Results:
        simulations = [self._world.start(genome) for genome in genomes]
        gaits = describe([simulation.film() for simulation in simulations])
        results = Results.joined([simulation.finish() for simulation in simulations])
        return Results(results.status, np.hstack([results.traits, gaits * results.ok[:, None]]))

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        """A replay may be scrubbed, so its descriptors come from a second simulation."""
        simulation, world = self._world.start(genome, jitter_key), self._world
        finish, gaits = simulation.finish, list[Floats]()

        def finish_described() -> Results:
            results = finish()
            if not gaits:
                gaits.append(describe([world.start(genome, jitter_key).film()]))
            return Results(
                results.status, np.hstack([results.traits, gaits[0] * results.ok[:, None]])
            )

        simulation.finish = finish_described  # type: ignore[method-assign]
        return simulation
