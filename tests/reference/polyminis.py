"""The Polyminis world in plain Python, from its page of the manual. A place is a complex number."""

import struct
from collections import deque
from itertools import accumulate, pairwise

SIDES = (-1j, 1, 1j, -1)  # up, right, down and left; multiplying by 1j turns clockwise
COLORS = {"r": "d94141", "g": "41b35a", "b": "3f6fd9", "y": "e6c83c", "m": "c74fc0", "o": "eb8a2f"}


def read_table(text):
    levels = {}
    for line in text.splitlines():
        level, factor, functions = line.split()
        levels.setdefault(int(level), []).extend([set(functions.split("+"))] * int(factor))
    return levels


def build(body, levels, gene_bits):
    """[(place, functions, shade)]"""
    chaining, stream = 2**gene_bits - 1, deque(body[3:])
    cells, waiting, taken = [], deque([0j]), {0j}
    while waiting and len(stream) >= 3:
        head, _, level = stream.popleft(), stream.popleft(), 1
        while stream and stream[0] % (chaining + 1) == chaining:
            stream.popleft()
            level += 1
        if not stream:
            break
        gene = stream.popleft() % (chaining + 1)
        entries = levels.get(level, [])
        place = waiting.popleft()
        cells.append((place, entries[gene] if gene < len(entries) else set(), head // 16))
        for bit, side in enumerate(SIDES):
            if head & 2**bit and place + side not in taken:
                taken.add(place + side)
                waiting.append(place + side)
    return cells


def read_brain(genome):
    """[(bias, input weights, output weights)], and the outputs' biases."""
    length, hidden, inputs, outputs = struct.unpack("<HBBB", genome[:5])
    weights = (number / 1000 for (number,) in struct.iter_unpack("<h", genome[5 + length :]))

    def take(count):
        return [next(weights) for _ in range(count)]

    return [(next(weights), take(inputs), take(outputs)) for _ in range(hidden)], take(outputs)


def think(brain, inputs):
    neurons, outputs = brain[0], list(brain[1])
    for total, incoming, outgoing in neurons:
        for weight, value in zip(incoming, inputs, strict=False):
            total += weight * value
        activity = total / (1 + abs(total))
        outputs = [sum_ + weight * activity for sum_, weight in zip(outputs, outgoing, strict=True)]
    return [value / (1 + abs(value)) for value in outputs]


def evaluate(genome, rows, start, values):
    """The status, and the traits if it is ok. `rows` is the map, and `values` are the settings."""
    body = genome[5 : 5 + int.from_bytes(genome[:2], "little")]
    cells = build(body, read_table(values["translation.table"]), values["translation.gene_bits"])
    squares = {complex(x, y): symbol for y, row in enumerate(rows) for x, symbol in enumerate(row)}
    goals = [place for place, symbol in squares.items() if symbol == "G"]
    width, height, start = len(rows[0]), len(rows), complex(*start)

    def under(root, heading):
        return [squares.get(root + place * heading, "#") for place, _, _ in cells]

    if not cells or len(cells) > values["limits.cells"]:
        return "too-large" if cells else "not-viable", None
    if "#" in under(start, 1):
        return "out-of-bounds", None

    def color_of(symbol):
        name = values["target.color"][0] if symbol == "t" else symbol
        return [channel / 255 for channel in bytes.fromhex(COLORS.get(name, "000000"))]

    colors = [
        [min(max(c / 255 + (shade - 8) * 0.03, 0), 1) for c in body[:3]] for *_, shade in cells
    ]

    def error():
        return sum(
            abs(a - b) / 3 for own in colors for a, b in zip(own, color_of("t"), strict=True)
        )

    def camouflage():
        reward = sum(values["target.size_decay"] ** n for n in range(len(cells)))
        return reward - values["target.error_weight"] * error()

    brain = read_brain(genome)
    steps = values["scenario.steps"]
    top_speed = values["motion.max_speed"]
    speed_cells = sum("speed" in functions for _, functions, _ in cells)
    root, heading, last_move, route = start, 1, 1, [start]
    turns = collisions = energy = idle = 0
    time, running, tile_scores, streak = steps, True, [], (None, 0)
    if "G" in under(root, heading):
        time, running = 0, False
    for step in range(steps):
        before = len(route), turns
        for action in range(top_speed):
            if running and action <= speed_cells:
                goal = sum(goals) / len(goals) if goals else start
                stimuli = {
                    "x": (2 * root.real + 1) / width - 1,
                    "y": (2 * root.imag + 1) / height - 1,
                    "orientation": [1, 1j, -1, -1j].index(heading) / 1.5 - 1,
                    "last-move": last_move,
                    "goal-x": (goal - root).real / width,
                    "goal-y": (goal - root).imag / height,
                    "clock": 2 * (step * top_speed + action) / (steps * top_speed) - 1,
                }
                inputs = [stimuli[name] for name in values["scenario.stimuli"]]
                for place, functions, _ in cells:
                    here = root + place * heading
                    if "color-sensor" in functions:
                        inputs += color_of(squares[here])
                    if "touch-sensor" in functions:
                        inputs.append(any(squares.get(here + side, "#") == "#" for side in SIDES))
                outputs, thrust, torque = iter(think(brain, inputs)), 0j, 0.0
                for index, (place, functions, _) in enumerate(cells):
                    for name, way in (("vertical", -1j), ("horizontal", 1)):
                        if name in functions:
                            push = way * next(outputs, 0.0)
                            thrust, torque = thrust + push, torque + (place.conjugate() * push).imag
                            energy += values["energy.thrust_cost"] * abs(push)
                    if "color-actuator" in functions:
                        colors[index] = [(1 + next(outputs, 0.0)) / 2 for _ in range(3)]
                way = thrust.real if abs(thrust.real) >= abs(thrust.imag) else thrust.imag * 1j
                blocked = []
                if abs(way) > values["motion.move_threshold"]:
                    ahead = root + way / abs(way) * heading
                    blocked.append("#" in under(ahead, heading))
                    if not blocked[-1]:
                        route.append(root := ahead)
                if abs(torque) > values["motion.turn_threshold"] and "G" not in under(
                    root, heading
                ):
                    turned = heading * (1j if torque > 0 else -1j)
                    blocked.append("#" in under(root, turned))
                    if not blocked[-1]:
                        heading, turns = turned, turns + 1
                collisions += sum(blocked)
                last_move = int(not any(blocked)) if blocked else last_move
            if running and action == top_speed - 1:
                energy += values["energy.cell_cost"] * len(cells)
            if running and "G" in under(root, heading):
                time, running = step + (action + 1) / top_speed, False
            running = running and not 0 < values["energy.budget"] <= energy
        idle = idle + 1 if before == (len(route), turns) else 0
        running = running and not 0 < values["scenario.stop_after"] <= idle
        right = color_of(squares[root]) == color_of("t")
        streak = right, streak[1] + 1 if streak[0] == right else 0
        worth = camouflage() if right else -values["target.wrong_tile"]
        tile_scores.append(worth * (1 + values["target.streak_gain"] * streak[1]))

    xs, ys = ([getattr(place, part) for place, _, _ in cells] for part in ("real", "imag"))
    return "ok", {
        "distance": abs(root - start),
        "visited": len(set(route)),
        "winding": winding(route),
        "moves": len(route) - 1,
        "turns": turns,
        "collisions": collisions,
        "goal": int("G" in under(root, heading)),
        "time": time,
        "energy": energy,
        "cells": len(cells),
        "speed_cells": speed_cells,
        "sensors": sum(any("sensor" in name for name in own) for _, own, _ in cells),
        "length": max(max(xs) - min(xs), max(ys) - min(ys)) + 1,
        "color_match": 1 - error() / len(cells),
        "camouflage": camouflage(),
        "tile_score": sum(tile_scores) / max(steps, 1),
    }


def winding(route):
    simple = [square for n, square in enumerate(route) if len(set(route[: n + 1])) == n + 1]
    moves = [b - a for a, b in pairwise(simple)]
    bends = [(b / a).imag / 4 for a, b in pairwise(moves)]
    return max(map(abs, accumulate(bends, initial=0)))
