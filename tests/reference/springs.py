"""The springs model written plainly, in float64: a spring at a time, with real sines."""

import math
from dataclasses import dataclass, field

import numpy as np


@dataclass(eq=False)
class Point:
    position: np.ndarray


@dataclass(eq=False)
class Spring:
    a: Point
    b: Point
    stiffness: float
    fluctuation: tuple


@dataclass
class Builder:
    """The default instruction set, run from its text."""

    points: list = field(default_factory=list)
    springs: list = field(default_factory=list)
    current: Point | None = None

    def run(self, text):
        self.stacks = {f"stack-{letter}": [np.zeros(3)] for letter in "abcd"}
        self.stack = self.stacks["stack-a"]
        self.axes = dict(zip(("right", "up", "forward"), np.diag([1.0, 1.0, -1.0]), strict=True))
        self.fluctuation = np.zeros(3)
        for line in text.splitlines():
            op, _, parameter = line.rstrip(")").partition("(")
            with np.errstate(all="ignore"):
                self.execute(op, parameter, self.read(parameter))
        return self

    def read(self, parameter):
        if "," in parameter:
            return np.array([float(part) for part in parameter.split(",")])
        names = {name: stack[-1] for name, stack in self.stacks.items()} | self.axes
        names |= {
            "": np.zeros(3),
            "gravity": np.array([0.0, -1.0, 0.0]),
            "dilation": np.ones(3),
            "point-parameters": np.array([0.2, 0.0, 0.0]),
            "spring-constants": np.array([9.8, 0.0, 0.0]),
            "spring-fluctuations": self.fluctuation,
            "location": self.current.position if self.current else np.zeros(3),
        }
        return names[parameter]

    def execute(self, op, parameter, value):
        sums = {"add": np.add, "sub": np.subtract, "mult": np.multiply, "div": np.divide}
        if function := (sums | {"mod": np.fmod}).get(op):
            self.stack[-1] = np.nan_to_num(function(self.stack[-1], value), posinf=0, neginf=0)
        elif op == "push":
            self.stack.append(value)
        elif op.startswith("push-"):
            self.stack.append(value * np.eye(3)[int(op[-1]) - 1])
        elif op == "pop":
            self.stack[:] = self.stack[:-1] or [np.zeros(3)]
        elif op == "switch-stack":
            self.stack = self.stacks[parameter]
        elif op.startswith("shift"):
            stack = self.stacks.get(parameter, self.stack)
            stack[-1] = np.roll(stack[-1], -1 if op.endswith("left") else 1)
        elif op == "rotate":
            self.rotate(value)
        elif op == "set-spring-fluctuations":
            self.fluctuation = np.clip(value, -1, 1)
        elif op.startswith("split"):
            self.split(value, duplicate=op == "split-dup")
        elif self.current and op in ("add-line", "remove-line", "remove-point", "move-to", "merge"):
            getattr(self, op.replace("-", "_"))(value)

    def rotate(self, turns):
        planes = ("forward", "right"), ("forward", "up"), ("right", "up")
        for (first, second), turn in zip(planes, turns, strict=True):
            a, b, angle = self.axes[first], self.axes[second], 2 * math.pi * math.fmod(turn, 1)
            # Rounded at quarter turns, where the true values are 0 and ±1.
            sine, cosine = (
                round(f(angle)) if 4 * turn % 1 == 0 else f(angle) for f in (math.sin, math.cos)
            )
            self.axes[first], self.axes[second] = a * cosine + b * sine, b * cosine - a * sine

    def nearest(self, position):
        return min(self.points, key=lambda p: sum((p.position - position) ** 2), default=None)

    def join(self, point):
        length = math.dist(self.current.position, point.position)
        stiffness = 9.8 / (1 + 0.001 * length) if length else 0.0
        self.springs.append(Spring(self.current, point, stiffness, tuple(self.fluctuation)))
        self.current = point

    def copies(self, sources, new):
        return [
            Spring(new, s.b if s.a in sources else s.a, s.stiffness, s.fluctuation)
            for s in self.springs
            if s.a in sources or s.b in sources
        ]

    def drop(self, *points):
        self.points = [point for point in self.points if point not in points]
        self.springs = [s for s in self.springs if s.a not in points and s.b not in points]

    def split(self, offset, duplicate):
        if self.current is None:
            self.current = Point(np.zeros(3))
            self.points.append(self.current)
            return
        new = Point(np.maximum(self.current.position + offset, [-np.inf, 0, -np.inf]))
        self.points.append(new)
        if duplicate:
            self.springs += self.copies([self.current], new)
        self.join(new)

    def add_line(self, value):
        self.join(self.nearest(value))

    def move_to(self, value):
        self.current = self.nearest(value)

    def remove_line(self, value):
        other = self.nearest(value)
        if between := [s for s in self.springs if {s.a, s.b} == {self.current, other}]:
            self.springs.remove(between[0])
            self.current = other

    def remove_point(self, value):
        self.drop(self.current)
        self.current = self.nearest(value)

    def merge(self, value):
        old = [self.current, self.nearest(value)]
        if old[0] is not old[1]:
            self.current = Point((old[0].position + old[1].position) / 2)
            self.points.append(self.current)
            self.springs += self.copies(old, self.current)
            self.drop(*old)


def simulate(body, steps, dt=0.01, mass=0.2, gravity=(0, -9.8, 0), half_step=True):
    """The positions after some steps."""
    p, d = body.points.copy(), np.zeros_like(body.points)
    first, second = body.ends.T
    delta, start, rate = body.fluctuations.T
    built = np.linalg.norm(p[second] - p[first], axis=1)
    weight, a = mass * math.hypot(*gravity), dt * dt / (2 * mass if half_step else mass)
    for n in range(steps):
        span = p[second] - p[first]
        length = np.linalg.norm(span, axis=1)
        rest = built * (1 + 0.45 * abs(delta) * np.sin(rate * n * dt + math.pi * start))
        pull = (body.stiffness * (length - rest) / np.where(length, length, 1))[:, None] * span
        v = d / dt
        forces = mass * np.array(gravity) - 0.01 * np.linalg.norm(v, axis=1)[:, None] * v
        np.add.at(forces, first, pull)
        np.add.at(forces, second, -pull)
        for i, force in enumerate(forces):
            lands = p[i, 1] + d[i, 1] + a * force[1] < 0
            strength, speed = math.hypot(*force), math.hypot(*d[i])
            if lands and speed == 0 and strength < 0.75 * weight:
                force[::2] = 0
            elif lands and speed > 0:
                force[::2] -= min(0.5 * weight, strength) * d[i, ::2] / speed
            d[i] += a * force
            p[i] += d[i]
            if lands:
                p[i, 1] = -p[i, 1]
                d[i] *= (0.4, -0.4, 0.4)
            if p[i, 1] < 1e-6:
                p[i, 1] = 0
    return p
