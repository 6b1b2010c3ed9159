"""The walkers world, as the rest of lollop sees it."""

from collections.abc import Sequence

from lollop.numerics.arrays import Floats, Ints, Keys
from lollop.worlds.evaluator import evaluate_while_filming
from lollop.worlds.genes import GenesWorld
from lollop.worlds.interface import Evaluation, Simulation, Trait
from lollop.worlds.rows import evaluate_rows
from lollop.worlds.walkers.settings import WalkersSettings
from lollop.worlds.walkers.state import GENES, room_for_a_walker, rules_of


class WalkersWorld(GenesWorld):
    model_version = 1
    settings_type = WalkersSettings
    default_preset = "walker"
    genes = GENES
    disturbed_by = ("physics.gravity",)
    traits = (
        Trait("time_up", "s", "until it fell, or else the whole evaluation"),
        Trait("meals", "", "that it reached"),
        Trait("food_speed", "m/s", "of the food at its last meal"),
        Trait("path", "m", "that its head covered over the ground, bends and all"),
        Trait("speed", "m/s", "the path over the time up"),
        Trait("airborne", "", "share of that time with nothing on the ground"),
        Trait("slip", "", "how far its feet slid on average, as a share of the path"),
        Trait("cadence", "1/s", "footfalls"),
    )

    def __init__(self, settings: WalkersSettings) -> None:
        super().__init__(settings)
        self._rules = rules_of(settings)

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        from lollop.worlds.walkers.physics import evaluate_all

        def run(genes: Floats, _: Ints, traits: Floats) -> None:
            evaluate_all(genes, self._rules, room_for_a_walker(), traits)

        return evaluate_rows(GENES.values(genomes), len(self.traits), threads, run)

    def evaluate_with_gaits(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        return evaluate_while_filming(self, genomes, threads)

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        from lollop.worlds.walkers.simulation import WalkerSimulation

        return WalkerSimulation(GENES.values([genome])[0], self._rules, len(self.traits))
