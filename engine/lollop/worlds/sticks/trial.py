"""One trial of a stick creature on a task's course, a step at a time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.tasks.course import Course
from lollop.worlds.frame import Frame
from lollop.worlds.interface import Trait
from lollop.worlds.scenery import scenery
from lollop.worlds.sticks import terrain
from lollop.worlds.sticks.simulation import SticksSimulation
from lollop.worlds.sticks.state import Embryology, StickParams
from lollop.worlds.trials import TASK_TRAITS


class SticksTrial(SticksSimulation):
    def __init__(
        self,
        genes: Floats,
        growth: Embryology,
        params: StickParams,
        traits: Sequence[Trait],
        course: Course,
    ) -> None:
        super().__init__(genes, growth, params, (*traits, *TASK_TRAITS))
        self._course, self._shows_target = course, len(course.targets) > 0
        self._trial, self._nearby = terrain.new_trial(course)
        terrain.start(self._creature, course, self._trial)

    def run_until(self, step: int) -> None:
        terrain.advance(self._params, self._creature, self._course, self._trial, self._nearby, step)

    def measure(self, result: Any) -> None:
        super().measure(result)
        for trait, value in zip(TASK_TRAITS, self._trial.traits, strict=True):
            result[trait.name] = value

    def state_arrays(self) -> Sequence[Records]:
        return [*self._creature, *self._trial]

    def move_target(self, position: Floats) -> None:
        super().move_target(position)
        self._trial.scores["target_x"] = position[0]
        self._trial.scores["target_z"] = 0.0 if self._flat else position[2]

    def record_positions(self, steps: Ints, positions: Records) -> None:
        for step, nodes in zip(steps.tolist(), positions, strict=True):
            self.run_until(step)
            terrain.record_nodes(self._creature, self._course, nodes)

    def frame(self) -> Frame:
        frame = super().frame()
        course = scenery(self._course, self._trial.scores[0])
        return replace(frame, scenery=frame.scenery | course)
