"""Checks a scenario's settings, and builds its map, translation table and targets."""

import functools
from dataclasses import dataclass

import numpy as np

from lollop.errors import InputError
from lollop.numerics.arrays import Bytes, Floats, Ints
from lollop.numerics.streams import Stream
from lollop.text import choose
from lollop.worlds.polyminis import maps
from lollop.worlds.polyminis.generators import MapDraft, generate
from lollop.worlds.polyminis.maps import FLOOR, GOAL, START, TILES, WALL, Squares
from lollop.worlds.polyminis.setting_lines import setting_errors, setting_lines
from lollop.worlds.polyminis.settings import STIMULI, PolyminisSettings
from lollop.worlds.polyminis.translation import read_table


@dataclass(frozen=True)
class Arena:
    squares: Squares
    start: tuple[int, int]
    table: Bytes
    stimuli: Ints  # indices into STIMULI
    target_color: Floats
    target_shape: Ints

    @classmethod
    def of(cls, settings: PolyminisSettings) -> "Arena":
        scenario, target = settings.scenario, settings.target
        size = scenario.height, scenario.width
        squares, start = _build_map(scenario.map, size, scenario.generators, scenario.layout_seed)
        table = read_table(settings.translation.table, settings.translation.gene_bits)
        with setting_errors("scenario.stimuli"):
            names = dict.fromkeys(choose(name, STIMULI, "stimulus") for name in scenario.stimuli)
        with setting_errors("target.color"):
            color = np.array(maps.read_color(target.color))
        shape = maps.read_shape(target.shape)
        return cls(squares, start, table, np.array([*map(STIMULI.index, names)], int), color, shape)

    def tile_colors(self) -> Floats:
        """Returns (height, width, 3) colours, black where there is no tile."""
        colors = np.zeros((*self.squares.shape, 3))
        for name in maps.TILE_COLORS:
            colors[self.squares == name[0]] = maps.read_color(name)
        colors[self.squares == maps.TARGET_TILE] = self.target_color
        return colors

    def goal_distances(self) -> Ints:
        """Returns each square's number of moves to the nearest goal for a body of one cell.

        All are 0 if there is no goal. A square that is cut off gets the number of squares.
        """
        walls = np.pad(self.squares == WALL, 1, constant_values=True)
        frontier = np.flatnonzero(np.pad(self.squares == GOAL, 1))
        distances = np.full(walls.size, self.squares.size if len(frontier) else 0)
        unseen = ~walls.ravel()
        sides, moves = np.array([1, -1, walls.shape[1], -walls.shape[1]]), 0
        while len(frontier):
            distances[frontier], unseen[frontier], moves = moves, False, moves + 1
            neighbors = np.unique(frontier[:, None] + sides)
            frontier = neighbors[unseen[neighbors]]
        return distances.reshape(walls.shape)[1:-1, 1:-1]


@functools.lru_cache(maxsize=16)
def _build_map(
    drawing: str, size: tuple[int, int], generators: str, seed: int
) -> tuple[Squares, tuple[int, int]]:
    drawn = maps.read_drawing(drawing, "scenario.map", FLOOR + WALL + START + GOAL + TILES)
    squares = drawn if drawn.size else np.full(size, FLOOR)
    draft = MapDraft(squares, maps.find_start(squares), Stream.of(seed, "layout", 0))
    squares[squares == START] = FLOOR
    for row, words in setting_lines(generators):
        with setting_errors("scenario.generators", row, "scenario.map", "scenario.width"):
            generate(draft, words)
    with setting_errors("scenario.map", None, *([] if drawn.size else ["scenario.generators"])):
        if drawn.size and not draft.start:
            raise InputError(f"The map has no start. Mark one square with {START}.")
        x, y = draft.start or (size[1] // 2, size[0] // 2)
        if squares[y, x] == WALL:
            raise InputError(f"The start, at {x} {y}, is in a wall. Move it with: start X Y")
    return squares, (x, y)
