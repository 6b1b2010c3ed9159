"""The walkers world, as the rest of lollop sees it."""

from collections.abc import Sequence
from typing import Any

from lollop.numerics.arrays import Floats, Ints, Keys
from lollop.worlds.brood import Brood
from lollop.worlds.clock import evaluate_rows
from lollop.worlds.genes import GENE, MUTATION_KINDS
from lollop.worlds.interface import Evaluation, Simulation, Trait, World
from lollop.worlds.walkers.settings import WalkersSettings
from lollop.worlds.walkers.state import GENES, room_for_a_walker, rules_of


class WalkersWorld(World):
    model_version = 1
    settings_type = WalkersSettings
    default_preset = "walker"
    token_bytes = GENE.itemsize
    mutation_kinds = MUTATION_KINDS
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

    founder = random_genome = staticmethod(GENES.random)
    without = staticmethod(GENES.without)
    to_text = staticmethod(GENES.to_text)
    from_text = staticmethod(GENES.from_text)

    def __init__(self, settings: WalkersSettings) -> None:
        self._breeding, self._rules = settings.breeding, rules_of(settings)

    def lasting(self, seconds: float) -> dict[str, Any]:
        return {"physics.seconds": seconds}

    def breed(self, parents: Sequence[Sequence[bytes]], keys: Keys) -> Brood:
        return GENES.breed(parents, keys, self._breeding)

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        from lollop.worlds.walkers.physics import evaluate_all

        def run(genes: Floats, _: Ints, traits: Floats) -> None:
            evaluate_all(genes, self._rules, room_for_a_walker(), traits)

        return evaluate_rows(GENES.values(genomes), len(self.traits), threads, run)

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        from lollop.worlds.walkers.simulation import WalkerSimulation

        return WalkerSimulation(GENES.values([genome])[0], self._rules, len(self.traits))
