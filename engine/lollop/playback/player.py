"""A simulation that can be shown at any moment, in any order."""

import math
import time

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.playback.display_options import DisplayOptions, Growing
from lollop.replay.subject import Subject
from lollop.store.records import Outcome
from lollop.worlds.interface import Pull, Simulation

CHECKPOINTS = 200
FEW_STEPS = 1000  # up to here every step has one, so that a route on a grid keeps its corners
FARTHEST = 1e5  # m

_FAILURES = {
    "not-viable": "its genome builds no body that can live and move. Choose another, or add to it.",
    "too-large": "its body passes its world's limits. Shrink it, or raise them.",
    "out-of-bounds": "it does not keep within its world's bounds, and so earns no fitness.",
    "diverged": "its physics blows up. A shorter time step or a softer body may cure that.",
}


class Player:
    """One simulation is shown. A second, the scout, runs ahead and leaves checkpoints."""

    def __init__(
        self, subject: Subject, jittered: bool = False, staging: DisplayOptions | None = None
    ) -> None:
        self.subject, self._jittered, self.staging = subject, jittered, staging or DisplayOptions()
        self._shown, self._scout = self._start(), self._start()
        self._tugged: Simulation | None = None
        steps = self._shown.steps
        self._stride = 1 if steps <= FEW_STEPS else math.ceil(steps / CHECKPOINTS)
        self._checkpoints: list[object] = []
        self._centers = np.zeros((steps // self._stride + 1, 3))
        self.time_step = self._shown.time_step
        self.duration = steps * self.time_step
        # The scout's once it is through, and the shown simulation's whenever that ends.
        self.outcome: Outcome | None = None
        self.views, self.grows = self._shown.views, self._shown.grows
        prelude = self._shown.prelude if isinstance(self._shown, Growing) else 0
        names = self._shown.trials
        # The step after which each begins. That step itself is the end of the trial before.
        starts = [
            prelude + (steps - prelude) * n // len(names) + bool(n) for n in range(len(names))
        ]
        self.trials = {
            name: step * self.time_step for name, step in zip(names, starts, strict=True)
        }
        self._scout_on()
        self.seek(0.0)

    def _start(self) -> Simulation:
        simulation = self.subject.start(self._jittered)
        if self.staging.view in simulation.views:
            simulation.view = str(self.staging.view)
        return Growing(simulation) if self.staging.grow and simulation.grows else simulation

    def change_view(self) -> str:
        """To the next of `views`, which it gives."""
        view = self.views[(self.views.index(self._shown.view) + 1) % len(self.views)]
        showing, self.staging = self._tugged or self._shown, self.staging._replace(view=view)
        self._shown.view = showing.view = view
        self.frame = showing.frame()
        return view

    @property
    def trial(self) -> str | None:
        """The one on show, if there are several."""
        seconds = (self._shown.step + 0.5) * self.time_step
        return next((name for name in reversed(self.trials) if self.trials[name] < seconds), None)

    def span_of(self, trial: str | None) -> tuple[float, float]:
        """In s. For None or an unknown name, that of the whole."""
        if trial not in self.trials:
            return 0.0, self.duration
        start = self.trials[str(trial)]
        later = [each - self.time_step for each in self.trials.values() if each > start]
        return start, min(later, default=self.duration)

    @property
    def next_trial(self) -> str:
        names = [*self.trials, *self.trials]
        return names[names.index(self.trial) + 1 if self.trial else 0]

    def look_ahead(self, seconds: float) -> None:
        """Spend about this long on scouting, if any is left to do."""
        deadline = time.monotonic() + seconds
        while not self.scouted and time.monotonic() < deadline:
            self._scout_on()

    @property
    def scouted(self) -> bool:
        return len(self._checkpoints) == len(self._centers)

    def _scout_on(self) -> None:
        self._scout.advance(self._stride if self._checkpoints else 0)
        self._centers[len(self._checkpoints)] = self._scout.center()
        self._checkpoints.append(self._scout.snapshot())
        if self.scouted:
            self.outcome = self.subject.outcome_of(self._scout.finish(), self._jittered)

    def seek(self, seconds: float) -> None:
        """Show the evaluation at that time. It undoes any tug."""
        shown, self._tugged = self._shown, None
        self.time = max(0.0, min(seconds, self.duration))
        step = round(self.time / shown.time_step)
        while len(self._checkpoints) <= step // self._stride:
            self._scout_on()
        if not 0 <= step - shown.step <= self._stride:
            shown.restore(self._checkpoints[step // self._stride])
        shown.advance(step - shown.step)
        self.frame = shown.frame()
        if self.ended:
            self.outcome = self.subject.outcome_of(shown.finish(), self._jittered)

    def tug(self, pull: Pull | None) -> None:
        """Pull, or let go. Go on from there with `run_on`."""
        if self._tugged is None:
            self._tugged = self._start()
            self._tugged.restore(self._shown.snapshot())
        self._tugged.tug(pull)

    def run_on(self, seconds: float) -> None:
        if self._tugged:
            self.time += seconds
            self._tugged.advance(round(self.time / self._tugged.time_step) - self._tugged.step)
            self.frame = self._tugged.frame()
        else:
            self.seek(self.time + seconds)

    @property
    def ended(self) -> bool:
        return self.time >= self.duration and not self._tugged

    @property
    def matches_record(self) -> bool | None:
        """None without a record, or before there is an outcome."""
        return self.subject.matches_record(self.outcome, self._jittered) if self.outcome else None

    @property
    def distance(self) -> float:
        """Along the ground, from the start."""
        return math.hypot(*(self.frame.center - self._centers[0])[::2])

    def route(self) -> Floats:
        """The path of the centre of mass, as far as it is scouted."""
        return self._centers[: len(self._checkpoints)]

    def trail(self) -> Floats:
        """The path so far in this trial; after a tug, up to the tug."""
        first = math.ceil(round(self.span_of(self.trial)[0] / self.time_step) / self._stride)
        behind = self._centers[first : self._shown.step // self._stride + 1]
        return behind if self._tugged else np.vstack([behind, self.frame.center])

    def verdict(self) -> str:
        """How it ended, beside the record."""
        outcome, record = self.outcome, self.subject.record
        if outcome is None:
            return ""
        status = "" if outcome.status == "ok" else f"{outcome.status}, "
        if record is None:
            return f"{status}fitness {outcome.fitness:.6g}"
        recorded = (record.jittered if self._jittered else record.clean).fitness
        both = f"{status}fitness {recorded:.6g} recorded, {outcome.fitness:.6g} replayed"
        if not self.matches_record:
            return f"{both}: this replay differs from the record"
        if recorded != outcome.fitness:  # a rank, or a formula that was changed since its birth
            return f"{both} alone: the traits are exactly as recorded"
        return f"{both}: exactly as recorded"

    @property
    def failed(self) -> bool:
        return self.outcome is not None and self.outcome.status != "ok"

    @property
    def lost(self) -> bool:
        """Whether it has blown up by now, so that its place means nothing."""
        return self.distance > FARTHEST or abs(self.frame.center[1]) > FARTHEST

    def trouble(self) -> str | None:
        """What a viewer should say from the start."""
        if self.subject.warning:
            return f"{self.subject.warning} For an exact replay, use the lollop that made it."
        if self.outcome and self.failed:
            who = f"#{self.subject.id}" if self.subject.record else "This creature"
            return f"{who} ({self.outcome.status}): {_FAILURES[self.outcome.status]}"
        return None
