"""One block creature's evaluation, a step at a time. A batch is evaluated through this too."""

import sys
from collections.abc import Sequence
from itertools import accumulate, product
from typing import Any

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.worlds.arrayed import ArrayedSimulation
from lollop.worlds.blocks import life
from lollop.worlds.blocks.body import grow, legality
from lollop.worlds.blocks.genome import Graph
from lollop.worlds.blocks.library import Physics
from lollop.worlds.blocks.mjcf import COLORS, mjcf
from lollop.worlds.blocks.settings import BlocksSettings
from lollop.worlds.blocks.state import (
    FACTS,
    FIRST_ANGLE,
    HAND,
    LAMP,
    NOTHING_HELD,
    TRIALS,
    Machine,
    Rules,
    Score,
)
from lollop.worlds.blocks.wiring import UNITY, blank_mind, wire
from lollop.worlds.frame import Boxes, Frame, Spheres, drawable
from lollop.worlds.interface import TOUCHING, Film, Pull, Results, SampleTimes
from lollop.worlds.rows import sound_results

# From MuJoCo's axes to a frame's.
Y_UP = np.array([(1.0, 0.0, 0.0), (0.0, 0.0, 1.0), (0.0, -1.0, 0.0)])
LIGHT_COLOR, LIGHT_RADIUS = (1.0, 0.93, 0.55), 0.12
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


