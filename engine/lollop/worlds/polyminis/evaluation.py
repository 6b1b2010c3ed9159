"""Evaluating many genomes, and the entries to the kernel that a simulation shares."""

from collections.abc import Sequence

import numpy as np

from lollop.numerics.arrays import Bytes, Floats, Ints, ragged
from lollop.numerics.jit import hot_loop
from lollop.numerics.threads import run_jobs
from lollop.worlds.interface import Results
from lollop.worlds.polyminis.motion import hatch, live, move
from lollop.worlds.polyminis.scoring import measure
from lollop.worlds.polyminis.state import Creature, Rules, Stage, room_for_a_creature
from lollop.worlds.polyminis.traits import TRAITS

ACTIONS_A_THREAD = 20_000  # less work than this does not pay for starting one


@hot_loop
def evaluate_all(
    genomes: Bytes,
    starts: Ints,
    stage: Stage,
    rules: Rules,
    creature: Creature,
    marks: Bytes,
    status: Ints,
    traits: Floats,
) -> None:
    for row in range(len(status)):
        hatch(genomes[starts[row] : starts[row + 1]], stage, rules, creature)
        live(stage, rules, creature, rules.steps * rules.max_speed)
        measure(stage, rules, creature, marks, traits[row])
        status[row] = creature.pulse[0].status


@hot_loop
def begin(genome: Bytes, stage: Stage, rules: Rules, creature: Creature) -> None:
    hatch(genome, stage, rules, creature)


@hot_loop
def advance(stage: Stage, rules: Rules, creature: Creature, until: int) -> None:
    live(stage, rules, creature, until)


@hot_loop
def push(stage: Stage, creature: Creature, across: int, down: int) -> bool:
    return move(stage, creature, across, down)


@hot_loop
def conclude(stage: Stage, rules: Rules, creature: Creature, marks: Bytes, traits: Floats) -> None:
    measure(stage, rules, creature, marks, traits)


def evaluate(genomes: Sequence[bytes], stage: Stage, rules: Rules, threads: int) -> Results:
    data, starts = ragged(genomes)
    status, traits = np.zeros(len(genomes), np.int64), np.zeros((len(genomes), len(TRAITS)))
    jobs = max(min(threads, len(genomes) * rules.steps * rules.max_speed // ACTIONS_A_THREAD), 1)

    def run(job: int) -> None:
        rows = slice(len(genomes) * job // jobs, len(genomes) * (job + 1) // jobs)
        room = room_for_a_creature(rules), np.zeros(stage.kinds.size, np.uint8)
        evaluate_all(data, starts[rows.start :], stage, rules, *room, status[rows], traits[rows])

    run_jobs(run, range(jobs), threads)
    return results_of(status, traits)


def results_of(status: Ints, traits: Floats) -> Results:
    # Seven digits are plenty, and take half the room in the run file.
    return Results(status, traits.astype(np.float32).astype(np.float64))
