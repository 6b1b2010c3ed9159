"""Counting the generations since a run last improved."""

import numpy as np

from lollop.settings.resolve import Settings
from lollop.store.records import Outcome
from lollop.worlds.interface import Results
from lollop.worlds.status import Status


class Stagnation:
    """A run improves when the best of a generation beats the creature that holds the record.

    The two are scored together, as a formula with `rank` gives the best of every generation the
    same fitness. The count starts again when the settings that define fitness change.
    """

    def __init__(self) -> None:
        self._generations, self._objective_key = 0, object()
        self._holder: Results | None = None  # the record holder's results

    def generations(self, objective_key: object) -> int:
        return self._generations if objective_key == self._objective_key else 0

    def add_generation(self, best: Outcome, newborn: Results, settings: Settings) -> int:
        """Returns the number of generations without improvement, after this one."""
        if (objective_key := settings.objective_key) != self._objective_key:
            self._generations, self._objective_key, self._holder = -1, objective_key, None
        self._generations += 1
        if best.status == Status.OK.label:
            challenger = Results(np.array([Status.OK]), np.array([list(best.traits.values())]))
            if self._holder is None or _beats(challenger, self._holder, newborn, settings):
                self._generations, self._holder = 0, challenger
        return self._generations


def _beats(challenger: Results, holder: Results, others: Results, settings: Settings) -> bool:
    formula = settings.formula
    scored = [challenger, holder, others] if formula.compares else [challenger, holder]
    fitness = formula(Results.joined(scored))
    return bool(fitness[0] > fitness[1])
