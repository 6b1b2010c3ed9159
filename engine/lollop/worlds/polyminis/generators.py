"""Generators of obstacles, tiles, a goal and a start. Each draws over what is there."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lollop.errors import InputError
from lollop.numerics.streams import Stream
from lollop.text import choose, quoted
from lollop.worlds.polyminis.lines import whole
from lollop.worlds.polyminis.maps import FLOOR, GOAL, TILES, WALL, Squares
from lollop.worlds.polyminis.settings import MAX_SIDE

CLEARING = 4  # squares around the start that `scatter` leaves free
_SIZES = (1, MAX_SIDE)
_RANGES = {"x": (0, MAX_SIDE), "y": (0, MAX_SIDE), "count": (0, 10_000)}


@dataclass
class Plan:
    squares: Squares
    start: tuple[int, int] | None
    stream: Stream


def cage(plan: Plan) -> None:
    plan.squares[[0, -1]] = plan.squares[:, [0, -1]] = WALL


def wall(plan: Plan, x: int, y: int, width: int, height: int) -> None:
    _check_inside(plan, x, y)
    plan.squares[y : y + height, x : x + width] = WALL


def goal(plan: Plan, x: int, y: int, width: int, height: int) -> None:
    _check_inside(plan, x, y)
    area = plan.squares[y : y + height, x : x + width]
    area[area != WALL] = GOAL


def start(plan: Plan, x: int, y: int) -> None:
    _check_inside(plan, x, y)
    plan.start = x, y


def scatter(plan: Plan, count: int, size: int) -> None:
    """Blocks with sides of up to `size`."""
    height, width = plan.squares.shape
    for _ in range(count):
        x, y, across, down = (plan.stream.pick(range(n)) for n in (width, height, size, size))
        here = plan.start or (width // 2, height // 2)
        gaps = x - here[0], here[0] - x - across, y - here[1], here[1] - y - down
        if max(gaps) > CLEARING:
            wall(plan, x, y, across + 1, down + 1)


def maze(plan: Plan, corridor: int) -> None:
    """Rooms of that width, with one way between any two: a random depth-first walk."""
    pitch = corridor + 1
    rows, columns = ((side - 1) // pitch for side in plan.squares.shape)
    if not (rows and columns):
        raise InputError("These corridors are too wide for the floor. Narrow them.")
    walls = np.ones(plan.squares.shape, bool)
    path, seen = [(0, 0)], {(0, 0)}
    walls[1:pitch, 1:pitch] = False
    while path:
        x, y = path[-1]
        sides = (x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)
        fresh = [(a, b) for a, b in sides if 0 <= a < columns and 0 <= b < rows]
        if not (fresh := [room for room in fresh if room not in seen]):
            path.pop()
            continue
        a, b = plan.stream.pick(fresh)
        across = slice(min(x, a) * pitch + 1, (max(x, a) + 1) * pitch)
        walls[min(y, b) * pitch + 1 : (max(y, b) + 1) * pitch, across] = False
        path.append((a, b))
        seen.add((a, b))
    plan.squares[walls] = WALL


def tiles(plan: Plan, size: int, symbols: str) -> None:
    """Patches of the bare floor, each in one of those colours."""
    if not set(symbols) <= set(TILES + FLOOR):
        raise InputError(f"Unknown tile in {quoted(symbols)}. Choose from {' '.join(TILES)}")
    height, width = plan.squares.shape
    for y in range(0, height, size):
        for x in range(0, width, size):
            patch = plan.squares[y : y + size, x : x + size]
            patch[patch == FLOOR] = plan.stream.pick(symbols)


_GENERATORS: dict[str, Callable[..., None]] = {
    each.__name__: each for each in (cage, wall, scatter, maze, tiles, goal, start)
}


def generate(plan: Plan, words: list[str]) -> None:
    name = choose(words[0], _GENERATORS, "generator")
    wanted = list(inspect.signature(_GENERATORS[name]).parameters)[1:]
    if len(words) - 1 != len(wanted):
        raise InputError(f"Write it as: {' '.join([name, *map(str.upper, wanted)])}")
    values = [
        word.lower() if what == "symbols" else whole(word, what.upper(), *_RANGES.get(what, _SIZES))
        for what, word in zip(wanted, words[1:], strict=True)
    ]
    _GENERATORS[name](plan, *values)


def _check_inside(plan: Plan, x: int, y: int) -> None:
    height, width = plan.squares.shape
    if x >= width or y >= height:
        raise InputError(f"{x} {y} is off the floor, which runs to {width - 1} {height - 1}.")
