"""The cells world: its traits, and its entry points for evaluating and simulating."""

from collections.abc import Sequence

from lollop.numerics.arrays import Records
from lollop.worlds.cells.genome import GENES
from lollop.worlds.cells.settings import CellsSettings
from lollop.worlds.cells.state import growth_of, new_workspace, params_of
from lollop.worlds.compiled import CompiledWorld
from lollop.worlds.genes import GenesWorld
from lollop.worlds.interface import Simulation, Trait


class CellsWorld(CompiledWorld, GenesWorld):
    model_version = 1
    settings_type = CellsSettings
    default_preset = "cells-swim"
    genes = GENES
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
        Trait("nerves", "", "nerve cells"),
        Trait("muscles", "", "muscle cells"),
        Trait("sensors", "", "sensor cells"),
    )

    def __init__(self, settings: CellsSettings) -> None:
        super().__init__(settings)
        self._growth, self._params = growth_of(settings), params_of(settings)

    def evaluate_batch(self, genomes: Sequence[bytes], results: Records) -> None:
        from lollop.worlds.cells.evaluation import evaluate_batch

        genes, creature = GENES.values(genomes), new_workspace(self._growth.cells)
        evaluate_batch(genes, self._growth, self._params, creature, results)

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        from lollop.worlds.cells.simulation import CellsSimulation

        return CellsSimulation(GENES.values([genome])[0], self._growth, self._params, self.traits)
