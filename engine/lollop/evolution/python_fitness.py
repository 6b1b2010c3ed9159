"""Fitness from a user's Python function.

The function's values become the trait `python_fitness`, which the run's formula names. So the run
file holds the values and no code, and selection and every reader treat them like any other trait.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lollop.errors import InputError
from lollop.numerics.arrays import Floats, Keys
from lollop.numerics.threads import run_jobs
from lollop.settings.resolve import Settings
from lollop.worlds.evaluator import PYTHON_FITNESS, Evaluator
from lollop.worlds.interface import Evaluation, Results, World
from lollop.worlds.trajectory import DEFAULT_INTERVAL, Trajectory, record_trajectory

TRAJECTORIES_PER_THREAD = 4


@dataclass(frozen=True)
class PythonFitness:
    function: Callable[..., Any]
    wants_trajectories: bool = False

    def scores(self, count: int, traits: dict[str, Floats], *others: object) -> Floats:
        """Calls the function, and checks that it returns `count` finite numbers."""
        name = f"The fitness function {getattr(self.function, '__name__', '')}".rstrip()
        try:
            returned = self.function(traits, *others)
        except Exception as error:
            known = f" The traits are {', '.join(traits)}." if type(error) is KeyError else ""
            raise InputError(f"{name} raised {error!r}.{known}") from error
        wanted = f"{name} must return one number for each of the {count} creatures"
        try:
            values = np.ma.filled(
                np.ma.asarray(returned).astype(float, casting="same_kind"), np.nan
            )
        except (TypeError, ValueError):
            raise InputError(f"{wanted}, not this {type(returned).__name__}.") from None
        if values.shape != (count,):
            got = f"an array of shape {values.shape}" if values.ndim else "a single number"
            raise InputError(f"{wanted}, not {got}.")
        if len(bad := np.flatnonzero(~np.isfinite(values))):
            raise InputError(
                f"{name} returned {values[bad[0]]} for {len(bad)} of {count} creatures, first at "
                f"index {bad[0]}. Fitness must be finite: give such creatures a low value."
            )
        return np.asarray(values)


def make_evaluator(settings: Settings, fitness: PythonFitness | None) -> Evaluator:
    return settings.make_evaluator() if fitness is None else ScoringEvaluator(settings, fitness)


class ScoringEvaluator(Evaluator):
    """Fills in the trait `python_fitness`. The function never sees a creature that failed."""

    def __init__(self, settings: Settings, fitness: PythonFitness) -> None:
        super().__init__(settings.make_world(), settings.traits, settings.values["gait_rules"])
        self._fitness = fitness

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        measured = super().evaluate(genomes, jitter_keys, threads)
        clean = self._scored(measured.clean, genomes, None, threads)
        if _equal(measured.clean, measured.jittered):
            return Evaluation(clean, clean)
        return Evaluation(clean, self._scored(measured.jittered, genomes, jitter_keys, threads))

    def _scored(
        self, results: Results, genomes: Sequence[bytes], keys: Keys | None, threads: int
    ) -> Results:
        if not len(rows := np.flatnonzero(results.ok)):
            return results
        # Indexing by rows copies, so the function cannot alter what is recorded.
        columns = {trait.name: results.traits[rows, n] for n, trait in enumerate(self.traits)}
        del columns[PYTHON_FITNESS.name]
        others: list[object] = []
        if self._fitness.wants_trajectories:
            chosen = [None] * len(rows) if keys is None else keys[rows].tolist()
            creatures = [(genomes[int(row)], key) for row, key in zip(rows, chosen, strict=True)]
            others.append(Trajectories(self.world, creatures, threads))
        traits = results.traits.copy()
        traits[rows, self.traits.index(PYTHON_FITNESS)] = self._fitness.scores(
            len(rows), columns, *others
        )
        return Results(results.status, traits)


class Trajectories(Sequence[Trajectory]):
    """Simulates each creature when it is asked for, as a whole generation may not fit in memory."""

    def __init__(
        self, world: World, creatures: Sequence[tuple[bytes, int | None]], threads: int
    ) -> None:
        self._world, self._creatures, self._threads = world, creatures, threads

    def __len__(self) -> int:
        return len(self._creatures)

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return record_trajectory(self._world.start(*self._creatures[index]), DEFAULT_INTERVAL)
        # They are started on this thread, because a world may keep a cache.
        started = [self._world.start(*creature) for creature in self._creatures[index]]
        return run_jobs(
            lambda one: record_trajectory(one, DEFAULT_INTERVAL), started, self._threads
        )

    def __iter__(self) -> Iterator[Trajectory]:
        size = TRAJECTORIES_PER_THREAD * self._threads
        for start in range(0, len(self), size):
            yield from self[start : start + size]


def _equal(one: Results, other: Results) -> bool:
    return np.array_equal(one.status, other.status) and np.array_equal(one.traits, other.traits)
