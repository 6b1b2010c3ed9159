"""The sticks world, as the rest of lollop sees it."""

from collections.abc import Sequence

from lollop.numerics.arrays import Floats, Ints, Keys
from lollop.worlds.evaluator import evaluate_while_filming
from lollop.worlds.genes import GenesWorld
from lollop.worlds.interface import Evaluation, Simulation, Trait
from lollop.worlds.rows import evaluate_rows
from lollop.worlds.sticks.genome import GENES
from lollop.worlds.sticks.settings import SticksSettings
from lollop.worlds.sticks.state import embryology_of, room_for_a_creature, rules_of


class SticksWorld(GenesWorld):
    model_version = 1
    settings_type = SticksSettings
    default_preset = "sticks"
    genes = GENES
    disturbed_by = ("physics.friction", "physics.water_density")
    body_traits = ("parts",)
    traits = (
        Trait("distance", "m", "level travel of the centre of mass, from settling to the end"),
        Trait("late_distance", "m", "the same over the second half"),
        Trait("airborne", "", "share of the time with nothing on the ground"),
        Trait("feet", "", "ends of parts that bore a tenth or more of the ground's push"),
        Trait("tilt", "", "from 0 as it stood at birth to 1 upside down; the mean"),
        Trait("head_height", "m", "the mean"),
        Trait("head_contact", "", "share of the time with the head on the ground"),
        Trait("head_shake", "m/s", "root mean square of the head's velocity, less its mean"),
        Trait("target_gap", "m", "mean level distance from the target"),
        Trait("quadrature", "", "mean |sin| of the phase between joints in a row; 1 is 90°"),
        Trait("frequency", "Hz", "of the joints"),
        Trait("parts", "", "in the body"),
        Trait("mass", "kg", "of the body"),
        Trait("supports", "", "effective number of feet, to which every light prop adds"),
    )
    optional_traits = ("supports",)

    def __init__(self, settings: SticksSettings) -> None:
        super().__init__(settings)
        self._plan, self._rules = embryology_of(settings), rules_of(settings)

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        from lollop.worlds.sticks.life import evaluate_all

        def run(genes: Floats, status: Ints, traits: Floats) -> None:
            evaluate_all(genes, self._plan, self._rules, room_for_a_creature(), status, traits)

        return evaluate_rows(GENES.values(genomes), len(self.traits), threads, run)

    def evaluate_with_gaits(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        return evaluate_while_filming(self, genomes, threads)

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        from lollop.worlds.sticks.simulation import SticksSimulation

        return SticksSimulation(
            GENES.values([genome])[0], self._plan, self._rules, len(self.traits)
        )
