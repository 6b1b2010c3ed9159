"""A walker that is still up, written plainly: a point at a time, with real sines."""

import numpy as np

from tests.reference.sticks import UP, between, capped

LEVEL = np.array([1.0, 0.0, 1.0])


def unit(vector):
    return vector / np.linalg.norm(vector)


class Walker:
    def __init__(self, genes, values):
        self.genes, self.values, leg = genes, values, values["body.leg"]
        self.places = leg * np.array([(0, np.sqrt(0.99), 0), (0, 0, -0.1), (0, 0, 0.1)])
        self.velocities, self.facing = np.zeros((3, 3)), np.array([1.0, 0.0, 0.0])
        self.food, self.food_velocity = self.facing * values["food.start"], np.zeros(3)
        self.time, self.meals, self.ate, self.energy = 0.0, 0, -np.inf, values["energy.start"]

    def wave(self, leg, name, tilt):
        values, own, body = self.values, self.genes[f"{leg}.{name}"], self.genes["body"]
        gain = {key: (2 * own[key] - 1) * values["motor.response"] * tilt for key in own}
        rate = between((values["motor.slowest"], values["motor.fastest"]), body["frequency"])
        rate *= 0.5 if body[f"{leg}_harmonic"] < 0.1 else 2 if body[f"{leg}_harmonic"] > 0.9 else 1
        sine = np.sin(2 * np.pi * (rate * self.time + own["phase"] + gain["on_phase"] / 8))
        swing = own["amplitude"] * (1 + gain["on_amplitude"]) * sine
        return own["offset"] - 0.5 + gain["on_offset"] + swing

    def tilt(self, way, gene):
        lead = self.values["motor.lead"] * self.genes["body"][gene]
        lean = self.places[0] - self.places[1:].mean(0) + lead * self.velocities[0]
        return lean @ way / self.values["body.leg"]

    def forces(self, dt):
        values, forces = self.values, np.zeros((3, 3))
        way = (self.food - self.places[0]) * LEVEL
        self.facing = unit(self.facing + capped(way / values["food.reach"], 1) * dt / 0.3)
        right = np.cross(self.facing, UP)
        ahead, aside = self.tilt(self.facing, "lead_forward"), self.tilt(right, "lead_side")
        forces[0] = capped(values["desire.pull"] * way, values["desire.most"])
        for foot, leg in enumerate(("left", "right"), 1):
            span, rate = (each[foot] - each[0] for each in (self.places, self.velocities))
            out, rest = unit(span), values["body.leg"]
            if self.energy > 0:
                slope = self.facing * self.wave(leg, "forward", ahead)
                slope += right * self.wave(leg, "side", aside)
                turning = values["motor.stiffness"] * (
                    unit(values["motor.swing"] * slope - UP) - out
                )
                turning -= values["motor.damping"] * rate
                forces[foot] += capped(turning - out * (turning @ out), values["motor.strength"])
                rest *= 1 - values["motor.kick"] * np.clip(self.wave(leg, "length", aside), 0, 1)
            tension = values["body.stiffness"] * (np.linalg.norm(span) - rest)
            tension += values["body.damping"] * rate @ out
            forces[0] += tension * out
            forces[foot] -= tension * out
        return forces

    def step(self):
        values, dt = self.values, self.values["physics.time_step"]
        masses = np.array([[values[f"body.{name}_mass"]] for name in ("head", "foot", "foot")])
        self.velocities += (self.forces(dt) / masses - UP * values["physics.gravity"]) * dt
        for place, velocity in zip(self.places, self.velocities, strict=True):
            if (push := -place[1] / dt - velocity[1]) > 0:
                velocity += UP * push - capped(velocity * LEVEL, values["physics.friction"] * push)
        self.places += self.velocities * dt
        self.time, self.energy = self.time + dt, max(self.energy - dt, 0)
        self.chase(dt)

    def chase(self, dt):
        values, away = self.values, (self.food - self.places[0]) * LEVEL
        gap, hungry = np.linalg.norm(away), self.time - self.ate > values["food.pause"] - dt / 2
        if gap < values["food.reach"] and hungry and self.energy > 0:
            self.meals, self.ate = self.meals + 1, self.time
            self.energy = min(self.energy + values["energy.meal"], values["energy.start"])
        veer = np.radians(values["food.veer"]) * (1 if self.meals % 2 else -1)
        flight = np.cos(veer) * unit(away) + np.sin(veer) * np.cross(unit(away), UP)
        hurry = values["food.repulsion"] * self.meals / max(gap, values["food.reach"] / 2) ** 2
        self.food_velocity = (self.food_velocity + hurry * flight * dt) / (
            1 + values["food.drag"] * dt
        )
        self.food += self.food_velocity * dt
