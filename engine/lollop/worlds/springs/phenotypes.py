"""Builds and compiles the bodies of many genomes at once, on all threads."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from msgspec import Struct

from lollop.numerics.arrays import Floats, Ints, Records, ragged
from lollop.numerics.jit import kernel
from lollop.numerics.threads import run_jobs
from lollop.worlds.springs.builder import run_genome
from lollop.worlds.springs.builder_state import new_builder_state
from lollop.worlds.springs.compiled_model import CompiledModel, model_numbers
from lollop.worlds.springs.language import INSTRUCTION, INSTRUCTION_DTYPE
from lollop.worlds.springs.settings import SpringsSettings
from lollop.worlds.springs.traits import TOO_LARGE

GENOMES_PER_THREAD = 50  # fewer are not worth starting a thread


class Phenotype(Struct, eq=False, gc=False):
    """One distinct body, and its cached results."""

    model: CompiledModel | None  # None if there is nothing to simulate
    points: int  # or TOO_LARGE, if the genome exceeded a limit
    springs: int
    measured: bytes | None = None  # the result row without jitter, once it is known


def sizes_of(phenotypes: Sequence[Phenotype], genomes: Sequence[bytes]) -> Ints:
    """Returns a row for each genome: its numbers of points, springs and instructions."""
    points, springs = [each.points for each in phenotypes], [each.springs for each in phenotypes]
    lengths = np.fromiter(map(len, genomes), np.int64, len(genomes)) // INSTRUCTION.size
    return np.column_stack([np.array([points, springs], np.int64).T, lengths])


def build_phenotypes(
    genomes: Sequence[bytes], settings: SpringsSettings, threads: int
) -> list[Phenotype]:
    def build(own: Sequence[bytes]) -> list[Phenotype]:
        data, starts = ragged(own)
        programs, physics = data.view(INSTRUCTION_DTYPE), settings.physics
        sizes, ends = np.zeros((2, len(own)), np.int64), np.zeros(len(own) + 1, np.int64)
        states, starts = new_builder_state(settings), starts // INSTRUCTION.size
        numbers = build_models(
            states, programs, starts, physics.stroke, physics.time_step, sizes, ends
        ).data
        spans = pairwise(ends.tolist())
        models = [CompiledModel(numbers[a:b].tobytes()) if a < b else None for a, b in spans]
        return list(map(Phenotype, models, *sizes.tolist()))

    size = max(-(-len(genomes) // threads), GENOMES_PER_THREAD)
    shares = [genomes[start : start + size] for start in range(0, len(genomes), size)]
    return list(chain(*run_jobs(build, shares, threads, prepares=True)))


@kernel
def build_models(
    states: Records,
    programs: Records,
    starts: Ints,
    stroke: float,
    dt: float,
    sizes: Ints,
    ends: Ints,
) -> Floats:
    """Returns the models' numbers, one after another. A body without points has none.

    `ends` gets their length after each genome, and the rows of `sizes` its points and springs.
    """
    state, numbers, filled = states[0], np.empty(256 * len(starts)), 0
    for index in range(len(starts) - 1):
        if not run_genome(states, programs[starts[index] : starts[index + 1]]):
            sizes[0, index] = TOO_LARGE
        elif state.point_count:
            points, springs = state.point_count, state.spring_count
            sizes[0, index], sizes[1, index] = points, springs
            stiffness, fluctuations = state.stiffness[:springs], state.fluctuations[:springs]
            model = model_numbers(
                state.points[:points], state.ends[:springs], stiffness, fluctuations, stroke, dt
            )
            if filled + len(model) > len(numbers):
                full, numbers = numbers, np.empty(2 * (filled + len(model)))
                for place in range(filled):
                    numbers[place] = full[place]
            for number in model:
                numbers[filled], filled = number, filled + 1
        ends[index + 1] = filled
    return numbers
