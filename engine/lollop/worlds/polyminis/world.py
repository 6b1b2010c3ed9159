"""The Polyminis world's implementation of the `World` interface."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from lollop.numerics.arrays import Keys, Records, ragged
from lollop.numerics.streams import Stream
from lollop.worlds.compiled import CompiledWorld
from lollop.worlds.interface import Simulation
from lollop.worlds.offspring import Brood
from lollop.worlds.polyminis import notation, vectors
from lollop.worlds.polyminis.arena import Arena
from lollop.worlds.polyminis.settings import MUTATION_KINDS, SECONDS_PER_ACTION, PolyminisSettings
from lollop.worlds.polyminis.state import CompiledScenario, compile_scenario, new_state
from lollop.worlds.polyminis.traits import TRAIT_LIMIT, TRAITS

ACTIONS_PER_THREAD = 20_000  # less work than this is not worth starting a thread


class PolyminisWorld(CompiledWorld):
    model_version = 1
    settings_type = PolyminisSettings
    default_preset = "polyminis"
    token_bytes = 1
    mutation_kinds = MUTATION_KINDS
    has_gaits = False
    body_traits = ("cells",)
    optional_traits = ("winding",)
    traits, trait_limit = TRAITS, TRAIT_LIMIT

    from_text = staticmethod(notation.from_text)
    vector_form = staticmethod(vectors.vector_form)

    def __init__(self, settings: PolyminisSettings) -> None:
        self._settings, self._arena = settings, Arena.of(settings)

    def lasting(self, seconds: float) -> dict[str, Any]:
        steps = seconds / SECONDS_PER_ACTION / self._settings.motion.max_speed
        return {"scenario.steps": round(steps) if math.isfinite(steps) else steps}

    def founder(self, stream: Stream) -> bytes:
        from lollop.worlds.polyminis.breeding import founder

        return founder(stream, self._settings, self._arena)

    def breed(self, parents: Sequence[Sequence[bytes]], keys: Keys) -> Brood:
        from lollop.worlds.polyminis.breeding import breed

        return breed(parents, keys, self._settings, self._arena)

    def job_count(self, genomes: int, threads: int) -> int:
        actions = genomes * self._scenario.steps * self._scenario.max_speed
        return max(min(threads, actions // ACTIONS_PER_THREAD), 1)

    def evaluate_batch(self, genomes: Sequence[bytes], results: Records) -> None:
        from lollop.worlds.polyminis.motion import evaluate_all

        first, second = new_state(self._scenario), new_state(self._scenario)
        evaluate_all(*ragged(genomes), self._scenario, first, second, results)

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        from lollop.worlds.polyminis.picture import scenery_of
        from lollop.worlds.polyminis.simulation import PolyminisSimulation

        return PolyminisSimulation(genome, self._scenario, scenery_of(self._arena))

    def to_text(self, genome: bytes) -> str:
        return notation.to_text(genome, self._arena.table)

    @cached_property
    def _scenario(self) -> CompiledScenario:
        return compile_scenario(self._settings, self._arena)
