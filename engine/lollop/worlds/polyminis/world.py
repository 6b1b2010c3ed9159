"""The Polyminis world, as the rest of lollop sees it."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from lollop.numerics.arrays import Keys
from lollop.numerics.streams import Stream
from lollop.worlds.interface import Evaluation, Simulation, World
from lollop.worlds.offspring import Brood
from lollop.worlds.polyminis import notation
from lollop.worlds.polyminis.arena import Arena
from lollop.worlds.polyminis.settings import MUTATION_KINDS, SECONDS_AN_ACTION, PolyminisSettings
from lollop.worlds.polyminis.state import Rules, Stage, rules_of, stage_of
from lollop.worlds.polyminis.traits import TRAITS


class PolyminisWorld(World):
    model_version = 1
    settings_type = PolyminisSettings
    default_preset = "polyminis"
    token_bytes = 1
    mutation_kinds = MUTATION_KINDS
    has_gaits = False
    body_traits = ("cells",)
    traits = TRAITS

    from_text = staticmethod(notation.from_text)

    def __init__(self, settings: PolyminisSettings) -> None:
        self._settings, self._arena = settings, Arena.of(settings)

    def lasting(self, seconds: float) -> dict[str, Any]:
        steps = seconds / SECONDS_AN_ACTION / self._settings.motion.max_speed
        return {"scenario.steps": round(steps) if math.isfinite(steps) else steps}

    def founder(self, stream: Stream) -> bytes:
        from lollop.worlds.polyminis.founding import founder

        return founder(stream, self._settings, self._arena)

    random_genome = founder

    def breed(self, parents: Sequence[Sequence[bytes]], keys: Keys) -> Brood:
        from lollop.worlds.polyminis.breeding import breed

        return breed(parents, keys, self._settings, self._arena)

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        """The grid has no noise."""
        from lollop.worlds.polyminis.evaluation import evaluate

        results = evaluate(genomes, *self._scenario, threads)
        return Evaluation(results, results)

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        from lollop.worlds.polyminis.picture import scenery_of
        from lollop.worlds.polyminis.simulation import PolyminisSimulation

        return PolyminisSimulation(genome, *self._scenario, scenery_of(self._arena))

    def to_text(self, genome: bytes) -> str:
        return notation.to_text(genome, self._arena.table)

    @cached_property
    def _scenario(self) -> tuple[Stage, Rules]:
        return stage_of(self._arena), rules_of(self._settings, self._arena)
