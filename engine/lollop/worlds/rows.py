"""Evaluating creatures one by one in a kernel, a row each."""

from collections.abc import Callable

import numpy as np

from lollop.numerics.arrays import Floats, Ints
from lollop.numerics.threads import run_jobs
from lollop.worlds.interface import Evaluation, Results
from lollop.worlds.status import Status

JOBS_A_THREAD = 3  # evaluations differ in length, so smaller jobs even them out


def evaluate_rows(
    genes: Floats, trait_count: int, threads: int, run: Callable[[Floats, Ints, Floats], None]
) -> Evaluation:
    """`run` fills in the statuses and traits of some rows. There is no noise."""
    status, traits = np.zeros(len(genes), np.int64), np.zeros((len(genes), trait_count))
    jobs = 1 if threads == 1 else min(JOBS_A_THREAD * threads, len(genes))
    parts = [slice(len(genes) * n // jobs, len(genes) * (n + 1) // jobs) for n in range(jobs)]
    run_jobs(lambda rows: run(genes[rows], status[rows], traits[rows]), parts, threads)
    results = sound_results(status, traits)
    return Evaluation(results, results)


def sound_results(status: Ints, traits: Floats) -> Results:
    """A trait that is not a moderate number shows a blow-up."""
    sound = np.asarray((np.abs(traits) < 1e9).all(axis=1))
    # Seven digits are plenty, and take half the room in the run file.
    kept = np.where(sound[:, None], traits, 0.0).astype(np.float32).astype(np.float64)
    return Results(np.where(sound, status, Status.DIVERGED), kept)
