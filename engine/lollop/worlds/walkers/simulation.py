"""One walker's evaluation, a step at a time."""

import sys
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.worlds.arrayed import ArrayedSimulation
from lollop.worlds.frame import Frame, Links, Spheres, drawable
from lollop.worlds.interface import TOUCHING, Film, Pull, Results, SampleTimes
from lollop.worlds.rows import sound_results
from lollop.worlds.walkers import physics
from lollop.worlds.walkers.state import FACING, FOOD, HAND, HEAD, Rules, room_for_a_walker

FED_COLOR, STARVED_COLOR = np.array([(0.98, 0.62, 0.25), (0.50, 0.52, 0.58)])
LEG_COLORS = np.array([(0.45, 0.80, 0.72), (0.42, 0.62, 0.95)])
EYE_COLOR, FOOD_COLOR = (0.08, 0.09, 0.12), (0.55, 0.95, 0.45)
HEAD_SIZE, FOOT_SIZE, LEG_SIZE, EYE_SIZE, FOOD_SIZE = 0.16, 0.055, 0.022, 0.03, 0.1  # of a leg
LEASH, LURE = range(2)  # the handles
LOOK_AHEAD = 200_000  # steps


class WalkerSimulation(ArrayedSimulation):
    def __init__(self, genes: Floats, rules: Rules, trait_count: int) -> None:
        self.time_step, self.step = rules.time_step, 0
        self._genes, self._rules, self._trait_count = genes, rules, trait_count
        self._walker = room_for_a_walker()
        self._facts = self._walker.facts[0]
        physics.hatch(rules, self._walker)

    @cached_property
    def steps(self) -> int:  # type: ignore[override]
        """Most fall early. Finding out takes a millisecond, and spares a replay a dead tail."""
        scout, rules = room_for_a_walker(), self._rules
        physics.hatch(rules, scout)
        physics.live(self._genes, rules, scout, min(rules.steps, LOOK_AHEAD), True)
        lived = int(scout.facts[0]["step"])
        return lived if lived < LOOK_AHEAD else rules.steps

    def advance(self, steps: int) -> None:
        self.step = min(self.step + max(steps, 0), self.steps)
        physics.live(self._genes, self._rules, self._walker, self.step, True)

    def tug(self, pull: Pull | None) -> None:
        """The head is led on a leash, not moved. In play a walker never tires, and gets up."""
        self.steps, facts, places = sys.maxsize, self._facts, self._walker.places
        facts["playing"], facts["step"] = 1, self.step
        facts["leashed"] = bool(pull and pull.handle == LEASH)
        facts["lured"] = bool(pull and pull.handle == LURE)
        if pull:
            places[HAND if facts["leashed"] else FOOD] = pull.target * (1, 0, 1)

    def changing(self) -> Sequence[Records]:
        return self._walker

    def finish(self) -> Results:
        physics.live(self._genes, self._rules, self._walker, self._rules.steps, False)
        traits = np.zeros((1, self._trait_count))
        physics.measure(self._rules, self._walker, traits[0])
        return sound_results(np.zeros(1, np.int64), traits)

    def film(self) -> Film | None:
        times = SampleTimes.of(self._rules.steps, self.time_step, 0.05)
        places = times.blank(FOOD)
        physics.film(self._genes, self._rules, self._walker, times.first, times.every, places)
        return Film(places, np.full(FOOD, TOUCHING), times.every * self.time_step)

    def center(self) -> Floats:
        masses = np.array([self._rules.head_mass, self._rules.foot_mass, self._rules.foot_mass])
        center: Floats = masses @ drawable(self._walker.places[:FOOD]) / masses.sum()
        return center

    def frame(self) -> Frame:
        places, leg = drawable(self._walker.places), self._rules.leg
        head, feet, facing = places[HEAD], places[1:FOOD], places[FACING]
        aside = np.outer((-0.36, 0.36), np.cross(facing, (0, 1, 0)))
        eyes = head + HEAD_SIZE * leg * (0.85 * facing + aside + (0, 0.25, 0))
        fed = self._facts["energy"] / (self._rules.full_energy or 1)
        colors = [
            STARVED_COLOR + fed * (FED_COLOR - STARVED_COLOR),
            *LEG_COLORS,
            EYE_COLOR,
            EYE_COLOR,
        ]
        sizes = leg * np.array([HEAD_SIZE, FOOT_SIZE, FOOT_SIZE, EYE_SIZE, EYE_SIZE])
        food = places[FOOD] + (0, FOOD_SIZE * leg, 0)
        return Frame(
            time=self.step * self.time_step,
            center=self.center(),
            layers={
                "legs": Links(
                    np.array([(head, foot) for foot in feet]),
                    np.full(2, LEG_SIZE * leg),
                    LEG_COLORS,
                ),
                "body": Spheres(np.vstack([head, feet, eyes]), sizes, np.array(colors)),
            },
            contacts=feet[feet[:, 1] < 1e-6],
            handles=np.array([head, food]),
            scenery={
                "food": Spheres(food[None], np.array([FOOD_SIZE * leg]), np.array([FOOD_COLOR]))
            },
            lure=LURE,
        )
