"""The generation loop: a scheme chooses parents, and a world breeds and evaluates offspring."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from itertools import chain

import numpy as np

from lollop.analysis.fitness import fitness_measures
from lollop.analysis.measures import measure_generation
from lollop.analysis.mrca import LivingTree
from lollop.analysis.mutation_effects import MutationEffects
from lollop.evolution.pool import Pool
from lollop.evolution.python_fitness import PythonFitness, make_evaluator
from lollop.evolution.reproduction import Offspring, Reproduction
from lollop.evolution.stagnation import Stagnation
from lollop.numerics.arrays import Ints
from lollop.numerics.streams import Stream
from lollop.numerics.threads import in_background
from lollop.replay.subject import jitter_keys
from lollop.selection.interface import NOBODY, Births
from lollop.settings.fields import trials_of
from lollop.settings.resolve import Settings, settings_of_run
from lollop.store.generation import Generation, Members, NullState, next_digest, outcome
from lollop.store.genomes import Edits, Snapshot
from lollop.store.history import History
from lollop.store.population import Population
from lollop.store.records import Header, Summary
from lollop.worlds.offspring import Mutations


class Evolution:
    """The state of a run in memory. The engine saves what `next_generation` returns."""

    def __init__(
        self, settings: Settings, header: Header, threads: int, fitness: PythonFitness | None = None
    ) -> None:
        self.settings = self._in_force = settings
        self.generation = 0  # the next one
        self._header = header
        self._threads, self.fitness = threads, fitness
        self._evaluator, self._scheme = make_evaluator(settings, fitness), settings.make_scheme()
        self._traits = list(header.traits)
        self._living = Population.nobody(len(self._traits))
        self._next_id = 0
        self._digest = ""
        self._tree = LivingTree()
        self._null: NullState | None = None
        self._prefetched: Future[Offspring] | None = None
        self.stagnation = Stagnation()

    def restore(self, history: History) -> None:
        """Restores the state at the end of a stored run's last generation."""
        values = None
        for last in history:
            self._tree.grow(last.number, last.born, last.parents[:, 0], last.living)
            if (stored := history.reader.settings_at(last.number)) is not values:
                values, settings = stored, settings_of_run(history.reader, last.number)
            self.stagnation.add_generation(last.summary.best, last.clean, settings)
        self.generation = last.number + 1
        self._living = history.population(last.living)
        self._next_id = history.reader.born_by(last.number)
        self._digest, self._null = last.summary.digest, last.null
        self._scheme.restore(last.scheme_state)

    def change(self, settings: Settings) -> None:
        """Sets the settings for the next generation. Only the last of several calls counts."""
        if settings != self.settings:
            self.settings, self._prefetched = settings, None

    def _apply_change(self) -> list[Offspring]:
        """Puts changed settings into force. Returns the births that this caused, if any.

        If the change alters the results of the living, they are replaced by exact copies with new
        results. Otherwise a survivor that was scored under easier physics might never be beaten.
        """
        old, living = self._in_force, self._living
        self._put_in_force()
        if not living.genomes or not self._outdates_the_living(old):
            return []
        parents = np.column_stack([living.ids, np.full_like(living.ids, NOBODY)])
        copies = Births(parents, np.ones(len(parents), bool))
        offspring = self._breed(copies, self._pool(), self.generation)()
        self._living, self._next_id = offspring.newborn, self._next_id + len(parents)
        return [offspring]

    def _put_in_force(self) -> None:
        scheme = self.settings.make_scheme()
        if type(scheme) is type(self._scheme):
            scheme.restore(self._scheme.save())
        self._evaluator = make_evaluator(self.settings, self.fitness)
        self._in_force, self._scheme = self.settings, scheme

    def _outdates_the_living(self, old: Settings) -> bool:
        """Whether the settings in force give any of the living other results than `old` did."""
        new, living = self._in_force, self._living
        same_trials = trials_of(old.values) == trials_of(new.values)
        if same_trials and old.world_settings == new.world_settings:
            return False
        keys = jitter_keys(old, living.ids)
        again = self._evaluator.evaluate(living.genomes, keys, self._threads)
        return bool(living.differs(again).any())

    def next_generation(self, will_continue: Callable[[], bool] = lambda: False) -> Generation:
        """Runs a generation. If `will_continue()`, the next one starts in the background."""
        started, before = time.perf_counter(), self._living
        rounds = [] if self._in_force is self.settings else self._apply_change()
        stream = Stream.of(self.settings.seed, "selection", self.generation)
        pool = self._pool()
        while True:
            births = self._scheme.ask(pool.candidates(), stream)
            prefetched, self._prefetched = self._prefetched, None
            offspring = (
                prefetched.result() if prefetched else self._breed(births, pool, self.generation)()
            )
            rounds.append(offspring)
            self._next_id += len(offspring.parents)
            pool.add(offspring.newborn)
            verdict = self._scheme.tell(pool.candidates(), len(offspring.parents))
            pool.keep(verdict.survives)
            if verdict.ends_generation:
                break
        self._living = pool.population()
        is_last = self.generation + 1 >= self.settings.generations
        # A Python function must be called on the user's thread, and in turn with their callback.
        if self._threads > 1 and not is_last and not self.fitness and will_continue():
            self._prefetch()
        generation = self._measure_and_record(before, rounds, started)
        self.generation += 1
        return generation

    def _prefetch(self) -> None:
        """Evaluates the next generation's first births while one core measures and saves."""
        scheme, number = self.settings.make_scheme(), self.generation + 1
        scheme.restore(self._scheme.save())  # a copy, as asking may alter what is yet to be saved
        stream = Stream.of(self.settings.seed, "selection", number)
        pool = self._pool()
        births = scheme.ask(pool.candidates(), stream)
        self._prefetched = in_background(self._breed(births, pool, number))

    def _pool(self) -> Pool:
        return Pool(self._living, self.settings.formula, self._traits)

    def _breed(self, births: Births, pool: Pool, generation: int) -> Callable[[], Offspring]:
        founders = None if generation else self._header.founders
        reproduction = Reproduction(self._evaluator, self.settings, founders, self._threads)
        return reproduction.breed(births, pool.genomes, self._next_id)

    def _effects(
        self, everyone: Population, parents: Ints, mutations: Mutations
    ) -> MutationEffects:
        return MutationEffects.compare(everyone, parents, mutations, self.settings.formula)

    def _measure_and_record(
        self, before: Population, rounds: list[Offspring], started: float
    ) -> Generation:
        number, living, formula = self.generation, self._living, self.settings.formula
        newborn = Population.joined([part.newborn for part in rounds])
        parents = np.concatenate([part.parents for part in rounds])
        mutations = Mutations.joined([part.mutations for part in rounds])
        parent_genomes = list(chain.from_iterable(part.first_parent_genomes for part in rounds))
        first_id = self._next_id - len(newborn.ids)

        carried = living.ids[living.ids < first_id]
        scored = Population.joined([living.only(carried), newborn])
        alive = np.zeros(len(scored.ids), bool)
        alive[scored.ids.searchsorted(living.ids)] = True
        members = Members(carried, alive, formula(scored.clean), formula(scored.jittered))

        self._tree.grow(number, newborn.ids, parents[:, 0], living.ids)
        mrca, fitness = self._tree.mrca(), members.fitness[alive]
        effects = self._effects(Population.joined([before, newborn]), parents[:, 0], mutations)
        stream = Stream.of(self.settings.seed, "measures", number)
        best, measures, self._null = measure_generation(
            living, fitness, effects, mrca, self._null, self._evaluator, stream, self._threads
        )
        best_outcome = outcome(living.clean, best, fitness[best], self._traits)
        # This is the order of the exported columns, so a new measure goes last.
        measures = dict.fromkeys(("best_fitness", "mean_fitness", "inferiority")) | measures
        measures["stagnation"] = self.stagnation.add_generation(
            best_outcome, newborn.clean, self.settings
        )
        measures |= fitness_measures(members, living.clean.ok, living.jittered.ok)
        measures["undefined_fitness_count"] = formula.count_undefined(newborn.jittered)

        results = newborn.clean, newborn.jittered
        self._digest = next_digest(self._digest, newborn.genomes, parents, results, living.ids)
        snapshot_due = (number + 1) % self._header.snapshot_every == 0
        return Generation(
            number=number,
            measures=measures,
            scheme_state=self._scheme.save(),
            parents=parents,
            mutations=mutations,
            edits=Edits.between(parent_genomes, newborn.genomes, self._evaluator.world.token_bytes),
            clean=newborn.clean,
            jittered=newborn.jittered,
            members=members,
            snapshot=Snapshot.of(living.genomes if snapshot_due else []),
            null=self._null,
            summary=Summary(
                first_id=first_id,
                births=len(newborn.ids),
                digest=self._digest,
                best_id=int(living.ids[best]),
                best=best_outcome,
                mrca_id=mrca.id if mrca else None,
                seconds=time.perf_counter() - started,
            ),
        )
