"""One stick creature's evaluation, a step at a time."""

import sys
from collections.abc import Sequence

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.worlds.arrayed import ArrayedSimulation
from lollop.worlds.frame import Frame, Links, Spheres, drawable
from lollop.worlds.interface import TOUCHING, Film, Pull, Results, SampleTimes
from lollop.worlds.rows import sound_results
from lollop.worlds.sticks import life
from lollop.worlds.sticks.state import (
    CENTER,
    HAND,
    LURE,
    NOTHING_HELD,
    TARGET,
    Embryology,
    Rules,
    room_for_a_creature,
)

# By how many joints lie between a part and the root.
PART_COLORS = np.array(
    [(0.98, 0.62, 0.25), (0.95, 0.78, 0.42), (0.45, 0.80, 0.72), (0.42, 0.62, 0.95)]
)
JOINT_COLOR, HEAD_COLOR, TARGET_COLOR = (0.88, 0.90, 0.94), (0.95, 0.36, 0.40), (0.55, 0.95, 0.45)
JOINT_SIZE, HEAD_SIZE, TARGET_RADIUS = 1.3, 0.05, 0.12  # of a node's radius; m more; m


class SticksSimulation(ArrayedSimulation):
    def __init__(self, genes: Floats, plan: Embryology, rules: Rules, trait_count: int) -> None:
        self.time_step, self.steps, self.step = rules.time_step, rules.steps, 0
        self._rules, self._flat, self._trait_count = rules, plan.flat, trait_count
        self._creature = room_for_a_creature()
        self._facts = self._creature.facts[0]
        life.hatch(genes, plan, rules, self._creature)
        self._parts, depths = self._creature.parts[: self._facts["parts"]], [0]
        for parent in self._parts["parent"][1:]:
            depths.append(depths[parent] + 1)
        self._colors = PART_COLORS[np.minimum(depths, len(PART_COLORS) - 1)]

    def advance(self, steps: int) -> None:
        self.step = min(self.step + max(steps, 0), self.steps)
        life.live(self._rules, self._creature, self.step)

    def tug(self, pull: Pull | None) -> None:
        self.steps, self._facts["held"], motion = sys.maxsize, NOTHING_HELD, self._creature.motion
        if pull:
            place = pull.target * (1, 1, not self._flat)
            if pull.handle > len(self._parts):
                motion[LURE], self._facts["lured"] = (place[0], motion[LURE, 1], place[2]), 1
            else:
                motion[HAND], self._facts["held"] = place, pull.handle

    def changing(self) -> Sequence[Records]:
        return self._creature

    def finish(self) -> Results:
        self.advance(self.steps)
        traits = np.zeros((1, self._trait_count))
        life.measure(self._rules, self._creature, traits[0])
        return sound_results(np.array([self._facts["status"]]), traits)

    def film(self) -> Film | None:
        times, nodes = SampleTimes.of(self.steps, self.time_step, 0.05), len(self._parts) + 1
        places = times.blank(nodes)
        life.film(self._rules, self._creature, times.first, times.every, places)
        floors = self._creature.radii[:nodes] + (-np.inf if self._rules.water else TOUCHING)
        return Film(places, floors, times.every * self.time_step)

    def center(self) -> Floats:
        return drawable(self._creature.motion[CENTER])

    def frame(self) -> Frame:
        creature, count, head = self._creature, len(self._parts) + 1, self._facts["head"]
        attitude, shape = drawable(creature.attitude), drawable(creature.shape[:count])
        w, axis = attitude[0], attitude[1:]
        nodes = self.center() + shape + 2 * np.cross(axis, np.cross(axis, shape) + w * shape)
        radii, colors = JOINT_SIZE * creature.radii[:count], np.tile(JOINT_COLOR, (count, 1))
        radii[head], colors[head] = creature.radii[head] + HEAD_SIZE, HEAD_COLOR
        ends = np.stack([nodes[self._parts["base"]], nodes[1:]], axis=1)
        lure = np.add(creature.motion[LURE], (0, TARGET_RADIUS, 0))
        lures = np.tile(lure, (int(self._rules.stimulus == TARGET), 1))
        target = Spheres(
            lures, np.full(len(lures), TARGET_RADIUS), np.tile(TARGET_COLOR, (len(lures), 1))
        )
        return Frame(
            time=self.step * self.time_step,
            center=self.center(),
            layers={
                "parts": Links(ends, self._parts["radius"].copy(), self._colors),
                "joints": Spheres(nodes, radii, colors),
            },
            contacts=nodes[creature.impulses[:count, 1] > 0],
            handles=np.concatenate([nodes, lures])[: 0 if self._facts["status"] else None],
            scenery={"target": target} if len(lures) else {},
            flat="side" if self._flat else None,
            lure=count if len(lures) and not self._facts["status"] else None,
            floating=self._rules.water,
        )
