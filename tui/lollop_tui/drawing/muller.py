"""A Muller plot: each species' share of the population, drawn inside that of its parent species."""

import numpy as np

from lollop.analysis.species import SpeciesHistory
from lollop.numerics.arrays import Ints
from lollop_tui.drawing.canvas import BLANK, Canvas
from lollop_tui.drawing.charts import Y_LABEL_WIDTH, TimeAxis
from lollop_tui.drawing.palette import DISTINCT, MUTED, PLAIN

# The first of each is for the small species. Textures are for terminals with few colours.
COLORS = np.array([242, *DISTINCT[:-1], 222, 94, 116, 61, 218, 28, 124])
TEXTURES = ".#o=x+%&*@~$/:SH"
LEAST_ROWS = 1.5  # of characters, which a species must have filled at some time to be drawn


def largest_species(history: SpeciesHistory, least_share: float) -> SpeciesHistory:
    """Counts a species as its parent if it never had `least_share`, or if the colours run out."""
    ids, parents, counts = history.ids, history.parents.copy(), history.counts.copy()
    totals, kept = np.maximum(counts.sum(axis=1), 1), list(range(1, len(ids)))
    peaks = (counts / totals[:, None]).max(axis=0)
    while kept:
        smallest = min(kept, key=peaks.__getitem__)
        if peaks[smallest] >= least_share and len(kept) < len(COLORS):
            break
        kept.remove(smallest)
        parent = ids.searchsorted(parents[smallest])
        counts[:, parent] += counts[:, smallest]
        peaks[parent] = (counts[:, parent] / totals).max()
        parents[parents == ids[smallest]] = ids[parent]
    kept = [0, *kept]
    return SpeciesHistory(ids[kept], parents[kept], history.origin_time[kept], counts[:, kept])


def band_order(history: SpeciesHistory) -> Ints:
    """Returns the species of each band, from the top. Half of a species lies on either side of
    its descendants, so every species has two bands."""

    def bands(species: int) -> list[int]:
        children = np.flatnonzero(history.parents == history.ids[species]).tolist()
        inner = [band for child in children if child != species for band in bands(child)]
        return [species, *inner, species]

    return np.array(bands(0))


def muller_plot(
    canvas: Canvas, history: SpeciesHistory, span: int, cursor: int, textured: bool
) -> None:
    """The legend gives the largest species at `cursor`."""
    axis, rows, epochs = TimeAxis(canvas.columns, 0, span - 1), canvas.rows - 2, len(history.counts)
    colored = largest_species(history, 0)  # so that a species has one colour in plots of any size
    own_counts = dict(zip(history.ids.tolist(), history.counts[cursor].tolist(), strict=True))
    history = largest_species(colored, LEAST_ROWS / rows)
    marks = colored.ids.searchsorted(history.ids)
    colors, textures = COLORS[marks], np.array(list(map(ord, TEXTURES)))[marks]
    order, positions = band_order(history), axis.x(np.arange(epochs, dtype=float)) / 2
    columns = np.arange(axis.left, int(positions[-1]) + 1)
    sizes = np.array([np.interp(columns + 0.5, positions, own) for own in history.counts.T[order]])
    bottoms = sizes.cumsum(axis=0) / np.maximum(sizes.sum(axis=0), 1e-9)
    levels = (np.arange(2 * rows) + 0.5) / (2 * rows)  # two for each row of characters
    species = order[np.minimum((bottoms < levels[:, None, None]).sum(axis=1), len(order) - 1)]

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
        if index and counts[index] > own_counts[history.ids[index]]:
            name = f"{history.ids[index]} and offshoots"
        text = f" {name} {counts[index] / counts.sum():.0%}  "
        if counts[index] < counts.sum() / 100 or column + len(text) > canvas.columns + 1:
            break
        column = canvas.text(column, 0, chr(textures[index]) if textured else "■", colors[index])
        column = canvas.text(column, 0, text)