class BlocksSimulation(ArrayedSimulation):
    def __init__(self, genome: bytes, settings: BlocksSettings, rules: Rules) -> None:
        self.time_step, self.steps, self.step = rules.time_step, rules.trials * rules.steps, 0
        self.trials, self._rules = TRIALS if rules.trials > 1 else (), rules
        graph = Graph.decode(genome)
        self._blocks = grow(graph, settings.legal.blocks)
        self._wiring = wire(self._blocks, settings.brain.fastest * graph.tempo / 100)
        self._mind = blank_mind(self._wiring)
        self._score = Score(
            np.zeros(1, FACTS), np.zeros((HAND + 1, 3)), np.zeros_like(self._mind.aims)
        )
        self._facts, volumes = self._score.facts[0], accumulate(e.volume for e in self._blocks)
        self._mass = settings.physics.density * list(volumes)[-1]
        self._facts["held"], self._facts["status"] = (
            NOTHING_HELD,
            legality(self._blocks, settings.legal),
        )
        self._machine: Machine | None = None
        if not self._facts["status"]:
            own = self.physics = Physics(mjcf(self._blocks, settings))
            motors, bodies = len(self._mind.aims), len(self._blocks) + 1
            self._machine = Machine(
                step=own.step,
                model=own.model,
                data=own.data,
                mass=self._mass,
                qpos=own.array("qpos", FIRST_ANGLE + motors),
                qvel=own.array("qvel", FIRST_ANGLE - 1 + motors),
                ctrl=own.array("ctrl", motors),
                xpos=own.array("xpos", bodies, 3)[1:],
                xmat=own.array("xmat", bodies, 9)[1:],
                forces=own.array("xfrc_applied", bodies, 6)[1:],
                warnings=own.warnings(),
            )
            self._begin_trial(self._machine)

    def _begin_trial(self, machine: Machine) -> None:
        self.physics.reset()
        for array in self._mind:
            array[:] = 0.0
        self._mind.signals[UNITY] = 1.0
        life.begin_trial(self._rules, self._wiring, machine, self._score)

    def advance(self, steps: int) -> None:
        self.step = min(self.step + max(steps, 0), self.steps)
        facts, each = self._facts, self._rules.steps
        while self._machine:
            left = self.step - int(facts["trial"]) * each
            until = left if facts["playing"] else min(left, each)
            life.live(self._rules, self._wiring, self._mind, self._machine, self._score, until)
            if until == left or facts["status"]:
                return
            facts["trial"] += 1
            self._begin_trial(self._machine)

    def tug(self, pull: Pull | None) -> None:
        """The handle after the blocks is the light."""
        self.steps, self._facts["playing"], self._facts["held"] = sys.maxsize, 1, NOTHING_HELD
        if pull and pull.handle == len(self._blocks):
            self._score.places[LAMP] = pull.target @ Y_UP
        elif pull:
            self._score.places[HAND], self._facts["held"] = pull.target @ Y_UP, pull.handle

    def changing(self) -> Sequence[Records]:
        """Besides MuJoCo's state. Its places are a step behind that, so they are kept too."""
        own = (
            [self._machine.xpos, self._machine.xmat, self._machine.warnings]
            if self._machine
            else []
        )
        return [*self._mind, *self._score, *own]

    def snapshot(self) -> object:
        return self.physics.state() if self._machine else None, super().snapshot()

    def restore(self, snapshot: Any) -> None:
        state, arrays = snapshot
        if self._machine:
            self.physics.set_state(state)
        super().restore(arrays)

    def finish(self) -> Results:
        return results_of([self.measure()])

    def measure(self) -> list[float]:
        """Go on to the end. Gives the status, then the traits in the world's order."""
        self.advance(self.steps)
        facts = dict(zip(FACTS.names or (), self._facts.item(), strict=True))
        rules, motors = self._rules, len(self._mind.aims)
        share = 0.0 if facts["status"] else 1 / rules.trials
        measured = rules.steps - rules.settled
        return [
            facts["status"],
            *(facts[name] * share for name in ("distance", "late_distance", "approach")),
            facts["aloft"] * share / measured,
            facts["reversals"] * share / (2 * measured * rules.time_step * max(motors, 1)),
            *(len(self._blocks), motors, len(self._wiring.neurons), self._mass),
        ]

    def _poses(self) -> tuple[Floats, Floats]:
        """Centres and rotations, with y up. An illegal body is shown as it grew."""
        if self._machine:
            centers, turns = self._machine.xpos, self._machine.xmat.reshape(-1, 3, 3)
        else:
            lowest = min(block.bounds()[2][0] for block in self._blocks)
            centers = np.subtract([block.center for block in self._blocks], (0, 0, lowest))
            turns = np.transpose([block.axes for block in self._blocks], (0, 2, 1))
        return drawable(centers) @ Y_UP.T, Y_UP @ drawable(turns)

    def film(self) -> Film | None:
        """Its parts are the blocks' corners."""
        if not (machine := self._machine):
            return None
        times, poses = SampleTimes.of(self._rules.steps, self.time_step, 0.05), []
        for steps in (0, times.first, *[times.every] * (times.moments - 1)):
            self.advance(steps)
            poses.append((machine.xpos.copy(), machine.xmat.copy()))
        centers, turns = (drawable(np.array(each)) for each in zip(*poses, strict=True))
        own = _CORNERS * self._wiring.blocks["halves"][:, None]
        turns = turns.reshape(len(poses), -1, 1, 3, 3)
        corners = centers[:, :, None] + sum(
            turns[..., axis] * own[..., axis, None] for axis in range(3)
        )
        places = (corners.reshape(len(poses), -1, 3)[..., [0, 2, 1]] * (1, 1, -1)).astype(
            np.float32, order="C"
        )
        floors = np.full(places.shape[1], -np.inf if self._rules.water else TOUCHING)
        return Film(places, floors, times.every * self.time_step)

    def center(self) -> Floats:
        center: Floats = self._wiring.blocks["share"] @ self._poses()[0]
        return center

    def frame(self) -> Frame:
        (centers, turns), halves = self._poses(), self._wiring.blocks["halves"]
        colors = np.array([COLORS[block.number % len(COLORS)] for block in self._blocks])
        corners = (
            (_CORNERS * halves[:, None]) @ turns.transpose(0, 2, 1) + centers[:, None]
        ).reshape(-1, 3)
        lamps = self._score.places[LAMP : LAMP + bool(self._rules.light and self._machine)] @ Y_UP.T
        lamp = Spheres(lamps, np.array([LIGHT_RADIUS]), np.array([LIGHT_COLOR]))
        alive = not self._facts["status"]
        return Frame(
            time=self.step * self.time_step,
            center=self.center(),
            layers={"blocks": Boxes(centers, halves, turns, colors)},
            contacts=corners[(corners[:, 1] < life.TOUCHING) & (not self._rules.water)],
            handles=np.concatenate([centers, lamps])[: None if alive else 0],
            scenery={"light": lamp} if len(lamps) else {},
            lure=len(centers) if len(lamps) and alive else None,
            floating=self._rules.water,
        )


def results_of(rows: list[list[float]]) -> Results:
    table = np.array(rows, float)
    return sound_results(table[:, 0].astype(np.int64), table[:, 1:])
