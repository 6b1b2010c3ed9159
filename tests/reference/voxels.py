"""A slow, plain twin of the voxels world: a spring at a time, in float64, with library functions.

Every voxel has its own 24 springs here. The kernel merges those that share their ends.
"""

import itertools
import math

import numpy as np

from lollop.worlds.voxels import genome as genes

CORNERS = list(itertools.product((0, 1), repeat=3))
FUNCTIONS = {
    "linear": lambda x: x,
    "sin": lambda x: math.sin(math.pi * x),
    "bump": lambda x: 2 / (1 + 4 * x * x) - 1,
    "sigmoid": lambda x: 2 * x / math.sqrt(1 + 4 * x * x),
    "abs": abs,
}
CONTRACTS = {"muscle": (1, 1, 1), "horizontal": (1, 0, 0), "vertical": (0, 1, 0)}


def outputs(network, part, x, y, z):
    values = {0: 1, 1: x, 2: y, 3: 2 * abs(z) - 1, 4: math.hypot(x, y, z) - 1}
    for number, node in sorted(network.items()):
        total = sum(
            weight / 1000 * values[source] for source, weight in sorted(node.weights.items())
        )
        values[number] = FUNCTIONS[genes.FUNCTIONS[node.function]](total)
    return {name: values[genes.FIRST_OUTPUT + n] for n, name in enumerate(genes.OUTPUTS[part])}


def painted(genome):
    """The tissue and the controls at each place (x, y, z) that a CPPN fills."""
    header, (body, brain) = genes.GenomeHeader.of(genome), genes.decode_networks(genome)
    sides, voxels = (header.length, header.height, header.width), {}
    for place in itertools.product(*map(range, sides)):
        at = [(2 * n - side + 1) / max(side - 1, 1) for n, side in zip(place, sides, strict=True)]
        tissues, controls = outputs(body, genes.BODY, *at), outputs(brain, genes.BRAIN, *at)
        if tissues.pop("presence") > 0:
            phase = controls["phase"] / 2 % 1
            controls = {name: min(max(value, -1), 1) for name, value in controls.items()}
            for name in ("steer", "bend"):
                controls[name] *= np.sign(at[2])
            voxels[place] = max(tissues, key=tissues.get), controls | {"phase": phase}
    return voxels


def largest_piece(places):
    left, pieces = set(places), []
    for start in sorted(places, key=lambda place: (place[1], place[0], place[2])):
        if start in left:
            piece = [start]
            left.remove(start)
            for place in piece:
                touching = {other for other in left if math.dist(place, other) == 1}
                piece += touching
                left -= touching
            pieces.append(piece)
    return set(max(pieces, key=len, default=[]))


def listed(voxels):
    """The same form as `painted` gives, from an array of voxels."""
    return {
        (x, y, z): (
            genes.TISSUES[voxels[y, x, z, 0]],
            dict(zip(genes.CONTROLS, voxels[y, x, z, 1:] / 100, strict=True)),
        )
        for y, x, z in np.argwhere(voxels[..., 0]).tolist()
    }


