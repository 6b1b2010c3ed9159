"""Sticks with the fine embryology, written plainly: matrices, real sines and SciPy's rotations."""

from types import SimpleNamespace

import numpy as np
from scipy.spatial.transform import Rotation

UP = np.array([0.0, 1.0, 0.0])


def between(limits, gene):
    return limits[0] + (limits[1] - limits[0]) * gene


def one_of(lowest, highest, gene):
    return min(lowest + int(gene * (highest - lowest + 1)), highest)


def grow(genes, values):
    parts = []
    for n in range(one_of(*values["body.parts"], genes["body"]["parts"])):
        own, axes = genes[f"part{n}"], [genes[f"part{n}.{axis}"] for axis in "xyz"]
        part = SimpleNamespace(**{name: np.array([a[name] for a in axes]) for name in axes[0]})
        part.heard, part.base, part.listens = (
            0,
            one_of(0, n, own["parent"]),
            int(own["listens"] <= 0.5),
        )
        part.length = between(values["body.length"], own["length"])
        part.radius = between(values["body.radius"], own["thickness"])
        part.mass = values["body.density"] * np.pi * part.radius**2 * part.length
        part.rest = values["body.bend"] * (2 * part.angle - 1)
        part.rest[2] += 180 * (n > 0 and part.base == 0)
        parts.append(part)
    return parts


