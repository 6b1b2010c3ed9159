"""A run as the dashboard sees it: what is saved, its engine, and what the user is looking at."""

import functools
from pathlib import Path

import numpy as np

from lollop.analysis.statistics import Statistics
from lollop.errors import DamagedFileError
from lollop.store.history import History
from lollop.store.lock import Holder, cause_of_death, live_holder
from lollop.store.reader import RunReader
from lollop.store.saves import state_of
from lollop.text import printable
from lollop_tui.preferences import Bookmarks

RECENT_GENERATIONS = 20  # bodies grow, so only recent times predict the rest


class RunModel:
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, printable(path.stem)
        self.reader = RunReader(path)
        self.history, self.statistics = History(self.reader), Statistics(self.reader)
        self.ancestry = self.statistics.ancestry
        self.bookmarks = Bookmarks(self.reader.header)
        self.generations = 0
        self.holder: Holder | None = None
        self.state = ""
        self.problem: str | None = None
        # None follows the run: its latest generation, and that generation's best.
        self.cursor: int | None = None
        self.chosen: int | None = None
        self._damage: str | None = None
        self.measure = functools.cache(self.statistics.column)
        self.poll()

    def poll(self) -> bool:
        """Take in what is new. Gives whether there was anything."""
        before = self.generations, self.state, self.problem, len(self.reader.changes)
        # The engine first: if it has gone, then all that it wrote is there to read.
        self.holder = live_holder(self.path)
        self.reader.refresh()
        if self.generations < self.reader.generations and not self._damage:
            try:
                self.statistics.catch_up()
            except DamagedFileError as error:
                self._damage = str(error)
            self.generations = self.statistics.generations
            self.measure.cache_clear()
        damage = self._damage or self.reader.damage
        self.state = "damaged" if damage else state_of(self.reader, self.holder)
        self.problem = damage or (cause_of_death(self.path) if self.state == "died" else None)
        return before != (self.generations, self.state, self.problem, len(self.reader.changes))

    def activity(self) -> str | None:
        """What its engine is doing right now, without reading the run."""
        holder = live_holder(self.path)
        return holder.activity if holder else None

    @property
    def measure_names(self) -> list[str]:
        return self.statistics.names

    @property
    def planned(self) -> int:
        return max(int(self.reader.settings["generations"]), self.generations, 1)

    @property
    def span(self) -> int:
        """The generations across a chart. It grows in leaps, so that a live chart holds still."""
        return min(self.planned, max(16, 2 ** (self.generations - 1).bit_length()))

    @property
    def generation(self) -> int:
        """The one on show."""
        return self.generations - 1 if self.cursor is None else self.cursor

    @property
    def champion(self) -> int:
        return self.reader.summary(self.generation).best_id

    @property
    def selected(self) -> int:
        return self.champion if self.chosen is None else self.chosen

    def go_to(self, generation: int | None) -> None:
        """Past the latest generation, or None, follows the run again."""
        following = generation is None or generation >= self.generations
        self.cursor, self.chosen = None if following else max(generation or 0, 0), None

    def choose(self, individual: int) -> None:
        """The generation on show is held, so that the ground does not move under the selection."""
        self.cursor, self.chosen = self.generation, individual

    def pace(self) -> tuple[float, float]:
        """Recent seconds a generation, and individuals a second."""
        first = max(self.generations - RECENT_GENERATIONS, 0)
        recent = [self.reader.summary(number) for number in range(first, self.generations)]
        seconds = max(float(np.median([each.seconds for each in recent])), 1e-6)
        return seconds, recent[-1].births / seconds
