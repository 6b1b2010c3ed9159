"""Evaluates spring creatures on a task's courses, several trials in each SIMD batch."""

from collections.abc import Sequence

import numpy as np

from lollop.numerics.lanes import native_width
from lollop.numerics.threads import run_jobs
from lollop.tasks.course import Course
from lollop.worlds.interface import Results
from lollop.worlds.springs.contact_batch import TerrainBatch
from lollop.worlds.springs.jobs import group_by_topology
from lollop.worlds.springs.phenotypes import Phenotype, sizes_of
from lollop.worlds.springs.scoring import Thresholds, score_all
from lollop.worlds.springs.settings import SpringsSettings
from lollop.worlds.springs.traits import MEASURES, TRAIT_LIMIT, TRAITS, add_task_traits
from lollop.worlds.trait_records import blank_records, results_of
from lollop.worlds.trials import TASK_TRAITS


def run_trials(
    genomes: Sequence[bytes],
    phenotypes: Sequence[Phenotype],
    courses: Sequence[Course],
    settings: SpringsSettings,
    threads: int,
    width: int | None = None,
) -> Results:
    """Returns a row for each genome. A body that meets the same course again is run only once."""
    width = width or native_width()
    first_rows: dict[tuple[Phenotype, int], int] = {}
    sources = [
        first_rows.setdefault((phenotype, course.key), row)
        for row, (phenotype, course) in enumerate(zip(phenotypes, courses, strict=True))
    ]
    models = {row: model for row in first_rows.values() if (model := phenotypes[row].model)}
    distinct = list(models)
    measurements = np.zeros((len(genomes), 3, MEASURES))
    task_traits = np.zeros((len(genomes), len(TASK_TRAITS)))

    def run(members: list[int]) -> None:
        rows = [distinct[member] for member in members]
        bodies, grounds = [models[row] for row in rows], [courses[row] for row in rows]
        batch = TerrainBatch(bodies, grounds, settings.physics, width)
        measurements[rows], task_traits[rows] = batch.finish(), batch.changing.traits

    run_jobs(run, group_by_topology(list(models.values()), width), threads)
    sizes = sizes_of(phenotypes, genomes)
    records = blank_records(TRAITS + TASK_TRAITS, len(genomes))
    score_all(measurements[sources], sizes, Thresholds.of(settings), records)
    add_task_traits(task_traits[sources], records)
    return results_of(records, TRAIT_LIMIT)
