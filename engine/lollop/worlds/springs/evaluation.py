"""Evaluating many genomes: each distinct body is built once, and measured clean once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Keys
from lollop.numerics.lanes import native_width
from lollop.numerics.threads import run_jobs
from lollop.worlds.interface import Evaluation
from lollop.worlds.springs.batch import Batch, Entrant
from lollop.worlds.springs.builder import Body, Builder
from lollop.worlds.springs.grouping import group_by_topology
from lollop.worlds.springs.language import INSTRUCTION
from lollop.worlds.springs.poses import MEASURES
from lollop.worlds.springs.rig import Rig, rig_body
from lollop.worlds.springs.settings import Physics, SpringsSettings
from lollop.worlds.springs.traits import TOO_LARGE, judge

NO_POSES = np.zeros((3, MEASURES))


@dataclass(eq=False, slots=True)
class Phenotype:
    """What is known of one distinct body. Without a rig there is nothing to simulate."""

    body: Body | None
    rig: Rig | None
    clean_poses: Floats | None

    def sizes(self, genome: bytes) -> tuple[int, int, int]:
        length = len(genome) // INSTRUCTION.size
        if self.body is None:
            return TOO_LARGE, 0, length
        return len(self.body.points), len(self.body.ends), length


class Evaluator:
    def __init__(self, settings: SpringsSettings, width: int | None = None) -> None:
        self._settings = settings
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
        unmeasured = [known for known in dict.fromkeys(phenotypes) if known.clean_poses is None]
        keys = [] if jitter_keys is None else jitter_keys.tolist()
        wanted = [(phenotypes[row], keys[row]) for row in jittered]
        wanted += [(phenotype, None) for phenotype in unmeasured]
        entrants = [Entrant(phenotype.rig, key) for phenotype, key in wanted if phenotype.rig]
        poses = simulate_all(entrants, self._settings.physics, self._width, threads)

        for phenotype, own in zip(unmeasured, poses[len(jittered) :], strict=True):
            phenotype.clean_poses = own.copy()
        clean_poses = np.array([known.clean_poses for known in phenotypes]).reshape(-1, 3, MEASURES)
        jittered_poses = clean_poses.copy()
        jittered_poses[jittered] = poses[: len(jittered)]
        sizes: Ints = np.array(list(map(Phenotype.sizes, phenotypes, genomes))).reshape(-1, 3)
        return Evaluation(
            judge(clean_poses, sizes, self._settings), judge(jittered_poses, sizes, self._settings)
        )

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
            phenotype = Phenotype(body, None, NO_POSES)
        else:
            identity = body.identity()
            phenotype = self._recent[identity] = self._recall(identity) or Phenotype(
                body, rig_body(body, self._settings.physics), None
            )
        self._recent[genome] = phenotype
        return phenotype


def simulate_all(entrants: Sequence[Entrant], physics: Physics, width: int, threads: int) -> Floats:
    """(entrants, 3, MEASURES): their poses at the start, halfway and at the end."""
    poses = np.empty((len(entrants), 3, MEASURES))

    def run(members: list[int]) -> None:
        poses[members] = Batch([entrants[member] for member in members], physics, width).finish()

    run_jobs(run, group_by_topology([entrant.rig for entrant in entrants], width), threads)
    return poses
