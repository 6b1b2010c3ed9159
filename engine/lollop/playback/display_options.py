"""Ways to show an evaluation that do not change it."""

from typing import Any, NamedTuple

from lollop.errors import InputError
from lollop.numerics.arrays import Floats
from lollop.text import choose
from lollop.worlds.frame import Frame
from lollop.worlds.interface import Pull, Results, Simulation

GROWING_SECONDS = 3.0


class DisplayOptions(NamedTuple):
    """A world that lacks what is asked for is shown as usual."""

    trial: str | None = None  # to begin with
    view: str | None = None
    grow: bool = False  # begin with the body growing

    def checked(self, simulation: Simulation) -> "DisplayOptions":
        """For what a user typed."""
        if self.grow and not simulation.grows:
            raise InputError("Only creatures of cells are shown growing. Leave out --grow.")
        chosen = {}
        for kind, options in (("trial", simulation.trials), ("view", simulation.views)):
            if (name := getattr(self, kind)) is not None:
                if not options:
                    raise InputError(f"This creature has only one {kind}. Leave out --{kind}.")
                chosen[kind] = choose(name, options, kind)
        return DisplayOptions(chosen.get("trial"), chosen.get("view"), self.grow)


class Growing(Simulation):
    """A simulation that is first shown growing."""

    def __init__(self, grown: Simulation) -> None:
        self._grown, self.time_step, self.step = grown, grown.time_step, 0
        self.trials, self.views, self.view, self.grows = grown.trials, grown.views, grown.view, True
        self.prelude = max(round(GROWING_SECONDS / grown.time_step), 1)
        self.steps = self.prelude + grown.steps

    def advance(self, steps: int) -> None:
        self.step = min(self.step + max(steps, 0), self.steps)
        self._grown.advance(self.step - self.prelude - self._grown.step)

    def snapshot(self) -> object:
        return self.step, self._grown.snapshot()

    def restore(self, snapshot: Any) -> None:
        self.step, own = snapshot
        self._grown.restore(own)

    def frame(self) -> Frame:
        self._grown.view = self.view
        if self.step < self.prelude:
            return self._grown.embryo(self.step / self.prelude)
        return self._grown.frame()

    def center(self) -> Floats:
        return self._grown.center()

    def tug(self, pull: Pull | None) -> None:
        self._grown.tug(pull if self.step >= self.prelude else None)
        self.steps = self._grown.steps

    def finish(self) -> Results:
        self.advance(self.steps)
        return self._grown.finish()