class Stick:
    def __init__(self, genes, values):
        self.values, self.parts = values, grow(genes, values)
        self.frequency = between(values["motor.frequency"], genes["body"]["frequency"])
        self.lead = values["senses.lead"] * genes["body"]["lead"]
        self.mass = sum(part.mass for part in self.parts)
        self.radii = np.array([0.0] + [part.radius for part in self.parts])
        for part in self.parts:
            self.radii[part.base] = max(self.radii[part.base], part.radius)
        self.time, self.senses, self.impulses = 0.0, np.zeros(3), {}
        self.velocity, self.momentum, self.spin, self.center = np.zeros((4, 3))
        self.attitude = Rotation.from_euler("XYZ", self.parts[0].rest, degrees=True)
        self.upright, self.shape = self.attitude.inv().apply(UP), self.shape_at(0.0)
        self.center[1] = 1.2 if values["physics.water"] else -self.gaps().min()

    def joint(self, part, time):
        values, heard = self.values, part.heard
        share = min(time / values["motor.warm_up"], 1)
        shift = np.radians(values["senses.phase"]) * (2 * part.on_phase - 1) * heard
        swing = values["motor.amplitude"] * part.amplitude
        swing *= 1 + values["senses.amplitude"] * (2 * part.on_amplitude - 1) * heard
        swing *= np.sin(2 * np.pi * (self.frequency * time + part.phase) + shift)
        bend = values["senses.bend"] * (2 * part.on_angle - 1) * heard
        ramp = share**2 * (3 - 2 * share)
        return part.rest + (1 if values["senses.from_birth"] else ramp) * bend + ramp * swing

    def shape_at(self, time):
        nodes, frames = [np.zeros(3)], []
        for part in self.parts:
            frame, part.axes = frames[max(part.base - 1, 0)] if frames else np.eye(3), []
            for axis, angle in zip(np.eye(3), self.joint(part, time) * bool(frames), strict=True):
                part.axes.append(frame @ axis)
                frame = frame @ Rotation.from_rotvec(axis * angle, degrees=True).as_matrix()
            frames.append(frame)
            nodes.append(nodes[part.base] + part.length * frames[-1][:, 0])
        middles = [(nodes[part.base] + nodes[n]) / 2 for n, part in enumerate(self.parts, 1)]
        return nodes - np.average(middles, 0, [part.mass for part in self.parts])

    def nodes(self):
        return self.center + self.attitude.apply(self.shape)

    def gaps(self):
        return self.nodes()[:, 1] - self.radii

    def turned(self, seconds):
        return Rotation.from_quat([*(self.spin * seconds / 2), 1]) * self.attitude

    def sense(self, dt):
        values, up = self.values, self.attitude.apply(self.upright)
        way = up + self.lead * np.cross(self.spin, up)
        if values["senses.stimulus"] == "target":
            aside = values["target.weave"] * np.sin(2 * np.pi * self.time / values["target.period"])
            way = (
                values["target.start"] + values["target.speed"] * self.time,
                0,
                aside,
            ) - self.center
        way, side = capped(way * (1, 0, 1), 1), self.attitude.apply((0, 0, 1))
        felt = capped(np.array([way @ np.cross(up, side), way @ side, 0]), 1)
        if has_canals := values["senses.stimulus"] == "canals":
            felt = capped(self.attitude.inv().apply(np.cross(UP, up) + self.lead * self.spin), 1)
        self.senses += (felt - self.senses) * dt / values["senses.lag"]
        for part in self.parts:
            part.heard = part.axes @ self.senses if has_canals else self.senses[part.listens]

    def step(self):
        dt = self.values["physics.time_step"]
        if self.values["senses.stimulus"] != "none":
            self.sense(dt)
        after, halfway = self.shape_at(self.time + dt), self.turned(dt / 2)
        self.arms = halfway.apply((self.shape + after) / 2)
        self.strides = halfway.apply(after - self.shape) / dt
        inertia, own = np.zeros((3, 3)), np.zeros(3)
        for n, part in enumerate(self.parts, 1):
            inertia += np.eye(3) * part.mass * part.radius**2 / 2
            for share in 0.5 + np.array([-1, 1]) / np.sqrt(12):  # Gauss's points: exact for a rod
                arm, stride = (between(e[[part.base, n]], share) for e in (self.arms, self.strides))
                inertia += part.mass / 2 * (arm @ arm * np.eye(3) - np.outer(arm, arm))
                own += part.mass / 2 * np.cross(arm, stride)
        self.ease = np.linalg.inv(inertia)
        self.spin = self.ease @ (self.momentum - own)
        (self.swim if self.values["physics.water"] else self.stand)(dt)
        self.center += self.velocity * dt
        self.attitude, self.shape, self.time = self.turned(dt), after, self.time + dt
        if not self.values["physics.water"]:
            self.center[1] -= min(self.gaps().min(), 0)

    def speeds(self):
        return self.velocity + np.cross(self.spin, self.arms) + self.strides

    def strike(self, arm, impulse):
        self.velocity += impulse / self.mass
        self.momentum += np.cross(arm, impulse)
        self.spin += self.ease @ np.cross(arm, impulse)

    def swim(self, dt):
        speeds = self.speeds()
        for n, part in enumerate(self.parts, 1):
            flow, ends = speeds[[part.base, n]].mean(0), self.arms[[part.base, n]]
            span = ends[1] - ends[0]
            along = span * (flow @ span) / (span @ span)
            for way, drag in ((along, "physics.drag_along"), (flow - along, "physics.drag_across")):
                swept = self.values["physics.water_density"] * self.values[drag] * dt
                swept *= part.radius * part.length * np.linalg.norm(way)
                self.strike(ends.mean(0), -way * swept * part.mass / (part.mass + swept))

    def stand(self, dt):
        self.velocity -= UP * self.values["physics.gravity"] * dt
        gaps = np.maximum(self.gaps(), 0)
        near = np.flatnonzero(gaps + dt * np.minimum(self.speeds()[:, 1], 0) <= 0.02)
        self.impulses = {node: self.impulses.get(node, np.zeros(3)) for node in near}
        for node, impulse in self.impulses.items():
            self.strike(self.arms[node], impulse)
        for _ in range(self.values["physics.iterations"]):
            for node, total in self.impulses.items():
                levers = np.cross(self.arms[node], np.eye(3))
                x, y, z = np.diag(levers @ self.ease @ levers.T)
                short = -gaps[node] / dt - self.speeds()[node, 1]
                push = max(total[1] + short / (1 / self.mass + y), 0)
                self.strike(self.arms[node], UP * (push - total[1]))
                wanted = (total - self.speeds()[node] / (1 / self.mass + x + z)) * (1, 0, 1)
                grip = capped(wanted, self.values["physics.friction"] * push)
                self.strike(self.arms[node], grip - total * (1, 0, 1))
                total[:] = grip + UP * push


def capped(vector, longest):
    length = np.linalg.norm(vector)
    return vector * longest / length if length > longest else vector
