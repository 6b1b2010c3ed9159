"""A world with only the required members: a ball that rolls at the speed of its one gene."""

import numpy as np

from lollop import extend as ex


class Roll(ex.Simulation):
    time_step, steps = 0.1, 20

    def __init__(self, genome):
        self.step, self.speed = 0, genome[0] / 100

    def advance(self, steps):
        self.step = min(self.step + max(steps, 0), self.steps)

    def frame(self):
        seconds = self.step * self.time_step
        centers = np.array([(self.speed * seconds, 0.2, 0.0)])
        ball = ex.Spheres(centers, np.array([0.2]), np.full((1, 3), 0.7))
        return ex.Frame(seconds, centers[0], {"ball": ball}, centers[:0], centers)

    def finish(self):
        self.advance(self.steps)
        return ex.Results(np.array([ex.Status.OK]), np.array([[self.frame().center[0]]]))


class Balls(ex.World):
    model_version, settings_type, default_preset = 1, ex.Table, "ball"
    traits = (ex.Trait("distance", "m", "rolled"),)
    mutation_kinds = ("redraw",)

    def founder(self, stream):
        return bytes([stream.pick(range(256))])

    def breed(self, parents, keys):
        genomes = [self.founder(ex.Stream(key)) for key in keys.tolist()]
        return ex.Brood.of([ex.Child(genome, [ex.Mutation(0, 0)]) for genome in genomes])

    def start(self, genome, jitter_key=None):
        return Roll(genome)

    def to_text(self, genome):
        return f"world balls\nspeed {genome[0]}\n"

    def from_text(self, text, source):
        try:
            return bytes([int(text.lower().split("speed")[1].split()[0])])
        except (IndexError, ValueError):
            raise ex.InputError(f"{source}, line 2: Write a speed from 0 to 255.") from None
