"""The cells world written plainly, in float64: every ray against every cell."""

import numpy as np

STRUCTURE, NERVE, MUSCLE, SENSOR = range(4)


def one_of(options, gene):
    return options[min(int(gene * len(options)), len(options) - 1)]


def grow(genes, values):
    """The upper half first, then its mirror image: a list of (place, gene)."""
    low, high = values["growth.distance"]
    half, room = [(np.zeros(2), genes["gene0"], 0)], values["growth.room"]
    for number, (place, gene, depth) in enumerate(half):
        if depth == values["growth.depth"] or (number and gene["stop"] < values["growth.stop"]):
            continue
        angle, child = 2 * np.pi * gene["angle"], genes[f"gene{one_of(range(10), gene['child'])}"]
        step = (low + (high - low) * gene["distance"]) * np.array([np.cos(angle), np.sin(angle)])
        for count in range(1, 2 + one_of(range(values["growth.divisions"]), gene["divisions"])):
            x, y = place + count * step
            new = np.array([x, abs(y) if abs(y) >= room / 2 else 0])
            if all(np.linalg.norm(new - other) >= room for other, _, _ in half):
                half.append((new, child, depth + 1))
    sides = [
        (place * (1, side), gene)
        for place, gene, _ in half
        for side in (1, -1)[: 1 + (place[1] > 0)]
    ]
    return [place for place, _ in sides], [gene for _, gene in sides]


def lit(places, kinds, light, shade):
    """For each cell, whether no cell but a sensor lies on its ray."""
    rays = places - light
    lengths = np.linalg.norm(rays, axis=1)
    along = rays @ rays.T / lengths[:, None]
    aside = np.sqrt(np.maximum(lengths**2 - along**2, 0))
    in_the_way = (aside < shade) & (along > 0) & (along < lengths[:, None]) & (kinds != SENSOR)
    return ~in_the_way.any(axis=1)


class Animal:
    """Of one piece."""

    def __init__(self, genes, values):
        self.values, (places, own) = values, grow(genes, values)
        places = np.array(places)
        self.kinds = np.array([one_of(range(4), gene["type"]) for gene in own])
        self.weights = np.array([one_of((-2, -1, 1, 2), gene["weight"]) for gene in own])
        low, high = values["muscles.relaxing"]
        self.relaxing = np.array([one_of(range(low, high + 1), gene["relax"]) for gene in own])
        gaps = np.linalg.norm(places[:, None] - places, axis=2)
        self.joined = (gaps < values["growth.cohesion"]) & (gaps > 0)
        self.a, self.b = np.nonzero(np.triu(self.joined))
        self.born, self.wet = gaps[self.a, self.b], []
        for a, b in zip(self.a, self.b, strict=True):
            (dx, dy), thirds = places[b] - places[a], places[self.joined[a] & self.joined[b]]
            sides = (thirds - places[a]) @ (-dy, dx) / gaps[a, b] ** 2
            self.wet.append(1 - (int(any(sides > 0.05)) + int(any(sides < -0.05))) / 2)
        if values["physics.gravity"]:
            places[:, 1] -= places[:, 1].min()
        self.state, self.frame = np.array([places, 0 * places]), 0
        self.light = places.mean(axis=0) + np.array([values["light.ahead"], values["light.left"]])
        self.charge, self.heard, self.extra = np.zeros((3, len(places)))
        self.fired, self.flexed = np.full((2, len(places)), -(10**6))

    def think(self):
        values, kinds, frame, places = self.values, self.kinds, self.frame, self.state[0]
        ready = frame - self.fired > values["nerves.fatigue"]
        ready &= frame - self.flexed >= values["muscles.contracting"] + self.relaxing
        sent = (self.fired == frame - 1) & ((kinds != MUSCLE) | values["muscles.relay"])
        hears = ready & ((kinds == NERVE) | (kinds == MUSCLE))
        self.charge += hears * (self.joined @ (values["nerves.signal"] * sent))
        self.heard += hears * (self.joined @ (self.weights * sent))
        seen = lit(places, kinds, self.light, values["sensors.shade"]) & ready & (kinds == SENSOR)
        far = np.linalg.norm(places - self.light, axis=1) / values["light.range"]
        self.charge += seen * values["sensors.gain"] / (1 + far**2)
        full = self.charge > values["nerves.threshold"] + self.extra
        fires = full & ((kinds == SENSOR) | (self.heard != 0))
        self.charge, self.heard = (
            ~full * self.charge * (1 - values["nerves.leak"]),
            ~full * self.heard,
        )
        self.extra = np.where(
            fires, self.extra + values["nerves.rise"], self.extra * (1 - values["nerves.recovery"])
        )
        self.fired[fires], self.flexed[fires & (kinds == MUSCLE)] = frame, frame
        since, rising = frame + 1 - self.flexed, values["muscles.contracting"]
        flexed = np.minimum(since / rising, 1 - (since - rising) / self.relaxing).clip(0)
        self.rest = self.born * (
            1 - values["muscles.contraction"] * np.maximum(flexed[self.a], flexed[self.b])
        )
        self.frame += 1

    def rates(self, state):
        (places, speeds), matter = state, lambda name: self.values[f"physics.{name}"]
        forces = np.zeros_like(places) - (0, matter("gravity"))
        for a, b, rest, wet in zip(self.a, self.b, self.rest, self.wet, strict=True):
            length = np.linalg.norm(places[b] - places[a])
            way, flow = (places[b] - places[a]) / length, (speeds[a] + speeds[b]) / 2
            tension = (
                matter("stiffness") * (length - rest)
                + matter("damping") * (speeds[b] - speeds[a]) @ way
            )
            along = way * (flow @ way)
            drag = matter("drag_along") * along + matter("drag_across") * (flow - along)
            drag *= wet * length * np.hypot(np.linalg.norm(flow), matter("viscous_speed")) / 2
            forces[a] += tension * way - drag
            forces[b] -= tension * way + drag
        if matter("gravity"):
            push = matter("ground_stiffness") * (-places[:, 1]).clip(0)
            push *= (1 - matter("ground_damping") * speeds[:, 1]).clip(0)
            slip = speeds[:, 0] / np.hypot(speeds[:, 0], matter("creep"))
            forces += np.column_stack([-matter("friction") * push * slip, push])
        return np.array([speeds, forces])

    def live_a_frame(self):
        self.think()
        dt = self.values["physics.time_step"]
        for _ in range(round(self.values["physics.frame"] / dt)):
            first = self.rates(self.state)
            second = self.rates(self.state + dt / 2 * first)
            third = self.rates(self.state + dt / 2 * second)
            fourth = self.rates(self.state + dt * third)
            self.state = self.state + dt / 6 * (first + 2 * second + 2 * third + fourth)