class PlainCreature:
    """`voxels` start at (0, 0, 0). The target stays at `heading`, in radians to the right."""

    def __init__(self, voxels, frequency, settings, heading=0.0):
        self.voxels, self.frequency, self.settings = voxels, frequency, settings
        self.way = np.array([math.cos(heading), 0, math.sin(heading)])
        size, tissue = settings.body.voxel_size, settings.tissue
        ends = {v: [tuple(np.add(v, corner).tolist()) for corner in CORNERS] for v in voxels}
        self.places = sorted(set().union(*ends.values()), key=lambda p: (p[1], p[0], p[2]))
        self.sides, voxel_mass = np.max(self.places, axis=0), settings.body.density * size**3
        self.start = (self.places - self.sides / 2 * (1, 0, 1)) * size
        self.positions, self.velocities = self.start.copy(), np.zeros_like(self.start)
        self.masses, springs = np.zeros(len(self.places)), []
        for number, (voxel, (name, _)) in enumerate(voxels.items()):
            points = [self.places.index(end) for end in ends[voxel]]
            self.masses[points] += voxel_mass / 8
            share = {"soft": tissue.soft, "bone": tissue.bone}.get(name, 1)
            for a, b in itertools.combinations(range(8), 2):
                span = np.abs(np.subtract(CORNERS[a], CORNERS[b]))
                if span.sum() < 3:
                    stiffness = share * tissue.stiffness * voxel_mass * span.sum() / 4
                    springs.append((points[a], points[b], number, span, stiffness))
        self.a, self.b, self.owners, self.spans, self.k = map(np.array, zip(*springs, strict=True))
        self.squares = self.squared_lengths()
        self.rests = self.goals = self.earlier = self.squares  # squared rest lengths
        self.senses = dict.fromkeys(("bearing", "front", "hind", "stretch", "tilt"), 0.0)
        self.steps, self.work = 0, 0.0

    def squared_lengths(self):
        return ((self.positions[self.b] - self.positions[self.a]) ** 2).sum(axis=1)

    def spring_energies(self):
        """Springs with the same ends count as one, so muscles that fight there do no work."""
        _, first, pairs = np.unique([self.a, self.b], True, True, axis=1)
        k, squares = np.bincount(pairs, self.k), self.squared_lengths()[first]
        rests = np.bincount(pairs, self.k * self.rests) / k
        return k / 4 * (squares - rests - rests * np.log(squares / rests))

    def energy(self):
        kinetic = self.masses @ (self.velocities**2).sum(axis=1) / 2
        height = -self.masses @ self.positions @ self.settings.physics.gravity
        return kinetic + height + self.spring_energies().sum()

    def step(self):
        physics, dt = self.settings.physics, self.settings.physics.time_step
        interval = round(0.02 / dt)
        share, stored = (self.steps % interval + 1) / interval, self.spring_energies()
        self.rests = self.earlier + share * (self.goals - self.earlier)
        self.work += np.maximum(self.spring_energies() - stored, 0).sum()
        squares = self.squared_lengths()
        lengths = np.sqrt(squares)
        rates, self.squares = (squares - self.squares) / dt / (2 * lengths), squares
        pulls = self.k * (
            (lengths - self.rests / lengths) / 2 + self.settings.tissue.damping * rates
        )
        along = (self.positions[self.b] - self.positions[self.a]) * (pulls / lengths)[:, None]
        forces = np.outer(self.masses, physics.gravity)
        np.add.at(forces, self.a, along)
        np.add.at(forces, self.b, -along)
        self.velocities += forces / self.masses[:, None] * dt
        for position, velocity in zip(self.positions, self.velocities, strict=True):
            if (impulse := -position[1] / dt - velocity[1]) > 0:
                velocity[1] += impulse
                slide = math.hypot(velocity[0], velocity[2])
                velocity[::2] *= max(1 - physics.friction * impulse / slide, 0) if slide else 0
        self.positions += self.velocities * dt
        self.steps += 1
        if self.steps % interval == 0:
            self.sense(interval * dt)
            self.earlier, self.goals = self.goals, self.wanted_rests(self.steps * dt)

    def sense(self, seconds):
        """The body's axes are those of the linear map that best fits its motion since birth."""
        arms = self.start - np.average(self.start, axis=0, weights=self.masses)
        weights = np.linalg.solve(arms.T * self.masses @ arms, arms.T * self.masses)
        forward, _, right = weights @ self.positions
        touching = self.positions[:, 1] < 0.02 * self.settings.body.voxel_size
        bearing = 2 * right @ self.way if forward @ self.way >= 0 else np.sign(right @ self.way)
        readings = {
            "bearing": 0 if self.settings.brain.blind else bearing,
            "front": touching[weights[0] > 0].any(),
            "hind": touching[weights[0] <= 0].any(),
            "stretch": 5 * (np.linalg.norm(forward) - 1),
            "tilt": 2 * forward[1] / np.linalg.norm(forward),
        }
        for name, value in readings.items():
            error = np.clip(float(value), -1, 1) - self.senses[name]
            self.senses[name] += seconds / self.settings.brain.lag * error

    def wanted_rests(self, time):
        senses, sides = self.senses, []
        for (x, _, _), (name, controls) in self.voxels.items():
            front = (1 + np.sign(2 * x + 1 - self.sides[0])) / 2
            clock = math.sin(math.tau * (self.frequency * time - controls["phase"]))
            activation = (
                controls["stroke"] * clock * (1 + 2 * controls["steer"] * senses["bearing"])
                + controls["bend"] * senses["bearing"]
                + controls["touch"] * (front * senses["front"] + (1 - front) * senses["hind"])
                + controls["stretch"] * senses["stretch"]
                + controls["tilt"] * senses["tilt"]
            )
            strain = (
                np.clip(activation, -1, 1) * min(time / 0.5, 1) * self.settings.tissue.contraction
            )
            sides.append(1 + strain * np.array(CONTRACTS.get(name, (0, 0, 0))))
        rests = np.array(sides)[self.owners] * self.spans * self.settings.body.voxel_size
        return (rests**2).sum(axis=1)
