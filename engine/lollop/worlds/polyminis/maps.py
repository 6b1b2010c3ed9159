"""Parses maps and target shapes that are drawn in text. x runs right and y down."""

import re
import textwrap
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lollop.errors import SettingError
from lollop.text import choose, quoted
from lollop.worlds.polyminis.settings import MAX_SIDE

Squares: TypeAlias = NDArray[np.str_]  # (height, width) symbols

FLOOR, WALL, START, GOAL, TARGET_TILE = ".#SGt"
# A tile's symbol is its first letter.
TILE_COLORS = {
    "red": "d94141",
    "green": "41b35a",
    "blue": "3f6fd9",
    "yellow": "e6c83c",
    "cyan": "3cc3cf",
    "magenta": "c74fc0",
    "orange": "eb8a2f",
    "white": "ebebeb",
}
TILES = "".join(name[0] for name in TILE_COLORS) + TARGET_TILE


def read_color(text: str) -> tuple[float, ...]:
    code = re.fullmatch(r"#?([0-9a-fA-F]{6})", text)
    digits = code[1] if code else TILE_COLORS[choose(text, TILE_COLORS, "colour (or #rrggbb)")]
    return tuple(channel / 255 for channel in bytes.fromhex(digits))


def read_drawing(text: str, key: str, symbols: str) -> Squares:
    """Returns the squares of the setting `key`, which may hold `symbols` and at most one START."""
    lines = textwrap.dedent(text.expandtabs(4)).replace("s", START).split("\n")
    drawn = {row: line for row, line in enumerate(lines) if line.strip()}
    # Blanks may indent the symbols or space them out; failing that, they may be floor.
    rows = {row: "".join(line.split()) for row, line in drawn.items()}
    if len(set(map(len, rows.values()))) > 1 and FLOOR not in text:
        rows = {row: line.rstrip().replace(" ", FLOOR) for row, line in drawn.items()}
    widths = [len(line) for line in rows.values()]
    usual_width, starts = max(widths, key=widths.count, default=0), 0
    for number, (row, line) in enumerate(rows.items()):
        starts += line.count(START)
        if unknown := [symbol for symbol in line if symbol not in symbols]:
            place = f"{quoted(unknown[0])} in square {line.index(unknown[0]) + 1}"
            fault = f"Unknown symbol {place}. Choose from {' '.join(symbols)}"
        elif len(line) != usual_width:
            fault = (
                f"This row has {len(line)} squares, and others {usual_width}. Fill it out with '.'"
            )
        elif starts > 1:
            fault = f"This is a second {START}. Keep one."
        elif max(len(line), number + 1) > MAX_SIDE:
            fault = f"A drawing has {MAX_SIDE} squares a side at most."
        else:
            continue
        raise SettingError(fault, key, row=row)
    return np.array([list(line) for line in rows.values()], "U1").reshape(len(rows), usual_width)


def find_start(squares: Squares) -> tuple[int, int] | None:
    starts = np.argwhere(squares == START)
    return (int(starts[0, 1]), int(starts[0, 0])) if len(starts) else None


def read_shape(text: str) -> NDArray[np.int64]:
    """Returns the x and y of each cell of a target shape, relative to its root cell."""
    squares = read_drawing(text, "target.shape", FLOOR + WALL + START)
    root = find_start(squares)
    if squares.size and root is None:
        raise SettingError(f"The shape has no root cell. Mark one with {START}.", "target.shape")
    cells: NDArray[np.int64] = np.argwhere(squares != FLOOR)[:, ::-1] - (root or (0, 0))
    return cells
