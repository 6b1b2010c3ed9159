"""Evaluating genomes in a world, and picking from the results the traits that a run records."""

from collections.abc import Callable, Sequence

import numpy as np

from lollop.numerics.arrays import Floats, Keys
from lollop.numerics.threads import run_jobs
from lollop.worlds.gaits.descriptors import GAIT_TRAITS, classify_by_first_rules, describe_gaits
from lollop.worlds.interface import Evaluation, Film, Results, Trait, World
from lollop.worlds.trials import traits_of

CREATURES_PER_JOB = 8
PYTHON_FITNESS = Trait("python_fitness", "", "what the run's Python function gave it at birth")


class Evaluator:
    """Returns results whose columns are `traits`, matched by name to those that the world measures.

    If `traits` includes the gait descriptors, each creature's motion is recorded for them too.
    No world measures `PYTHON_FITNESS`, so that column is 0 unless a subclass fills it in.
    """

    def __init__(self, world: World, traits: Sequence[Trait], gait_rules: int = 1) -> None:
        self.world, self.traits = world, tuple(traits)
        self._with_gaits = GAIT_TRAITS[0] in self.traits
        # The worlds label gaits by the newest rules.
        self._relabels = self._with_gaits and gait_rules == 1
        measured = [trait.name for trait in (*traits_of(world), *GAIT_TRAITS)]
        self._columns = [measured.index(t.name) for t in self.traits if t != PYTHON_FITNESS]

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        evaluate = self._evaluate_with_gaits if self._with_gaits else self.world.evaluate
        evaluation = evaluate(genomes, jitter_keys, threads)
        return Evaluation(self.recorded(evaluation.clean), self.recorded(evaluation.jittered))

    def complete(self, finished: Results, genome: bytes, jitter_key: int | None) -> Results:
        """Turns one creature's `Simulation.finish` into what `evaluate` would return."""
        if self._with_gaits:  # from a second simulation, as the first is already at its end
            finished = _append_gaits(finished, self._gaits([genome], [jitter_key], threads=1))
        return self.recorded(finished)

    def recorded(self, results: Results) -> Results:
        """Picks the columns of `traits` from the world's own results."""
        traits = results.traits.take(self._columns, axis=1)
        if self._relabels:
            traits[:, -1] = classify_by_first_rules(traits[:, -len(GAIT_TRAITS) :])
        if PYTHON_FITNESS in self.traits:
            traits = np.insert(traits, self.traits.index(PYTHON_FITNESS), 0.0, axis=1)
        return Results(results.status, traits)

    def _evaluate_with_gaits(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        if evaluation := self.world.evaluate_with_gaits(genomes, jitter_keys, threads):
            return evaluation
        evaluation = self.world.evaluate(genomes, jitter_keys, threads)
        gaits = jittered_gaits = self._gaits(genomes, [None] * len(genomes), threads)
        if jitter_keys is not None and evaluation.jittered is not evaluation.clean:
            jittered_gaits = self._gaits(genomes, jitter_keys.tolist(), threads)
        clean = _append_gaits(evaluation.clean, gaits)
        return Evaluation(clean, _append_gaits(evaluation.jittered, jittered_gaits))

    def _gaits(self, genomes: Sequence[bytes], keys: Sequence[int | None], threads: int) -> Floats:
        def measure(row: int) -> Floats:
            return describe_gaits([self.world.start(genomes[row], keys[row]).film()])

        return np.concatenate(run_jobs(measure, range(len(genomes)), threads))


def evaluate_while_filming(
    film_batch: Callable[[Sequence[bytes]], tuple[Results, Sequence[Film | None]]],
    genomes: Sequence[bytes],
    threads: int,
) -> Evaluation:
    """`evaluate_with_gaits` for a world without jitter, which needs one simulation a creature."""

    def evaluate(start: int) -> Results:
        results, films = film_batch(genomes[start : start + CREATURES_PER_JOB])
        return _append_gaits(results, describe_gaits(films))

    results = Results.joined(run_jobs(evaluate, range(0, len(genomes), CREATURES_PER_JOB), threads))
    return Evaluation(results, results)


def _append_gaits(results: Results, gaits: Floats) -> Results:
    return Results(results.status, np.hstack([results.traits, gaits * results.ok[:, None]]))
