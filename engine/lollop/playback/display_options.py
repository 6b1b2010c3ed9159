"""Options that change how an evaluation is shown, but not its result."""

from typing import Any, Literal, NamedTuple, TypeAlias

from lollop.errors import InputError
from lollop.numerics.arrays import Floats
from lollop.replay.subject import Subject
from lollop.text import choose
from lollop.worlds.frame import Frame
from lollop.worlds.interface import Pull, Results, Simulation

CameraMode: TypeAlias = Literal["follow", "free", "top", "flat"]
GROWTH_SECONDS = 3.0


class DisplayOptions(NamedTuple):
    """How the user asked to see a creature. A world or a viewer ignores what it cannot do."""

    trial: str | None = None  # the trial to start at
    view: str | None = None
    grow: bool = False  # begin with the body growing
    chase: bool = False
    camera: CameraMode | None = None

    def checked(self, subject: Subject) -> "DisplayOptions":
        """Returns the options with names spelt as the world spells them, or refuses them."""
        if not (self.trial or self.view or self.grow):
            return self
        simulation = subject.start(False)
        if self.grow and not simulation.grows:
            raise InputError("Only creatures of cells are shown growing. Leave out --grow.")
        chosen = {}
        for kind, options in (("trial", simulation.trials), ("view", simulation.views)):
            if (name := getattr(self, kind)) is not None:
                if not options:
                    raise InputError(f"This creature has only one {kind}. Leave out --{kind}.")
                chosen[kind] = choose(name, options, kind)
        return self._replace(trial=chosen.get("trial"), view=chosen.get("view"))


DEFAULTS = DisplayOptions()


class GrowthIntro(Simulation):
    """Wraps a simulation, so that a few seconds of its body growing come before it."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self.time_step, self.step = simulation, simulation.time_step, 0
        self.trials, self.views, self.view = simulation.trials, simulation.views, simulation.view
        self.grows = True
        self.intro_steps = max(round(GROWTH_SECONDS / simulation.time_step), 1)
        self.steps = self.intro_steps + simulation.steps

    def advance(self, steps: int) -> None:
        self.step = min(self.step + max(steps, 0), self.steps)
        self._simulation.advance(self.step - self.intro_steps - self._simulation.step)

    def snapshot(self) -> object:
        return self.step, self._simulation.snapshot()

    def restore(self, snapshot: Any) -> None:
        self.step, inner = snapshot
        self._simulation.restore(inner)

    def frame(self) -> Frame:
        self._simulation.view = self.view
        if self.step < self.intro_steps:
            return self._simulation.embryo(self.step / self.intro_steps)
        return self._simulation.frame()

    def center(self) -> Floats:
        return self._simulation.center()

    def tug(self, pull: Pull | None) -> None:
        self._simulation.tug(pull if self.step >= self.intro_steps else None)
        self.steps = self._simulation.steps

    def finish(self) -> Results:
        self.advance(self.steps)
        return self._simulation.finish()
