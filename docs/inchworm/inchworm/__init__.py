"""A world and a selection scheme for lollop: beads on a line, whose gaps and grip follow waves."""

import sys
from typing import Annotated, Any

import numpy as np
from msgspec import field

from lollop import extend as ex

BEADS = 5
GENES = ex.Genes("worms", {f"bead{n}": ("stretch", "stretch_at", "grip_at") for n in range(BEADS)})


class Physics(ex.Table):
    seconds: Annotated[float, ex.about("Length of an evaluation, in s.", ge=1, le=1000)] = 8.0
    time_step: Annotated[float, ex.about("Length of a step, in s.", ge=0.001, le=0.5)] = 0.1
    grip: Annotated[float, ex.about("How much a bead's hold varies.", ge=0, le=0.99)] = 0.9


class Settings(ex.Table):
    physics: Physics = field(default_factory=Physics)
    breeding: ex.Breeding = field(default_factory=ex.Breeding)


class Creep(ex.Simulation):
    def __init__(self, genome: bytes, physics: Physics) -> None:
        self.time_step, self.steps = physics.time_step, round(physics.seconds / physics.time_step)
        self.step, self.tail, self.grip = 0, 0.0, physics.grip
        self.genes = GENES.values([genome]).reshape(BEADS, 3).tolist()

    def shape(self) -> Any:
        """Each bead's place from the tail. `sin_turns` is the same on every processor."""
        now = self.step * self.time_step / 2
        return np.cumsum([0.4 + 0.2 * a * ex.sin_turns(now + at) for a, at, _ in self.genes])

    def advance(self, steps: int) -> None:
        for _ in range(min(steps, self.steps - self.step)):
            before, now = self.shape(), self.step * self.time_step / 2
            holds = np.array([1 + self.grip * ex.sin_turns(now + at) for *_, at in self.genes])
            self.step += 1
            # It slides so that the beads' friction cancels. `cumsum` adds in a fixed order.
            self.tail -= np.cumsum(holds * (self.shape() - before))[-1] / np.cumsum(holds)[-1]

    def snapshot(self) -> object:
        return self.step, self.tail

    def restore(self, snapshot: Any) -> None:
        self.step, self.tail = snapshot

    def center(self) -> Any:
        return self.frame().center

    def frame(self) -> ex.Frame:
        beads = np.array([(self.tail + x, 0.1, 0.0) for x in self.shape()])
        body = ex.Spheres(beads, np.full(BEADS, 0.1), np.tile((0.5, 0.8, 0.3), (BEADS, 1)))
        return ex.Frame(
            self.step * self.time_step, beads.mean(axis=0), {"beads": body}, beads, beads
        )

    def tug(self, pull: ex.Pull | None) -> None:
        self.steps = sys.maxsize
        if pull:
            self.tail = pull.target[0] - self.shape()[pull.handle]

    def finish(self) -> ex.Results:
        self.advance(self.steps)
        return ex.Results(np.array([ex.Status.OK]), np.array([[abs(self.tail)]]))


class Worms(ex.GenesWorld):
    model_version, settings_type, default_preset, genes = 1, Settings, "worm", GENES
    traits = (ex.Trait("distance", "m", "that its tail has crept"),)
    disturbed_by = ("physics.grip",)

    def start(self, genome: bytes, jitter_key: int | None = None) -> ex.Simulation:
        return Creep(genome, self.settings.physics)


class BetterHalf(ex.Scheme):
    """Each of the better half has two children."""

    settings_type = ex.Table

    def __init__(self, settings: ex.Table, population: int) -> None:
        self.population = population

    def ask(self, living: ex.Candidates, stream: ex.Stream) -> ex.Births:
        parents = np.full((self.population, 2), ex.NOBODY)
        if len(living.ids):
            ranked = living.ids[ex.best_first(living.fitness, living.ok)]
            parents[:, 0] = np.resize(ranked.repeat(2), self.population)
        return ex.Births(parents, exact=np.zeros(self.population, bool))

    def tell(self, pool: ex.Candidates, born: int) -> ex.Verdict:
        return ex.Verdict(np.arange(len(pool.ids)) >= len(pool.ids) - born, ends_generation=True)
