"""Counting the generations since a run last improved."""

import numpy as np

from lollop.settings.resolve import Settings
from lollop.store.records import Outcome
from lollop.worlds.interface import Results
from lollop.worlds.status import Status


class Stagnation:
    """A run improves when the best of a generation beats the creature that holds the record.

    A formula with `rank` gives the best of every generation the same fitness, so it scores the two
    together. The count starts again when the settings that define fitness change.
    """

    def __init__(self) -> None:
        self._generations, self._objective_key = 0, object()
        self._holder: Outcome | None = None

    def generations(self, objective_key: object) -> int:
        return self._generations if objective_key == self._objective_key else 0

    def add_generation(self, best: Outcome, newborn: Results, settings: Settings) -> int:
        """Returns the number of generations without improvement, after this one."""
        if (objective_key := settings.objective_key) != self._objective_key:
            self._generations, self._objective_key, self._holder = -1, objective_key, None
        self._generations += 1
        if best.status == Status.OK.label and (
            self._holder is None or _beats(best, self._holder, newborn, settings)
        ):
            self._generations, self._holder = 0, best
        return self._generations


def _beats(challenger: Outcome, holder: Outcome, others: Results, settings: Settings) -> bool:
    if not settings.formula.compares:
        return challenger.fitness > holder.fitness
    traits = np.array([list(each.traits.values()) for each in (challenger, holder)])
    fitness = settings.formula(Results.joined([Results(np.full(2, Status.OK), traits), others]))
    return bool(fitness[0] > fitness[1])
