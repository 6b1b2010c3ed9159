"""Several trials an evaluation in a world that has jitter but no task."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lollop.numerics.arrays import Keys
from lollop.tasks.course import split_keys
from lollop.worlds.compiled import CompiledWorld
from lollop.worlds.interface import Evaluation, Results, Simulation, World
from lollop.worlds.trials import TrialSeries, combine_trials


def may_jitter(world: World) -> bool:
    """Returns False for a world that is known to ignore jitter keys."""
    return not isinstance(world, CompiledWorld) and type(world).evaluate is not World.evaluate


class RepeatedWorld:
    """Stands in for a world, and gives each jittered evaluation several trials, each jittered anew.

    Without jitter all trials would be equal, so the clean results still come from one.
    """

    def __init__(self, world: World, trials: int, combine: str) -> None:
        self._world, self._trials, self._combine = world, trials, combine

    def __getattr__(self, name: str) -> Any:
        return getattr(self._world, name)

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        if jitter_key is None:
            return self._world.start(genome)
        keys = split_keys(np.array([jitter_key], np.uint64), self._trials)[0].tolist()
        return TrialSeries([self._world.start(genome, key) for key in keys], self._combine)

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        if jitter_keys is None:
            return self._world.evaluate(genomes, None, threads)
        return self._combined(self._world.evaluate(*self._repeated(genomes, jitter_keys), threads))

    def evaluate_with_gaits(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation | None:
        if jitter_keys is None:
            return self._world.evaluate_with_gaits(genomes, None, threads)
        trials = self._world.evaluate_with_gaits(*self._repeated(genomes, jitter_keys), threads)
        return trials and self._combined(trials)

    def _repeated(self, genomes: Sequence[bytes], jitter_keys: Keys) -> tuple[list[bytes], Keys]:
        repeated = [genome for genome in genomes for _ in range(self._trials)]
        return repeated, split_keys(jitter_keys, self._trials).ravel()

    def _combined(self, trials: Evaluation) -> Evaluation:
        firsts = np.arange(0, len(trials.clean.status), self._trials)
        combined = combine_trials(trials.jittered, self._trials, self._combine)
        # Gait descriptors follow the world's own traits, and describe the first trial.
        count = len(self._world.traits)
        gaits = trials.jittered.traits[firsts, count:] * combined.ok[:, None]
        traits = np.hstack([combined.traits[:, :count], gaits])
        return Evaluation(trials.clean.take(firsts), Results(combined.status, traits))
