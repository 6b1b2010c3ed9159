"""Genomes that are a fixed array of real genes from 0 to 1, as in Ventrella's worlds."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar

import numpy as np

from lollop.errors import DamagedFileError, InputError
from lollop.numerics.arrays import Bools, Floats, Keys
from lollop.numerics.streams import Stream, uniforms
from lollop.schema import Table, about
from lollop.text import choose, quoted
from lollop.worlds.genome_lines import GenomeLines
from lollop.worlds.interface import World
from lollop.worlds.offspring import Brood, Mutations

GENE, ONE = np.dtype("<u2"), 10_000  # a gene is kept in ten-thousandths
MUTATION_KINDS = ("crossover", "nudge", "reset")
CROSSOVER, NUDGE, RESET = range(len(MUTATION_KINDS))

_NUMBER = re.compile(r"\+?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE | re.ASCII)


class Breeding(Table):
    """The settings of crossover and mutation for `Genes`."""

    crossovers: Annotated[
        float, about("Changes from one parent to the other, on average.", ge=0, le=1000)
    ] = 3.0
    rate: Annotated[float, about("Chance that a gene mutates.", ge=0, le=1)] = 0.04
    nudge: Annotated[float, about("The most that a mutation moves a gene.", ge=0, le=1)] = 0.25
    reset: Annotated[float, about("Share of mutations that redraw a gene.", ge=0, le=1)] = 0.15


class Genes:
    """The layout of a genome: `groups` maps each group's name to the names of its genes."""

    def __init__(self, world: str, groups: Mapping[str, Sequence[str]]) -> None:
        self._world, self._places, self.count = world, dict[str, dict[str, int]](), 0
        for group, names in groups.items():
            self._places[group] = {name: self.count + n for n, name in enumerate(names)}
            self.count += len(names)

    def random(self, stream: Stream) -> bytes:
        """Returns a genome whose genes are drawn uniformly from `stream`."""
        return stream.integers(ONE + 1, self.count).astype(GENE).tobytes()

    def values(self, genomes: Sequence[bytes]) -> Floats:
        """Returns the genes, from 0 to 1, with a row for each genome."""
        if any(len(genome) != self.count * GENE.itemsize for genome in genomes):
            raise DamagedFileError(
                "A stored genome has too few genes or too many. Use another copy."
            )
        values: Floats = np.frombuffer(b"".join(genomes), GENE).reshape(-1, self.count) / ONE
        return np.minimum(values, 1.0)

    def breed(self, parents: Sequence[Sequence[bytes]], keys: Keys, rules: Breeding) -> Brood:
        """Like `World.breed`: takes runs of genes from each parent in turn, then mutates them."""
        first, second = (self.values([pair[end] for pair in parents]) for end in (0, -1))
        draws = uniforms(keys, 3 * self.count).reshape(-1, 3, self.count)
        crossing, mutating, size = draws.swapaxes(0, 1)
        mated = np.array([len(pair) > 1 for pair in parents], bool)[:, None]
        crosses = mated & (crossing * self.count < rules.crossovers)
        genes = np.where(crosses.cumsum(axis=1) % 2, second, first)
        resets = mutating < rules.rate * rules.reset
        nudges = (mutating < rules.rate) & ~resets
        signed = 2 * size - 1
        # Squared, so that most are small; and reflected at 0 and 1, so that none pile up there.
        nudged = 1 - np.abs(1 - np.abs(genes + rules.nudge * signed * np.abs(signed)))
        genes = np.select([resets, nudges], [size, nudged], genes)
        births, places, kinds = np.nonzero(np.stack([crosses, nudges, resets], axis=2))
        mutations = Mutations(np.bincount(births, minlength=len(keys)), kinds, places)
        return Brood([row.tobytes() for row in np.rint(genes * ONE).astype(GENE)], mutations)

    def to_text(self, genome: bytes) -> str:
        """Returns the genome as text, with a line for each group."""
        values, lines = self.values([genome])[0], [f"world {self._world}"]
        for group, places in self._places.items():
            genes = " ".join(f"{name}={values[place]:.4f}" for name, place in places.items())
            lines.append(f"{group} {genes}")
        return "\n".join(lines) + "\n"

    def from_text(self, text: str, source: str) -> bytes:
        """Returns the genome that `text` describes. A gene that the text omits is 0.5.

        Raises `InputError` with `source`, such as a file's name, and the line at fault.
        """
        genes: dict[int, int] = {}
        with GenomeLines(re.sub("[=,]", " ", text), source, self._world) as lines:
            for line in lines:
                self._read_group(line.lower().split(), genes)
        return np.array([genes.get(n, ONE // 2) for n in range(self.count)], GENE).tobytes()

    def _read_group(self, words: list[str], genes: dict[int, int]) -> None:
        places = self._places[choose(words[0], self._places, "group of genes")]
        if len(words) % 2 == 0:
            raise InputError(f"Write each gene as name=value, as in {next(iter(places))}=0.5")
        for name, value in zip(words[1::2], words[2::2], strict=True):
            place = places[choose(name, places, "gene")]
            if not _NUMBER.fullmatch(value) or float(value) > 1:
                raise InputError(f"A gene is a number from 0 to 1, not {quoted(value)}.")
            if place in genes:
                raise InputError(f"The gene {quoted(name)} is given twice. Keep one.")
            genes[place] = round(float(value) * ONE)


class GenesWorld(World):
    """Supplies founders, breeding, knockouts and text for `genes`. Needs a table `breeding`."""

    genes: ClassVar[Genes]
    token_bytes = GENE.itemsize
    mutation_kinds = MUTATION_KINDS

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    def founder(self, stream: Stream) -> bytes:
        return self.genes.random(stream)

    def without(self, genome: bytes, tokens: Bools) -> bytes:
        """Returns the genome with the marked genes set to 0.5."""
        return np.where(tokens, ONE // 2, np.frombuffer(genome, GENE)).astype(GENE).tobytes()

    def breed(self, parents: Sequence[Sequence[bytes]], keys: Keys) -> Brood:
        return self.genes.breed(parents, keys, self.settings.breeding)

    def to_text(self, genome: bytes) -> str:
        return self.genes.to_text(genome)

    def from_text(self, text: str, source: str) -> bytes:
        return self.genes.from_text(text, source)
