"""The cells world, as the rest of lollop sees it."""

from collections.abc import Sequence

from lollop.numerics.arrays import Floats, Ints, Keys
from lollop.worlds.cells.genome import GENES
from lollop.worlds.cells.settings import CellsSettings
from lollop.worlds.cells.state import plan_of, room_for_a_creature, rules_of
from lollop.worlds.evaluator import evaluate_while_filming
from lollop.worlds.genes import GenesWorld
from lollop.worlds.interface import Evaluation, Simulation, Trait
from lollop.worlds.rows import evaluate_rows


class CellsWorld(GenesWorld):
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
        self._plan, self._rules = plan_of(settings), rules_of(settings)

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        from lollop.worlds.cells.life import evaluate_all

        def run(genes: Floats, status: Ints, traits: Floats) -> None:
            room = room_for_a_creature(self._plan.cells)
            evaluate_all(genes, self._plan, self._rules, room, status, traits)

        return evaluate_rows(GENES.values(genomes), len(self.traits), threads, run)

    def evaluate_with_gaits(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        return evaluate_while_filming(self, genomes, threads)

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        from lollop.worlds.cells.simulation import CellsSimulation

        return CellsSimulation(GENES.values([genome])[0], self._plan, self._rules, len(self.traits))
