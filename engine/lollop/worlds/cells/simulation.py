"""One multicellular creature's evaluation, a step at a time."""

import sys
from collections.abc import Sequence

import numpy as np

from lollop.numerics.arrays import Floats, Records
from lollop.worlds.arrayed import ArrayedSimulation
from lollop.worlds.cells import life
from lollop.worlds.cells.picture import CELL_RADIUS, VIEWS, layers
from lollop.worlds.cells.state import NOTHING_HELD, TRIALS, Plan, Rules, room_for_a_creature
from lollop.worlds.frame import Frame, Spheres, drawable
from lollop.worlds.interface import TOUCHING, Film, Pull, Results, SampleTimes
from lollop.worlds.rows import sound_results

LIGHT_COLOR, LIGHT_RADIUS = (1.0, 0.93, 0.55), 0.14
FARTHEST_LURE = 20.0  # m; a light that starts farther off is a sun, which a camera ignores


class CellsSimulation(ArrayedSimulation):
    views, view, grows = VIEWS, VIEWS[0], True

    def __init__(self, genes: Floats, plan: Plan, rules: Rules, trait_count: int) -> None:
        self.time_step, self.step = rules.matter.time_step, 0
        self.steps = rules.trials * rules.frames * rules.frame_steps
        self.trials = TRIALS if rules.trials > 1 else ()
        self._rules, self._on_land, self._trait_count = rules, rules.matter.gravity > 0, trait_count
        self._creature = room_for_a_creature(plan.cells)
        self._facts = self._creature.facts[0]
        life.hatch(genes, plan, rules, self._creature)
        self._count = int(self._facts["cells"])
        self._sun = np.hypot(*rules.light) > FARTHEST_LURE

    def advance(self, steps: int) -> None:
        self.step = min(self.step + max(steps, 0), self.steps)
        life.live(self._rules, self._creature, self.step)

    def tug(self, pull: Pull | None) -> None:
        """The last handle is the light."""
        self.steps, facts = sys.maxsize, self._facts
        facts["playing"], facts["held"] = 1, NOTHING_HELD
        if pull:
            x = pull.target[0]
            y = pull.target[1] - CELL_RADIUS if self._on_land else -pull.target[2]
            if pull.handle == self._count:
                facts["light_x"], facts["light_y"], facts["lured"] = x, y, 1
            else:
                facts["hand_x"], facts["hand_y"], facts["held"] = x, y, pull.handle

    def changing(self) -> Sequence[Records]:
        own, count = self._creature, self._count
        springs = int(self._facts["springs"])
        rows = (own.cells, own.state, own.lengths, own.firing)
        return [
            own.facts,
            own.synapses[: 2 * springs],
            own.bundles[: springs // 8 + 1],
            *(e[:count] for e in rows),
        ]

    def finish(self) -> Results:
        self.advance(self.steps)
        traits = np.zeros((1, self._trait_count))
        life.measure(self._rules, self._creature, traits[0])
        return sound_results(np.array([self._facts["status"]]), traits)

    def film(self) -> Film | None:
        if self._facts["status"]:
            return None
        times = SampleTimes.of(self.steps // self._rules.trials, self.time_step, 0.06)
        places, floor = times.blank(self._count), TOUCHING if self._on_land else -np.inf
        life.film(self._rules, self._creature, times.first, times.every, places)
        film = Film(places, np.full(self._count, floor), times.every * self.time_step)
        return None if self._facts["status"] else film

    def _placed(self, flat: Floats) -> Floats:
        """Upright on land, and otherwise lying in a dish."""
        x, y = drawable(flat.astype(float)).T
        return np.column_stack(
            [x, y + CELL_RADIUS, 0 * x] if self._on_land else [x, 0 * x + CELL_RADIUS, -y]
        )

    def center(self) -> Floats:
        center: Floats = self._placed(self._creature.state[: self._count, :2]).mean(axis=0)
        return center

    def frame(self) -> Frame:
        return self._frame(self._placed(self._creature.state[: self._count, :2]))

    def embryo(self, share: float) -> Frame:
        """Each round of division slides its cells out from their mothers."""
        cells = self._creature.cells[: self._count]
        places = self._placed(self._creature.state[: self._count, :2])
        grown = np.clip(share * cells["depth"].max() - cells["depth"] + 1, 0, 1)[:, None]
        places += (places[np.maximum(cells["parent"], 0)] - places) * (1 - grown)
        return self._frame(places[grown[:, 0] > 0])

    def _frame(self, places: Floats) -> Frame:
        light = self._placed(np.array([(self._facts["light_x"], self._facts["light_y"])]))
        alive = not self._facts["status"]
        return Frame(
            time=self.step * self.time_step,
            center=self.center(),
            layers=layers(self.view, places, self._rules, self._creature),
            contacts=places[places[:, 1] < CELL_RADIUS],
            handles=np.concatenate([places, light])[: None if alive else 0],
            scenery={}
            if self._sun
            else {"light": Spheres(light, np.array([LIGHT_RADIUS]), np.array([LIGHT_COLOR]))},
            flat="side" if self._on_land else "top",
            lure=len(places) if alive and not self._sun else None,
        )
