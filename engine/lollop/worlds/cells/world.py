"""The cells world: its traits, and its entry points for evaluating and simulating."""

import re
from collections.abc import Sequence

from lollop.errors import InputError
from lollop.numerics.arrays import Floats, Keys, Records
from lollop.worlds.cells.breeding import breed_body_or_brain
from lollop.worlds.cells.genome import BODY_GENES, BODY_SIZE, FIRST_PAIR, PAIR_SIZE, all_genes
from lollop.worlds.cells.settings import CellsSettings
from lollop.worlds.cells.state import growth_of, new_workspace, params_of
from lollop.worlds.compiled import CompiledWorld
from lollop.worlds.genes import GENE, GenesWorld
from lollop.worlds.genome_lines import GenomeLines
from lollop.worlds.interface import Simulation, Trait
from lollop.worlds.offspring import Brood

_PAIR = re.compile(r"pair(\d{1,2})\b", re.IGNORECASE | re.ASCII)


class CellsWorld(CompiledWorld, GenesWorld):
    model_version = 1
    settings_type = CellsSettings
    default_preset = "cells-swim"
    genes = BODY_GENES
    fixed_settings = ("brain.pairs",)
    disturbed_by = ("physics.stiffness",)
    body_traits = ("cells", "muscles", "sensors")
    traits = (
        Trait("distance", "m", "from start to end of the centre of mass; on land, level"),
        Trait("late_distance", "m", "the same over the second half"),
        Trait("speed", "m/s", "the distance over the time"),
        Trait("approach", "", "1 − its mean distance from the light over an idler's"),
        Trait("steering", "", "its sideways travel as a share of the drifting light's"),
        Trait("airborne", "", "share of the time off the ground, on land"),
        Trait("twitches", "1/s", "of a muscle, on average"),
        Trait("cells", "", "in the body"),
        Trait("springs", "", "in the body"),
        Trait("nerves", "", "nerve cells; of a brain, those that drive a muscle"),
        Trait("muscles", "", "muscle cells"),
        Trait("sensors", "", "sensor cells"),
        Trait("length", "m", "of the body at rest, along its axis"),
        Trait("width", "m", "of the body at rest, across its axis"),
    )
    optional_traits = ("length", "width")

    def __init__(self, settings: CellsSettings) -> None:
        super().__init__(settings)
        self._growth, self._params = growth_of(settings), params_of(settings)
        self._pairs = settings.brain.pairs
        self.genes = all_genes(self._pairs)  # type: ignore[misc]

    def _check_pairs(self, pairs: int) -> None:
        """Adding or removing a pair would rewire the others, so a genome must have as many."""
        if pairs != self._pairs:
            raise InputError(
                f"This genome has {pairs} pair{'s' * (pairs != 1)} of nerves, but brain.pairs is "
                f"{self._pairs}. Use the preset that it evolved in, or set brain.pairs to {pairs}."
            )

    def _checked(self, genome: bytes) -> bytes:
        count = len(genome) // GENE.itemsize
        pairs, spare = (0, 0) if count == BODY_SIZE else divmod(count - FIRST_PAIR, PAIR_SIZE)
        if pairs >= 0 and not spare:  # or else it is damaged, as `Genes.values` will say
            self._check_pairs(pairs)
        return genome

    def _values(self, genomes: Sequence[bytes]) -> Floats:
        return self.genes.values([self._checked(genome) for genome in genomes])

    def breed(self, parents: Sequence[Sequence[bytes]], keys: Keys) -> Brood:
        if self._pairs:
            return breed_body_or_brain(parents, keys, self.settings)
        return super().breed(parents, keys)

    def to_text(self, genome: bytes) -> str:
        return super().to_text(self._checked(genome))

    def from_text(self, text: str, source: str) -> bytes:
        with GenomeLines(text, source) as lines:
            numbers = [int(found[1]) for line in lines if (found := _PAIR.match(line))]
            self._check_pairs(max(numbers, default=-1) + 1)
        return super().from_text(text, source)

    def evaluate_batch(self, genomes: Sequence[bytes], results: Records) -> None:
        from lollop.worlds.cells.evaluation import evaluate_batch

        workspace = new_workspace(self._growth.cells, self._pairs)
        evaluate_batch(self._values(genomes), self._growth, self._params, workspace, results)

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        from lollop.worlds.cells.simulation import CellsSimulation

        (genes,), workspace = self._values([genome]), new_workspace(self._growth.cells, self._pairs)
        return CellsSimulation(genes, self._growth, self._params, workspace, self.traits)
