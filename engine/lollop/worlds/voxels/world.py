"""The voxels world's entry points for breeding, evaluating and simulating."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lollop.numerics.arrays import Bools, Keys
from lollop.numerics.streams import Stream
from lollop.worlds.interface import Evaluation, Simulation, World
from lollop.worlds.offspring import Brood
from lollop.worlds.voxels import breeding, notation
from lollop.worlds.voxels.genome import TOKEN_BYTES
from lollop.worlds.voxels.settings import VoxelsSettings
from lollop.worlds.voxels.traits import TRAITS

if TYPE_CHECKING:
    from lollop.worlds.voxels.evaluation import TrialRunner


class VoxelsWorld(World):
    model_version = 1
    settings_type = VoxelsSettings
    default_preset = "voxels"
    token_bytes = TOKEN_BYTES
    mutation_kinds = breeding.MUTATION_KINDS
    export_formats = ("layers",)
    body_traits = ("voxels", "muscles")
    traits = TRAITS

    def __init__(self, settings: VoxelsSettings) -> None:
        self._settings = settings

    def lasting(self, seconds: float) -> dict[str, Any]:
        """A trial whose length was asked for never ends early."""
        return {"physics.seconds": seconds, "trial.pace": 0}

    def founder(self, stream: Stream) -> bytes:
        return breeding.VoxelBreeder(self._settings, stream).founder()

    def without(self, genome: bytes, tokens: Bools) -> bytes:
        return breeding.without(genome, tokens)

    def breed(self, parents: Sequence[Sequence[bytes]], keys: Keys) -> Brood:
        breeders = (breeding.VoxelBreeder(self._settings, Stream(key)) for key in keys.tolist())
        return Brood.of(
            [breeder.child(couple) for breeder, couple in zip(breeders, parents, strict=True)]
        )

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        """A jitter key draws the target's turns. The clean trial has held-out turns."""
        return self._runner.evaluate(genomes, jitter_keys, threads)

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        from lollop.worlds.voxels.simulation import VoxelsSimulation

        return VoxelsSimulation(genome, jitter_key, self._runner)

    def to_text(self, genome: bytes) -> str:
        return notation.to_text(genome)

    def from_text(self, text: str, source: str) -> bytes:
        return notation.from_text(text, source)

    def export(self, genome: bytes, form: str) -> str:
        """Returns the same creature as a direct genome: layers of letters."""
        from lollop.worlds.voxels.development import as_direct

        return notation.to_text(as_direct(genome))

    @cached_property
    def _runner(self) -> "TrialRunner":
        from lollop.worlds.voxels.evaluation import TrialRunner  # it imports numba

        return TrialRunner(self._settings)
