"""The map generators, which add walls, tiles, a goal or a start to a map."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lollop.errors import InputError
from lollop.numerics.streams import Stream
from lollop.text import choose, quoted
from lollop.worlds.polyminis.maps import FLOOR, GOAL, TILES, WALL, Squares
from lollop.worlds.polyminis.setting_lines import read_integer
from lollop.worlds.polyminis.settings import MAX_SIDE

CLEARING = 4  # squares around the start that `scatter` leaves free
_RANGES = {"x": (0, MAX_SIDE), "y": (0, MAX_SIDE), "count": (0, 10_000)}
_RANGES |= dict.fromkeys(("width", "height", "size", "corridor"), (1, MAX_SIDE))


@dataclass
class MapDraft:
    squares: Squares
    start: tuple[int, int] | None
    stream: Stream


def cage(draft: MapDraft) -> None:
    draft.squares[[0, -1]] = draft.squares[:, [0, -1]] = WALL


def wall(draft: MapDraft, x: int, y: int, width: int, height: int) -> None:
    _check_inside(draft, x, y)
    draft.squares[y : y + height, x : x + width] = WALL


def goal(draft: MapDraft, x: int, y: int, width: int, height: int) -> None:
    _check_inside(draft, x, y)
    area = draft.squares[y : y + height, x : x + width]
    area[area != WALL] = GOAL


def start(draft: MapDraft, x: int, y: int) -> None:
    _check_inside(draft, x, y)
    draft.start = x, y


def scatter(draft: MapDraft, count: int, size: int) -> None:
    """Adds `count` random blocks of wall, with sides of up to `size`."""
    height, width = draft.squares.shape
    for _ in range(count):
        x, y, across, down = (draft.stream.pick(range(n)) for n in (width, height, size, size))
        center = draft.start or (width // 2, height // 2)
        gaps = x - center[0], center[0] - x - across, y - center[1], center[1] - y - down
        if max(gaps) > CLEARING:
            wall(draft, x, y, across + 1, down + 1)


def maze(draft: MapDraft, corridor: int) -> None:
    """Adds a maze by a random depth-first walk, so that one path joins any two rooms."""
    pitch = corridor + 1
    rows, columns = ((side - 1) // pitch for side in draft.squares.shape)
    if not (rows and columns):
        raise InputError("These corridors are too wide for the floor. Narrow them.")
    walls = np.ones(draft.squares.shape, bool)
    path, seen = [(0, 0)], {(0, 0)}
    walls[1:pitch, 1:pitch] = False
    while path:
        x, y = path[-1]
        sides = (x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)
        unvisited = [(a, b) for a, b in sides if 0 <= a < columns and 0 <= b < rows]
        if not (unvisited := [room for room in unvisited if room not in seen]):
            path.pop()
            continue
        a, b = draft.stream.pick(unvisited)
        across = slice(min(x, a) * pitch + 1, (max(x, a) + 1) * pitch)
        walls[min(y, b) * pitch + 1 : (max(y, b) + 1) * pitch, across] = False
        path.append((a, b))
        seen.add((a, b))
    draft.squares[walls] = WALL


def tiles(draft: MapDraft, size: int, symbols: str) -> None:
    """Covers the bare floor with square patches, each of a random tile from `symbols`."""
    if not set(symbols) <= set(TILES + FLOOR):
        raise InputError(f"Unknown tile in {quoted(symbols)}. Choose from {' '.join(TILES)}")
    height, width = draft.squares.shape
    for y in range(0, height, size):
        for x in range(0, width, size):
            patch = draft.squares[y : y + size, x : x + size]
            patch[patch == FLOOR] = draft.stream.pick(symbols)


_GENERATORS: dict[str, Callable[..., None]] = {
    function.__name__: function for function in (cage, wall, scatter, maze, tiles, goal, start)
}


def generate(draft: MapDraft, words: list[str]) -> None:
    """Runs one line of the setting `generators`: a generator's name and its arguments."""
    name = choose(words[0], _GENERATORS, "generator")
    parameters = list(inspect.signature(_GENERATORS[name]).parameters)[1:]
    if len(words) - 1 != len(parameters):
        raise InputError(f"Write it as: {' '.join([name, *map(str.upper, parameters)])}")
    values = [
        word.lower() if key == "symbols" else read_integer(word, key.upper(), *_RANGES[key])
        for key, word in zip(parameters, words[1:], strict=True)
    ]
    _GENERATORS[name](draft, *values)


def _check_inside(draft: MapDraft, x: int, y: int) -> None:
    height, width = draft.squares.shape
    if x >= width or y >= height:
        raise InputError(f"{x} {y} is off the floor, which runs to {width - 1} {height - 1}.")
