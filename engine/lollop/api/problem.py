"""Problem: a world, a task and a fitness, for an optimiser of the user's own to search."""

import copy
import os
import threading
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lollop.analysis.pitfalls import UNUSED_MATE, ignores_mates
from lollop.api.arguments import (
    AnyPath,
    Fitness,
    Seed,
    advising_overwrite,
    as_changes,
    as_count,
    as_function,
    as_integers,
    as_keys,
    as_path,
    as_preset,
    as_task,
    check_function_is_used,
    formula_for,
    names_a_file,
)
from lollop.api.batch import Batch, batch_of
from lollop.api.genome import Genome, GenomeSource, genome_bytes, genomes_bytes
from lollop.api.recording import Recording
from lollop.api.runs import name_in_file
from lollop.errors import InputError
from lollop.evolution.python_fitness import make_evaluator
from lollop.numerics.arrays import Floats
from lollop.numerics.streams import Stream, stream_keys, uniforms
from lollop.numerics.threads import thread_count
from lollop.presets import DEFAULT_PRESET
from lollop.reading import find_file, open_subject
from lollop.run.creation import draw_seed
from lollop.run.recorder import Recorder
from lollop.selection.interface import NOBODY
from lollop.settings.resolve import Settings, check_has_function, load_settings
from lollop.store.population import Population
from lollop.worlds import world_type
from lollop.worlds.evaluator import Evaluator
from lollop.worlds.vectors import VectorForm, vector_form


