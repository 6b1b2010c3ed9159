"""The blocks world, as the rest of lollop sees it. Only simulating imports MuJoCo."""

import importlib.metadata
import platform
from collections.abc import Sequence

from lollop.numerics.arrays import Keys
from lollop.numerics.streams import Stream
from lollop.numerics.threads import run_jobs
from lollop.worlds.blocks import notation
from lollop.worlds.blocks.body import grow
from lollop.worlds.blocks.breeding import MUTATION_KINDS, Breeder
from lollop.worlds.blocks.genome import Graph
from lollop.worlds.blocks.mjcf import mjcf
from lollop.worlds.blocks.settings import BlocksSettings
from lollop.worlds.blocks.state import rules_of
from lollop.worlds.evaluator import evaluate_while_filming
from lollop.worlds.interface import Evaluation, Simulation, Trait, World
from lollop.worlds.offspring import Brood


class BlocksWorld(World):
    model_version = 1
    settings_type = BlocksSettings
    default_preset = "blocks"
    token_bytes = 1
    mutation_kinds = MUTATION_KINDS
    export_formats = ("mjcf",)
    disturbed_by = ("physics.density",)
    body_traits = ("blocks", "motors")
    traits = (
        Trait("distance", "m", "level travel of the centre of mass, from settling to the end"),
        Trait("late_distance", "m", "the same over the second half"),
        Trait("approach", "", "1 − its mean distance from the light over an idler's"),
        Trait("airborne", "", "share of the time off the ground, on land"),
        Trait("strokes", "1/s", "to and fro, of a degree of freedom on average"),
        Trait("blocks", "", "in the body"),
        Trait("motors", "", "degrees of freedom of its joints"),
        Trait("neurons", "", "in the body"),
        Trait("mass", "kg", "of the body"),
    )

    def __init__(self, settings: BlocksSettings) -> None:
        self._settings, self._rules = settings, rules_of(settings)

    def platform(self) -> str:
        version = importlib.metadata.version("mujoco-core")
        return f"MuJoCo {version} on {platform.system()} {platform.machine()}"

    def founder(self, stream: Stream) -> bytes:
        return Breeder(self._settings, stream).founder()

    def breed(self, parents: Sequence[Sequence[bytes]], keys: Keys) -> Brood:
        breeders = (Breeder(self._settings, Stream(key)) for key in keys.tolist())
        pairs = zip(breeders, parents, strict=True)
        return Brood.of([breeder.child(list(map(Graph.decode, own))) for breeder, own in pairs])

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        from lollop.worlds.blocks.simulation import BlocksSimulation, results_of

        def measure(genome: bytes) -> list[float]:
            return BlocksSimulation(genome, self._settings, self._rules).measure()

        distinct = list(dict.fromkeys(genomes))
        rows = dict(zip(distinct, run_jobs(measure, distinct, threads), strict=True))
        results = results_of([rows[genome] for genome in genomes])
        return Evaluation(results, results)

    def evaluate_with_gaits(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        return evaluate_while_filming(self, genomes, threads)

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        from lollop.worlds.blocks.simulation import BlocksSimulation

        return BlocksSimulation(genome, self._settings, self._rules)

    def to_text(self, genome: bytes) -> str:
        return notation.to_text(Graph.decode(genome))

    def from_text(self, text: str, source: str) -> bytes:
        return notation.from_text(text, source).encode()

    def export(self, genome: bytes, form: str) -> str:
        return mjcf(grow(Graph.decode(genome), self._settings.legal.blocks), self._settings)
