"""Unpacking a run file's generations, and recovering any individual's results and genome."""

import functools
import re
from collections.abc import Iterator

from lollop.errors import InputError
from lollop.numerics.arrays import Floats, Ints
from lollop.numerics.ranks import failures_last
from lollop.store.best_ever import BestEverIndex
from lollop.store.generation import NO_PARENT, Generation, Members, group_of, outcome
from lollop.store.population import Population
from lollop.store.reader import RunReader
from lollop.store.records import Creature
from lollop.text import quoted
from lollop.worlds.interface import Results
from lollop.worlds.offspring import Mutation

_WHO = re.compile(r"#?(\d{1,18})|(best[-_]?ever|best|mrca)(?:@(\d{1,18}))?")


class History:
    def __init__(self, reader: RunReader) -> None:
        self.reader = reader
        self.generation = functools.lru_cache(maxsize=64)(self._read_generation)
        self.best_ever = BestEverIndex(reader).at

    def __iter__(self) -> Iterator[Generation]:
        return map(self._read_generation, range(self.reader.generations))

    def last_generation(self) -> int:
        if self.reader.generations == 0:
            raise InputError(f"{self.reader.path} holds no whole generation yet. Resume it first.")
        return self.reader.generations - 1

    def find(self, who: int | str) -> tuple[int, int]:
        """The id that `who` names, and the generation whose fitness it is to be shown with."""
        last = self.last_generation()
        match = _WHO.fullmatch(str(who).replace(" ", "").lower().removesuffix(".0"))
        if not match:
            raise InputError(
                f"{quoted(str(who))} names nobody. Use an id, best, best-ever, mrca or best@N."
            )
        generation = int(match[3] or last)
        if generation > last:
            raise InputError(f"There is no generation {generation}. The run has 0 to {last}.")
        summary = self.reader.summary(generation)
        if match[2] == "best":
            return summary.best_id, generation
        if match[2] and match[2].endswith("ever"):
            record = self.best_ever(generation)
            return (record.id, record.generation) if record else (summary.best_id, generation)
        individual = int(match[1]) if match[1] else summary.mrca_id
        if individual is None:
            raise InputError(f"Generation {generation} has no MRCA: several founders' lines live.")
        if individual >= (born := self.reader.born_by(last)):
            raise InputError(f"There is no individual {individual}. Ids run from 0 to {born - 1}.")
        return individual, self.reader.birth_generation(individual)

    def members(self, number: int) -> Members:
        """Quicker than `generation`, as it unpacks only what it needs."""
        try:
            members: Members = group_of(self.reader.record(number), "members")
        except ValueError as error:
            raise self.reader.damage_at(number, error) from None
        return members

    def living_fitness(self, number: int) -> Floats:
        """The clean fitness of a generation's living, with failures last."""
        generation = self.generation(number)
        ok = self.results(generation.living)[0].ok
        return failures_last(generation.members.fitness[generation.members.alive], ok)

    def birth(self, individual: int) -> tuple[Generation, int]:
        """Returns the generation of an individual's birth, and its row among the births."""
        number = self.reader.birth_generation(individual)
        if number < self.reader.generations:
            generation = self.generation(number)
            if individual >= generation.summary.first_id:
                return generation, individual - generation.summary.first_id
        raise self.reader.damage_at(number, f"the birth of {individual} is missing")

    def mutations(self, individual: int) -> list[Mutation]:
        """Quicker than `birth`, as it unpacks only what it needs."""
        number = self.reader.birth_generation(individual)
        record, kinds = self.reader.record(number), len(self.reader.header.mutation_kinds)
        try:
            mutations = group_of(record, "mutations").of_birth(individual - record.summary.first_id)
            if not all(0 <= mutation.kind < kinds for mutation in mutations):
                raise ValueError("a value is out of range")
        except (ValueError, IndexError) as error:
            raise self.reader.damage_at(number, error) from None
        return list(mutations)

    def creature(self, who: int | str) -> Creature:
        individual, number = self.find(who)
        birth, row = self.birth(individual)
        shown, header = self.generation(number), self.reader.header
        member = shown.member_ids.searchsorted(individual)
        traits, members = list(header.traits), shown.members
        return Creature(
            model_version=header.model_version,
            settings=self.reader.settings_at(birth.number),
            genome=self.genomes([individual])[0],
            id=individual,
            generation=birth.number,
            clean=outcome(birth.clean, row, members.fitness[member], traits),
            jittered=outcome(birth.jittered, row, members.jittered_fitness[member], traits),
            platform=header.platform,
        )

    def results(self, ids: Ints) -> tuple[Results, Results]:
        """Returns the clean and the jittered results. `ids` must be in rising order."""
        empty = Population.nobody(len(self.reader.header.traits))
        clean, jittered = [empty.clean], [empty.jittered]
        while len(ids):
            birth = self.birth(int(ids[0]))[0]
            count = ids.searchsorted(birth.born[-1], "right")
            rows, ids = ids[:count] - birth.summary.first_id, ids[count:]
            clean.append(birth.clean.take(rows))
            jittered.append(birth.jittered.take(rows))
        return Results.joined(clean), Results.joined(jittered)

    def population(self, ids: Ints) -> Population:
        return Population(ids, self.genomes(ids.tolist()), *self.results(ids))

    def genomes(self, ids: list[int]) -> list[bytes]:
        """Walks back along first parents to a snapshot, then applies the edits forwards."""
        known, interval = {NO_PARENT: b""}, self.reader.header.snapshot_every
        snapshots_read = set()
        for individual in ids:
            snapshot = self.reader.birth_generation(individual) // interval * interval - 1
            if snapshot >= 0 and snapshot not in snapshots_read:
                snapshots_read.add(snapshot)
                generation = self.generation(snapshot)
                living = generation.living.tolist()
                known |= zip(living, generation.snapshot.genomes(), strict=False)
            line, ancestor = [], individual
            while ancestor not in known:
                birth, row = self.birth(ancestor)
                line.append((ancestor, birth.edits, row))
                ancestor = int(birth.parents[row, 0])
            genome = known[ancestor]
            for descendant, edits, row in reversed(line):
                genome = known[descendant] = edits.apply(row, genome)
        return [known[individual] for individual in ids]

    def _read_generation(self, number: int) -> Generation:
        header = self.reader.header
        try:
            generation = Generation.from_record(number, self.reader.record(number))
            generation.check(len(header.traits), len(header.mutation_kinds))
        except ValueError as error:
            raise self.reader.damage_at(number, error) from None
        return generation
