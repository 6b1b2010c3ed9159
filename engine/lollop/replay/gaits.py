"""The gaits of recorded individuals: from the file if it has them, and otherwise measured now."""

import numpy as np

from lollop.analysis.relatives import scaled
from lollop.errors import InputError
from lollop.numerics.arrays import Bools, Floats, Ints
from lollop.replay.subject import Subject
from lollop.selection.interface import best_first
from lollop.settings.resolve import stored_settings
from lollop.store.history import History
from lollop.worlds.gaits.descriptors import (
    GAIT_TRAITS,
    LABEL,
    PERIOD,
    Gait,
    describe,
    gait_name,
)
from lollop.worlds.gaits.likeness import most_different

PARADE, GOOD = 8, 0.2  # creatures; and the share of the best fitness that they must have


def has_gaits(history: History) -> bool:
    return stored_settings(history.reader.settings, history.reader.path).make_world().has_gaits


def gaits_of(history: History, ids: Ints, threads: int = 1) -> Floats:
    """A row of `GAIT_TRAITS` for each id, in rising order. They are those without jitter."""
    reader = history.reader
    if LABEL.name in reader.header.traits:
        return history.results(ids)[0].traits[:, -len(GAIT_TRAITS) :]
    if not has_gaits(history):
        raise InputError(f"Creatures of the world {reader.settings['world']} have no gaits.")
    rows, genomes = np.zeros((len(ids), len(GAIT_TRAITS))), history.genomes(ids.tolist())
    eras = [id(reader.settings_at(reader.birth_generation(each))) for each in ids.tolist()]
    for _, values in reader.changes:
        if own := [row for row, era in enumerate(eras) if era == id(values)]:
            evaluator = stored_settings(values, reader.path).with_descriptors().make_evaluator()
            found = evaluator.evaluate([genomes[row] for row in own], None, threads).clean
            rows[own] = found.traits[:, -len(GAIT_TRAITS) :]
    return rows


def parade(history: History, threads: int = 1) -> list[int]:
    """The best of the last generation, and the good ones that move least like it and each other."""
    last = history.generation(history.last_generation())
    fitness, ok = history.living_fitness(last.number), history.results(last.living)[0].ok
    gaits, order = gaits_of(history, last.living, threads), best_first(fitness, ok)
    good = ok & (scaled(fitness) >= GOOD) & (gaits[:, -1] > Gait.ONE_PUSH)
    order = order[good[order] | (order == order[0])]
    chosen: list[int] = last.living[order[most_different(gaits[order], PARADE)]].tolist()
    return chosen


def footfalls(subject: Subject) -> tuple[Bools, float]:
    """Returns when each part touches the ground in the second half, and the seconds per sample.

    The array is (parts, samples), without the parts that never touch.
    """
    film = subject.start(False).film()
    if film is None:
        return np.zeros((0, 0), bool), 0.0
    touching = (film.positions[1:, :, 1] < film.contact_heights).T
    return touching[touching.any(axis=1)], film.interval


def gait_in_words(subject: Subject) -> str:
    row = describe([subject.start(False).film()])[0]
    name, is_periodic = gait_name(row[-1]), row[PERIOD] and row[-1] > Gait.ONE_PUSH
    return f"{name}, every {row[PERIOD]:.2g} s" if is_periodic else name
