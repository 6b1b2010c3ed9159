"""Evaluating many genomes: each distinct body is built once, and measured clean once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Keys
from lollop.numerics.lanes import native_width
from lollop.worlds.gaits.descriptors import labelled
from lollop.worlds.interface import Evaluation, Results
from lollop.worlds.springs.builder import Body, Builder
from lollop.worlds.springs.heats import NOTHING, POSES, simulate_all
from lollop.worlds.springs.language import INSTRUCTION
from lollop.worlds.springs.packing import Entrant
from lollop.worlds.springs.poses import MEASURES
from lollop.worlds.springs.rig import Rig, rig_body
from lollop.worlds.springs.settings import SpringsSettings
from lollop.worlds.springs.traits import TOO_LARGE, judge


@dataclass(eq=False, slots=True)
class Phenotype:
    """What is known of one distinct body. Without a rig there is nothing to simulate."""

    body: Body | None
    rig: Rig | None
    measured: Floats | None  # without jitter

    def sizes(self, genome: bytes) -> tuple[int, int, int]:
        length = len(genome) // INSTRUCTION.size
        if self.body is None:
            return TOO_LARGE, 0, length
        return len(self.body.points), len(self.body.ends), length


class Evaluator:
    def __init__(
        self, settings: SpringsSettings, width: int | None = None, filming: bool = False
    ) -> None:
        self._settings, self._filming = settings, filming
        self._width = width or native_width()
        self._builder = Builder(settings)
        # By genome and by body. Offspring resemble their parents, so older entries are let go.
        self._recent: dict[object, Phenotype] = {}
        self._earlier: dict[object, Phenotype] = {}
        self._largest_call = 0

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        phenotypes = self.phenotypes(genomes)
        jittered = [] if jitter_keys is None else self.jittered_rows(phenotypes)
        unmeasured = [known for known in dict.fromkeys(phenotypes) if known.measured is None]
        keys = [] if jitter_keys is None else jitter_keys.tolist()
        wanted = [(phenotypes[row], keys[row]) for row in jittered]
        wanted += [(phenotype, None) for phenotype in unmeasured]
        entrants = [Entrant(phenotype.rig, key) for phenotype, key in wanted if phenotype.rig]
        found = simulate_all(entrants, self._settings.physics, self._width, threads, self._filming)

        for phenotype, own in zip(unmeasured, found[len(jittered) :], strict=True):
            phenotype.measured = own.copy()
        clean = np.array([known.measured for known in phenotypes]).reshape(-1, len(NOTHING))
        shaken = clean.copy()
        shaken[jittered] = found[: len(jittered)]
        sizes: Ints = np.array(list(map(Phenotype.sizes, phenotypes, genomes))).reshape(-1, 3)
        return Evaluation(self._judged(clean, sizes), self._judged(shaken, sizes))

    def _judged(self, rows: Floats, sizes: Ints) -> Results:
        results = judge(rows[:, :POSES].reshape(-1, 3, MEASURES), sizes, self._settings)
        if not self._filming:
            return results
        gaits = labelled(rows[:, POSES:]) * results.ok[:, None]
        return Results(results.status, np.hstack([results.traits, gaits]))

    def jittered_rows(self, phenotypes: Sequence[Phenotype]) -> list[int]:
        """Those that need an evaluation of their own."""
        if self._settings.physics.jitter == 0.0:
            return []
        return [row for row, phenotype in enumerate(phenotypes) if phenotype.rig]

    def phenotypes(self, genomes: Sequence[bytes]) -> list[Phenotype]:
        self._largest_call = max(self._largest_call, len(genomes))
        if len(self._recent) > 4 * self._largest_call:
            self._earlier, self._recent = self._recent, {}
        return [self._recall(genome) or self._build(genome) for genome in genomes]

    def _recall(self, key: object) -> Phenotype | None:
        phenotype = self._recent.get(key) or self._earlier.get(key)
        if phenotype:
            self._recent[key] = phenotype
        return phenotype

    def _build(self, genome: bytes) -> Phenotype:
        body = self._builder.build(genome)
        if body is None or len(body.points) == 0:
            phenotype = Phenotype(body, None, NOTHING)
        else:
            identity = body.identity()
            phenotype = self._recent[identity] = self._recall(identity) or Phenotype(
                body, rig_body(body, self._settings.physics), None
            )
        self._recent[genome] = phenotype
        return phenotype
