"""One multicellular creature's evaluation, a step at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.worlds.cells import evaluation
from lollop.worlds.cells.picture import CELL_RADIUS, VIEWS, draw_layers
from lollop.worlds.cells.state import (
    DRIFT_TRIALS,
    MUSCLE,
    WIDTH,
    CellCreature,
    CellParams,
    GrowthParams,
)
from lollop.worlds.compiled import LIGHT_COLOR, BodySample, CompiledSimulation, Target
from lollop.worlds.frame import Frame, drawable
from lollop.worlds.interface import CONTACT_HEIGHT, Pull, Trait

LIGHT_RADIUS = 0.14  # m
SUN_DISTANCE = 20.0  # m; a light that starts farther off is not drawn, and cameras ignore it


def _trial_names(params: CellParams) -> tuple[str, ...]:
    """Lights in several directions are named for their bearings in degrees, as in `left-45`."""
    if params.directions == 1:
        return DRIFT_TRIALS if params.drift else ()
    ahead, left = params.light
    turns = np.arctan2(left, ahead) / (2 * np.pi) + np.arange(params.trials) / params.trials
    bearings = [(round(360 * turn) + 180) % 360 - 180 for turn in turns]
    straight = {0: "ahead", -180: "behind"}
    return tuple(straight.get(b, f"left-{b}" if b > 0 else f"right-{-b}") for b in bearings)


class CellsSimulation(CompiledSimulation):
    views, view, grows, film_interval = VIEWS, VIEWS[0], True, 0.06

    def __init__(
        self,
        genes: Floats,
        growth: GrowthParams,
        params: CellParams,
        workspace: CellCreature,
        traits: Sequence[Trait],
    ) -> None:
        steps = params.trials * params.frames * params.frame_steps
        super().__init__(traits, params.mechanics.time_step, steps)
        self.trials = _trial_names(params)
        self._params, self._on_land = params, params.mechanics.gravity > 0
        self._creature = workspace
        self._state = self._creature.state[0]
        evaluation.reset(genes, growth, params, self._creature)
        self.target_handle = self._count = int(self._state["cells"])

    def run_until(self, step: int) -> None:
        evaluation.advance(self._params, self._creature, step)

    def measure(self, result: Any) -> None:
        evaluation.measure(self._params, self._creature, result)

    def state_arrays(self) -> Sequence[Records]:
        """Returns only the rows in use, since the workspace may be far larger than the body."""
        body, springs = self._creature, int(self._state["springs"])
        by_cell = [a[: self._count] for a in (body.cells, body.motion, body.lengths, body.firing)]
        by_spring = body.synapses[: 2 * springs], body.bundles[: springs // WIDTH + 1]
        return [body.state, body.brain, body.by_x[: self._count], *by_cell, *by_spring]

    def hold(self, pull: Pull | None) -> None:
        self._state["interactive"], self._state["held"] = 1, pull.handle if pull else -1
        if pull:
            self._state["pointer_x"], self._state["pointer_y"] = self._to_2d(pull.target)

    def move_target(self, position: Floats) -> None:
        self._state["light_x"], self._state["light_y"] = self._to_2d(position)
        self._state["light_held"] = 1

    def contact_heights(self) -> Floats:
        return np.full(self._count, CONTACT_HEIGHT if self._on_land else -np.inf)

    def record_positions(self, steps: Ints, positions: Records) -> None:
        evaluation.record(self._params, self._creature, steps, positions)

    def _to_2d(self, point: Floats) -> tuple[float, float]:
        return point[0], point[1] - CELL_RADIUS if self._on_land else -point[2]

    def _to_3d(self, points: Floats) -> Floats:
        """The body's plane is vertical on land, and horizontal in water."""
        x, y = drawable(points.astype(float)).T
        if self._on_land:
            return np.column_stack([x, y + CELL_RADIUS, np.zeros_like(x)])
        return np.column_stack([x, np.full_like(x, CELL_RADIUS), -y])

    def _positions(self) -> Floats:
        return self._to_3d(self._creature.motion[: self._count, :2])

    def center(self) -> Floats:
        return np.asarray(self._positions().mean(axis=0))

    def sample(self) -> BodySample:
        """A muscle cell's activation is the change of its springs' length, as a share."""
        points, count = self._positions(), self._count
        lengths = self._creature.lengths[:count][self._creature.cells["type"][:count] == MUSCLE]
        return BodySample(points, points[:, 1] < CELL_RADIUS, lengths.astype(float) - 1)

    def frame(self) -> Frame:
        return self._draw(self._positions())

    def embryo(self, share: float) -> Frame:
        """Each round of division slides its cells out from their mothers."""
        cells, positions = self._creature.cells[: self._count], self._positions()
        grown = np.clip(share * cells["depth"].max() - cells["depth"] + 1, 0, 1)[:, None]
        positions += (positions[np.maximum(cells["parent"], 0)] - positions) * (1 - grown)
        return self._draw(positions[grown[:, 0] > 0])

    def _draw(self, positions: Floats) -> Frame:
        (light,) = self._to_3d(np.array([(self._state["light_x"], self._state["light_y"])]))
        is_sun = np.hypot(*self._params.light) > SUN_DISTANCE
        return self.make_frame(
            layers=draw_layers(self.view, positions, self._params, self._creature),
            contacts=positions[positions[:, 1] < CELL_RADIUS],
            handles=np.vstack([positions, light]) if is_sun else positions,
            target=None if is_sun else Target("light", light, LIGHT_RADIUS, LIGHT_COLOR),
            flat="side" if self._on_land else "top",
        )
