"""The sticks world: its traits, and its entry points for evaluating and simulating."""

from collections.abc import Sequence
from typing import ClassVar

from lollop.numerics.arrays import Ints, Keys, Records
from lollop.numerics.threads import run_jobs
from lollop.tasks.course import Course
from lollop.worlds.compiled import CompiledWorld
from lollop.worlds.genes import GenesWorld
from lollop.worlds.interface import Evaluation, Film, Results, Simulation, Trait
from lollop.worlds.sticks.genome import GENES
from lollop.worlds.sticks.settings import SticksSettings
from lollop.worlds.sticks.state import embryology_of, params_of
from lollop.worlds.trait_records import blank_records, results_of
from lollop.worlds.trials import TASK_TRAITS, TaskWorld


class SticksWorld(TaskWorld, CompiledWorld, GenesWorld):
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
        Trait("time_up", "s", "until anything but the tip of a limb touched the ground"),
        Trait("distance_up", "m", "level travel of the centre of mass in that time"),
    )
    optional_traits = ("supports", "time_up", "distance_up")
    body_length = 1.0  # m; about that of evolved bodies
    task_parts = ("ground", "targets")
    task_refusals: ClassVar[dict[str, str]] = {
        "obstacles": "Only the ends of its parts collide, so a wall could pass between them.",
        "objects": "Only the ends of its parts collide, so an object could pass between them.",
    }

    def __init__(self, settings: SticksSettings) -> None:
        super().__init__(settings)
        self._embryology, self._params = embryology_of(settings), params_of(settings)
        self.task = settings.task

    def evaluate(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation:
        evaluate = self.evaluate_task if self.task else super().evaluate
        return evaluate(genomes, jitter_keys, threads)

    def evaluate_with_gaits(
        self, genomes: Sequence[bytes], jitter_keys: Keys | None, threads: int
    ) -> Evaluation | None:
        return None if self.task else super().evaluate_with_gaits(genomes, jitter_keys, threads)

    def job_count(self, genomes: int, threads: int) -> int:
        """All take the same steps, and large jobs fill the lanes best."""
        return min(threads, genomes)

    def evaluate_batch(self, genomes: Sequence[bytes], results: Records) -> None:
        from lollop.worlds.sticks.batch import StickBatch, sort_into_batches

        bodies = self._grow(genomes)
        for rows in sort_into_batches(bodies):
            batch = StickBatch(bodies[rows], self._params)
            batch.advance(self._params.steps)
            batch.measure(results, rows)

    def film_batch(self, genomes: Sequence[bytes]) -> tuple[Results, Sequence[Film | None]]:
        from lollop.worlds.sticks.batch import StickBatch, sort_into_batches

        bodies, results = self._grow(genomes), blank_records(self.traits, len(genomes))
        films: dict[int, Film | None] = {}
        for rows in sort_into_batches(bodies):
            batch = StickBatch(bodies[rows], self._params)
            films.update(zip(rows.tolist(), batch.films(), strict=True))
            batch.measure(results, rows)
        return results_of(results), [films[row] for row in range(len(genomes))]

    def evaluate_trials(
        self, genomes: Sequence[bytes], courses: Sequence[Course], threads: int
    ) -> Results:
        from lollop.worlds.sticks.batch import WIDTH, sort_into_batches
        from lollop.worlds.sticks.trial import TrialBatch

        bodies = self._grow(genomes)
        results = blank_records((*self.traits, *TASK_TRAITS), len(genomes))

        def run(rows: Ints) -> None:
            batch = TrialBatch(bodies[rows], self._params, [courses[row] for row in rows])
            batch.advance(self._params.steps)
            batch.measure(results, rows)

        run_jobs(run, sort_into_batches(bodies, WIDTH), threads)
        return results_of(results)

    def start(self, genome: bytes, jitter_key: int | None = None) -> Simulation:
        from lollop.worlds.sticks.batch import StickBatch
        from lollop.worlds.sticks.simulation import SticksSimulation

        if self.task:
            return self.start_task(genome, jitter_key)
        batch = StickBatch(self._grow([genome]), self._params)
        return SticksSimulation(batch, self._embryology.flat, self.traits)

    def start_trial(self, genome: bytes, course: Course) -> Simulation:
        from lollop.worlds.sticks.trial import SticksTrial, TrialBatch

        batch = TrialBatch(self._grow([genome]), self._params, [course])
        return SticksTrial(batch, self._embryology.flat, self.traits)

    def _grow(self, genomes: Sequence[bytes]) -> Records:
        from lollop.worlds.sticks.embryology import grow

        return grow(GENES.values(genomes), self._embryology)
