"""A Muller plot: each species' share of the population, drawn inside that of its parent species."""

import numpy as np

from lollop.analysis.species import SpeciesHistory
from lollop.numerics.arrays import Ints
from lollop_tui.drawing.canvas import BLANK, Canvas
from lollop_tui.drawing.charts import Y_LABEL_WIDTH, TimeAxis
from lollop_tui.drawing.palette import MUTED, PLAIN

TEXTURES = "#o=x+%&*@~"  # for terminals with few colours; the first is for the small species


def band_order(history: SpeciesHistory) -> Ints:
    """Returns the species of each band, from the top. Half of a species lies on either side of
    its descendants, so every species has two bands."""

    def bands(species: int) -> list[int]:
        children = np.flatnonzero(history.parents == history.ids[species]).tolist()
        inner = [band for child in children if child != species for band in bands(child)]
        return [species, *inner, species]

    return np.array(bands(0))


def muller_plot(
    canvas: Canvas, history: SpeciesHistory, colors: Ints, span: int, cursor: int, textured: bool
) -> None:
    """`colors` has one for each species. The legend gives the largest species at `cursor`."""
    axis, rows, epochs = TimeAxis(canvas.columns, 0, span - 1), canvas.rows - 2, len(history.counts)
    order, positions = band_order(history), axis.x(np.arange(epochs, dtype=float)) / 2
    columns = np.arange(axis.left, int(positions[-1]) + 1)
    sizes = np.array([np.interp(columns + 0.5, positions, own) for own in history.counts.T[order]])
    bottoms = sizes.cumsum(axis=0) / np.maximum(sizes.sum(axis=0), 1e-9)
    levels = (np.arange(2 * rows) + 0.5) / (2 * rows)  # two for each row of characters
    species = order[np.minimum((bottoms < levels[:, None, None]).sum(axis=1), len(order) - 1)]
    textures = np.array([ord(TEXTURES[n % len(TEXTURES)]) for n in range(len(colors))])

    chars = np.full((rows + 1, canvas.columns), BLANK)
    inks, backgrounds = np.full_like(chars, PLAIN), np.full_like(chars, PLAIN)
    alive = sizes.any(axis=0)
    upper, lower, drawn = species[::2, alive], species[1::2, alive], columns[alive]
    inks[1:, drawn] = colors[lower]
    chars[1:, drawn] = textures[lower] if textured else np.where(upper == lower, BLANK, ord("▄"))
    backgrounds[1:, drawn] = PLAIN if textured else colors[upper]
    canvas.fill(chars, inks, backgrounds)

    for row, label in ((1, "100%"), (rows, "0")):
        canvas.text(0, row, label.rjust(Y_LABEL_WIDTH), MUTED)
    for row in range(1, rows + 1):
        canvas.text(int(axis.x(cursor)) // 2, row, "┊")
    axis.label(canvas, cursor)
    counts, column = history.counts[cursor], 1
    for index in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
        name = f"species {history.ids[index]}" if index else "small species"
        text = f" {name} {counts[index] / counts.sum():.0%}  "
        if counts[index] < counts.sum() / 100 or column + len(text) > canvas.columns + 1:
            break
        column = canvas.text(column, 0, chr(textures[index]) if textured else "■", colors[index])
        column = canvas.text(column, 0, text)
