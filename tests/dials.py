"""A world with no physics, whose traits are its genes. Runs of it take milliseconds."""

from typing import Annotated

import numpy as np
from msgspec import field

from lollop import extend as ex

GENES = ex.Genes("dials", {"dials": ("a", "b", "c", "d", "fuse")})


class Physics(ex.Table):
    seconds: Annotated[float, ex.about("In s.", ge=1, le=1000)] = 2.0
    time_step: Annotated[float, ex.about("In s.", ge=0.001, le=0.5)] = 0.25
    jitter: Annotated[float, ex.about("The most that is added to x.", ge=0, le=1)] = 0.0
    failures: Annotated[float, ex.about("Share of random genomes that fail.", ge=0, le=1)] = 0.3


class Settings(ex.Table):
    physics: Physics = field(default_factory=Physics)
    breeding: ex.Breeding = field(default_factory=ex.Breeding)


class Glide(ex.Simulation):
    def __init__(self, genome, physics, key):
        self.time_step, self.steps = physics.time_step, round(physics.seconds / physics.time_step)
        *dials, fuse = GENES.values([genome])[0].tolist()
        noise = 0.0 if key is None else physics.jitter * ex.Stream(key).uniform()
        self.step, self.x, self.y = 0, sum(dials) + noise, dials[0]
        self.status = ex.Status.NOT_VIABLE if fuse < physics.failures else ex.Status.OK

    def advance(self, steps):
        self.step = min(self.step + steps, self.steps)

    def frame(self):
        beads = np.array([(self.x * self.step / self.steps + n, 0.1, 0.0) for n in range(2)])
        body = ex.Spheres(beads, np.full(2, 0.1), np.full((2, 3), 0.5))
        return ex.Frame(self.step * self.time_step, beads.mean(0), {"beads": body}, beads, beads)

    def finish(self):
        return ex.Results(np.array([self.status]), np.array([[self.x, self.y]]))


class Dials(ex.GenesWorld):
    model_version, settings_type, default_preset, genes = 1, Settings, "dials", GENES
    traits = (ex.Trait("x", "", "the sum of the dials"), ex.Trait("y", "", "the first dial"))

    def start(self, genome, jitter_key=None):
        return Glide(genome, self.settings.physics, jitter_key)

    def evaluate(self, genomes, jitter_keys, threads):
        keys = [None] * len(genomes) if jitter_keys is None else jitter_keys.tolist()
        clean = [self.start(genome).finish() for genome in genomes]
        jittered = [self.start(*pair).finish() for pair in zip(genomes, keys, strict=True)]
        return ex.Evaluation(ex.Results.joined(clean), ex.Results.joined(jittered))