class Problem:
    """Makes, varies and evaluates genomes, and leaves the search to you.

    Wherever a method takes genomes, their texts serve too. A `seed` is a whole number, a numpy
    Generator to draw one from, or None for a fresh one. A Problem can be pickled, and can be
    used by several threads at once.

    Args:
        preset: The name of a preset, or the path of a settings file.
        task: The name of a built-in task, or the path of a task's file.
        settings: Other changes to the preset by dotted key, such as {"physics.seconds": 30}.
        fitness: A formula or a function, as for `evolve`, instead of the preset's formula.
        trajectories: Whether the fitness function also takes trajectories, as for `evolve`.
        body: A creature of voxels, blocks or Polyminis whose body is frozen, so that only brains
            vary: a Genome or its text, a genome file, a creature file, or a run (for its best).
        threads: How many threads evaluate a batch; by default, all cores.
    """

    def __init__(
        self,
        preset: AnyPath = DEFAULT_PRESET,
        *,
        task: AnyPath | None = None,
        settings: Mapping[str, Any] | None = None,
        fitness: Fitness | None = None,
        trajectories: bool = False,
        body: Genome | AnyPath | None = None,
        threads: int | None = None,
    ) -> None:
        self._function = as_function(fitness, trajectories)
        changes = as_changes(settings, task=as_task(task))
        resolved = load_settings(as_preset(preset), formula_for(fitness, changes), draw_seed())
        if resolved.is_ecosystem:
            raise InputError(
                f"The world {resolved.values['world']} is an ecosystem: its creatures live "
                "together and have no fitness, so it cannot be a Problem. Use lollop.evolve."
            )
        if resolved.contest:
            raise InputError(
                "A contest scores a creature against opponents that evolve too, so it cannot be a "
                "Problem. Use lollop.evolve."
            )
        check_function_is_used(resolved, self._function)
        check_has_function(resolved, self._function is not None)
        self._body = None if body is None else _body_bytes(body, resolved)
        if body is not None:
            if "freeze" not in resolved.values:
                raise InputError(
                    f"The world {resolved.values['world']} does not keep body and brain apart. "
                    "Leave out body, or choose voxels, blocks or polyminis."
                )
            resolved = resolved.for_new_run({"freeze": ["body"]})
        self._source, self._name = GenomeSource(resolved.values), Path(preset).stem
        self._threads = None if threads is None else thread_count(threads)

    def __repr__(self) -> str:
        return f"<Problem {self._name!r}, fitness {self._source.values['fitness']!r}>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _CACHED}

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of the settings, by dotted key."""
        return copy.deepcopy(self._source.values)

    def genome(self, text: str) -> Genome:
        """Returns the genome that `text` describes. This is the inverse of `str(genome)`."""
        return Genome(genome_bytes(text, "text", self._source.settings), self._source)

    def random(self, count: int, *, seed: Seed = None) -> list[Genome]:
        """Returns `count` random genomes. With a frozen body, their vectors are drawn uniformly."""
        keys = as_keys(seed, "random", as_count(count, "count"))
        if self._body is not None:
            return self._wrapped(self._form.genomes(uniforms(keys, self._form.size)))
        world = self._evaluator().world
        return self._wrapped([world.random_genome(Stream(key)) for key in keys.tolist()])

    def mutate(self, genomes: Iterable[Genome | str], *, seed: Seed = None) -> list[Genome]:
        """Returns a child of each genome, mutated at the rates that the settings give."""
        return self._children([[genome] for genome in self._bytes(genomes, "genomes")], seed)

    def cross(
        self, first: Iterable[Genome | str], second: Iterable[Genome | str], *, seed: Seed = None
    ) -> list[Genome]:
        """Returns a child of each pair from the two lists, crossed and then mutated.

        Springs are crossed only with the setting `mutation.crossover`. Without it, this warns.
        """
        ones, others = self._bytes(first, "first"), self._bytes(second, "second")
        if len(ones) != len(others):
            raise InputError(
                f"first has {len(ones)} genomes, and second {len(others)}. Match them."
            )
        if ignores_mates(self._source.values):
            warnings.warn(UNUSED_MATE, stacklevel=2)
        return self._children([list(pair) for pair in zip(ones, others, strict=True)], seed)

    def evaluate(
        self, genomes: Iterable[Genome | str], *, jitter: ArrayLike | None = None
    ) -> Batch:
        """Simulates the genomes, and returns their results.

        Args:
            genomes: Any number of genomes. A genome's traits do not depend on the others.
            jitter: By default all meet the same undisturbed trials, and get their clean results.
                A whole number seeds other trials, the same for all; or give one for each genome.
        """
        data, evaluator, keys = self._bytes(genomes, "genomes"), self._evaluator(), None
        if jitter is not None:
            seeds = as_integers(jitter, "jitter")
            if seeds.shape not in ((), (len(data),)):
                raise InputError(
                    f"jitter must be one number, or one for each of the {len(data)} genomes."
                )
            keys = stream_keys(0, "problem/jitter", np.broadcast_to(seeds, len(data)))
        results = Population.nobody(len(evaluator.traits)).clean
        if data:
            evaluation = evaluator.evaluate(data, keys, thread_count(self._threads))
            results = evaluation.clean if keys is None else evaluation.jittered
        return batch_of(data, results, np.full(len(data), NOBODY), self._source)

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        """The lowest and the highest vector. Every element runs from 0 to 1."""
        return np.zeros(self._form.size), np.ones(self._form.size)

    def from_vectors(self, vectors: ArrayLike) -> list[Genome]:
        """Returns a genome for each row of `vectors`.

        Values are clipped to the bounds, and rounded to those that a genome can hold.
        NaN and infinity are refused.
        """
        size = self._form.size
        try:
            rows = np.asarray(vectors).astype(float, casting="same_kind")
        except (TypeError, ValueError):
            raise InputError(f"vectors must be rows of {size} numbers each.") from None
        if rows.shape == (0,):
            return []
        if rows.shape[1:] != (size,):
            advice = " For one vector, pass [vector]." if rows.shape == (size,) else ""
            raise InputError(f"vectors must have the shape (n, {size}), not {rows.shape}.{advice}")
        if len(bad := np.argwhere(~np.isfinite(rows))):
            row, column = bad[0]
            raise InputError(f"vectors[{row}, {column}] is {rows[row, column]}. It must be finite.")
        return self._wrapped(self._form.genomes(np.clip(rows, 0, 1)))

    def to_vectors(self, genomes: Iterable[Genome | str]) -> Floats:
        """Returns an array with a row for each genome. This is the inverse of `from_vectors`."""
        return self._form.vectors(self._bytes(genomes, "genomes"))

    def record(
        self,
        out: AnyPath | None = None,
        *,
        generations: int | None = None,
        overwrite: bool = False,
        append: bool = False,
    ) -> Recording:
        """Starts a run file, and returns the `Recording` that writes batches to it.

        Args:
            out: The file to write. By default the run gets a new name in the saves folder.
            generations: How many batches you expect in all, for the dashboard's progress bar.
            overwrite: Whether `out` may replace an existing file.
            append: Whether to add to the recording at `out`, if there is one. It must have this
                Problem's settings, and its ids stay valid.
        """
        settings = self._source.settings
        if generations is not None:
            settings = settings.changed({"generations": generations})
        path = None if out is None else as_path(out, "out")
        if append and (overwrite or path is None):
            raise InputError("To append, name the file as out, and leave out overwrite.")
        function, threads = self._function, thread_count(self._threads)
        if append and path and os.path.lexists(path):
            total = None if generations is None else settings.generations
            recorder = Recorder.open(path, settings, total, function, threads)
        else:
            with advising_overwrite():
                recorder = Recorder.create(settings, self._name, path, overwrite, function, threads)
        return Recording(recorder, self._source, total_is_known=generations is not None)

    def _bytes(self, genomes: Iterable[Genome | str], name: str) -> list[bytes]:
        return genomes_bytes(genomes, name, self._source.settings)

    def _wrapped(self, genomes: list[bytes]) -> list[Genome]:
        return [Genome(genome, self._source) for genome in genomes]

    def _children(self, parents: list[list[bytes]], seed: Seed) -> list[Genome]:
        keys = as_keys(seed, "birth", len(parents))
        return self._wrapped(
            self._evaluator().world.breed(parents, keys).genomes if parents else []
        )

    def _evaluator(self) -> Evaluator:
        """Each thread has its own, because a world may keep caches and workspaces."""
        local = self._per_thread
        if not hasattr(local, "evaluator"):
            local.evaluator = make_evaluator(self._source.settings, self._function)
        evaluator: Evaluator = local.evaluator
        return evaluator

    @cached_property
    def _per_thread(self) -> threading.local:
        return threading.local()

    @cached_property
    def _form(self) -> VectorForm:
        settings = self._source.settings
        return vector_form(world_type(self._source.world_name)(settings.world_settings), self._body)


def _body_bytes(body: Any, settings: Settings) -> bytes:
    if names_a_file(body):
        path = find_file(as_path(body, "body"), "run or file")
        subject = open_subject(path, name_in_file(body), None)
        body = Genome(subject.genome, GenomeSource(subject.settings.values))
    return genome_bytes(body, "body", settings)


_CACHED = ("_per_thread", "_form")
