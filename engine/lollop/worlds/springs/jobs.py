"""Simulates many bodies: similar bodies share a SIMD batch, and a job runs several batches."""

import threading
from collections.abc import Sequence
from itertools import chain

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.numerics.jit import compiled, no_alloc_kernel
from lollop.numerics.threads import run_jobs
from lollop.worlds.gaits.descriptors import GAIT_TRAITS, measure_films
from lollop.worlds.springs.compiled_model import POINTS, CompiledModel
from lollop.worlds.springs.contact_batch import level_batch
from lollop.worlds.springs.measurements import measure_bodies
from lollop.worlds.springs.packing import BodyInput, InputBatch, Workspace, pack, used_part
from lollop.worlds.springs.physics import advance
from lollop.worlds.springs.settings import SpringsPhysics
from lollop.worlds.springs.traits import MEASURES

# A result row holds the measurements at the start, halfway and the end, and then the gait traits.
FIRST_GAIT_COLUMN = 3 * MEASURES
EMPTY_ROW = np.zeros(FIRST_GAIT_COLUMN + len(GAIT_TRAITS))
MAX_JOB_STEPS = 200_000  # over all of a job's batches, so that signals are handled promptly

_used_part = compiled(used_part)


def group_by_topology(models: Sequence[CompiledModel], width: int) -> list[list[int]]:
    """Returns the indices in each batch, largest bodies first. Grouping affects only speed."""
    keys = [model.data for model in models]
    order = sorted(range(len(models)), key=keys.__getitem__)[::-1]
    return [order[start : start + width] for start in range(0, len(order), width)]


def simulate_all(
    inputs: Sequence[BodyInput], settings: SpringsPhysics, width: int, threads: int, filming: bool
) -> Floats:
    """Returns a result row for each input. The gait traits are 0 unless `filming`."""
    rows = np.zeros((len(inputs), len(EMPTY_ROW)))
    batches = group_by_topology([each.model for each in inputs], width)

    def run_batch(members: list[int]) -> None:
        batch = level_batch([inputs[member] for member in members], settings, width)
        if filming:
            rows[members, FIRST_GAIT_COLUMN:] = measure_films(batch.films())
        rows[members, :FIRST_GAIT_COLUMN] = batch.finish().reshape(-1, FIRST_GAIT_COLUMN)

    if filming or not settings.is_thesis_model:
        run_jobs(run_batch, batches, threads)
    elif order := list(chain(*batches)):
        in_order = [inputs[member] for member in order]
        rows[order, :FIRST_GAIT_COLUMN] = _simulate_in_jobs(in_order, settings, width, threads)
    return rows


def _simulate_in_jobs(
    inputs: Sequence[BodyInput], settings: SpringsPhysics, width: int, threads: int
) -> Floats:
    """All that needs the GIL is done once or once a thread, so that a job is one kernel call."""
    batch, workspaces = InputBatch.of(inputs, settings.jitter), threading.local()
    measurements = np.zeros((3, len(inputs), MEASURES))

    def run(job: tuple[int, int]) -> None:
        if not hasattr(workspaces, "own"):
            workspaces.own = Workspace.of(batch, settings, width)
        start, stop = width * job[0], min(width * job[1], len(inputs))
        run_job(batch, start, stop, workspaces.own, width, settings.steps, measurements)

    batches = -(-len(inputs) // width)
    run_jobs(run, _make_jobs(batches, threads, MAX_JOB_STEPS // settings.steps), threads)
    return np.hstack(list(measurements))


def _make_jobs(batches: int, threads: int, max_batches: int) -> list[tuple[int, int]]:
    """Returns ranges of batches: long jobs seldom need the GIL, and short ones balance threads."""
    jobs, done = [], 0
    while remaining := batches - done:
        count = max(min(remaining if threads == 1 else remaining // (threads + 1), max_batches), 1)
        jobs.append((done, done + count))
        done += count
    return jobs


@no_alloc_kernel
def run_job(
    batch: InputBatch,
    start: int,
    stop: int,
    workspace: Workspace,
    width: int,
    steps: int,
    measurements: Floats,
) -> None:
    """Simulates some inputs, `width` at a time, into `measurements`: (3, inputs, MEASURES)."""
    for first in range(start, stop, width):
        last, step = min(first + width, stop), 0
        state, model = _used_part(workspace, pack(batch, first, last, workspace))
        for moment in range(3):
            advance(state, model, step, steps * moment // 2)
            step, counts = steps * moment // 2, batch.counts[POINTS][first:last]
            measure_bodies(state, counts, measurements[moment][first:last])
