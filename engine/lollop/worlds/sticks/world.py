"""The sticks world: its traits, and its entry points for evaluating and simulating."""

from collections.abc import Sequence

from lollop.numerics.arrays import Records
from lollop.worlds.compiled import CompiledWorld
from lollop.worlds.genes import GenesWorld
from lollop.worlds.interface import Simulation, Trait
from lollop.worlds.sticks.genome import GENES
from lollop.worlds.sticks.settings import SticksSettings
from lollop.worlds.sticks.state import embryology_of, new_workspace, params_of


class SticksWorld(CompiledWorld, GenesWorld):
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
        self._embryology, self._params = embryology_of(settings), params_of(settings)

    def evaluate_batch(self, genomes: Sequence[bytes], results: Records) -> None:
        from lollop.worlds.sticks.evaluation import evaluate_batch

        genes = GENES.values(genomes)
        evaluate_batch(genes, self._embryology, self._params, new_workspace(), results)

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        from lollop.worlds.sticks.simulation import SticksSimulation

        (genes,) = GENES.values([genome])
        return SticksSimulation(genes, self._embryology, self._params, self.traits)
