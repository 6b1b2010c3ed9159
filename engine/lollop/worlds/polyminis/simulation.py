"""One creature's evaluation, an action at a time."""

import sys
from typing import Any

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.worlds.frame import Frame, Shapes
from lollop.worlds.interface import Pull, Results, Simulation
from lollop.worlds.polyminis import evaluation
from lollop.worlds.polyminis.picture import body_shapes, middles
from lollop.worlds.polyminis.settings import SECONDS_AN_ACTION
from lollop.worlds.polyminis.state import Rules, Stage, room_for_a_creature
from lollop.worlds.polyminis.traits import TRAITS


class PolyminisSimulation(Simulation):
    time_step = SECONDS_AN_ACTION

    def __init__(
        self, genome: bytes, stage: Stage, rules: Rules, scenery: dict[str, Shapes]
    ) -> None:
        self._stage, self._rules, self._scenery = stage, rules, scenery
        self._creature = room_for_a_creature(rules)
        self._now = self._creature.pulse[0]
        self._pull: Pull | None = None
        evaluation.begin(np.frombuffer(genome, np.uint8), stage, rules, self._creature)
        # It may stop early. Finding out takes microseconds, and spares a replay a dead tail.
        self.step, self.steps = 0, rules.steps * rules.max_speed
        born = self.snapshot()
        self.advance(self.steps)
        self.steps = int(self._now["actions"])
        self.restore(born)

    def advance(self, steps: int) -> None:
        last = min(self.step + max(steps, 0), self.steps)
        if self._pull:
            for _ in range(self.step, last):
                self._drag(self._pull)
            self._now["actions"] = last
        evaluation.advance(self._stage, self._rules, self._creature, last)
        self.step = last

    def _drag(self, pull: Pull) -> None:
        """A square towards the hand, by the longer way if that is free."""
        across, _, down = np.round(pull.target - self._middles()[pull.handle]).tolist()
        ways = [(int(np.sign(across)), 0), (0, int(np.sign(down)))]
        for way in ways if abs(across) >= abs(down) else ways[::-1]:
            if any(way) and evaluation.push(self._stage, self._creature, *way):
                return

    def tug(self, pull: Pull | None) -> None:
        self._pull, self.steps, self._now["stopped"] = pull, sys.maxsize, self._now["status"] != 0
        self._rules = self._rules._replace(stop_after=0, budget=0.0, ends_at_goal=False)

    def snapshot(self) -> object:
        pulse, colors, route = self._creature[:3]
        return self.step, (pulse.copy(), colors.copy(), route[: self._now["moves"] + 1].copy())

    def restore(self, snapshot: Any) -> None:
        self.step, saved = snapshot
        for array, values in zip(self._creature, saved, strict=False):
            array[: len(values)] = values

    def finish(self) -> Results:
        self.advance(self.steps)
        traits, marks = np.zeros((1, len(TRAITS))), np.zeros(self._stage.kinds.size, np.uint8)
        evaluation.conclude(self._stage, self._rules, self._creature, marks, traits[0])
        return evaluation.results_of(np.array([self._now["status"]]), traits)

    def center(self) -> Floats:
        """The root cell's, which is what the traits follow."""
        return np.array([self._now["x"] + 0.5, 0.0, self._now["y"] + 0.5])

    def _middles(self) -> Floats:
        cells = self._creature.cells[: self._now["cells"]]
        return self.center() + middles(cells, self._now["orientation"])

    def frame(self) -> Frame:
        count, places = self._now["cells"], self._middles()
        cells, colors = self._creature.cells[:count], self._creature.colors[:count]
        return Frame(
            time=self.step * self.time_step,
            center=self.center(),
            layers=body_shapes(cells, colors, places, self._now["orientation"]),
            contacts=np.zeros((0, 3)),
            handles=places[: 0 if self._now["status"] else count],
            scenery=self._scenery,
            flat="map",
        )
