"""The patch of uneven ground that a picture shows, and shadows and trails that follow its shape."""

import math
from dataclasses import dataclass

import numpy as np

from lollop.numerics.arrays import Floats, Ints
from lollop.worlds.frame import Terrain

# Alternate squares; the same on every other stair; a riser, the floor of a gap, and a side.
COLORS = np.array(
    [
        *((0.28, 0.42, 0.32), (0.24, 0.37, 0.29), (0.37, 0.49, 0.34), (0.33, 0.44, 0.31)),
        *((0.56, 0.46, 0.34), (0.12, 0.13, 0.14), (0.36, 0.30, 0.23)),
    ]
)
PALE, RISER, PIT, SIDE = 2, 4, 5, 6  # indices into COLORS
_HALF_CIRCLE = np.radians([-67.5, -22.5, 22.5, 67.5])


@dataclass(frozen=True)
class Patch:
    """A rectangle of terrain, in squares that are fixed to the ground and so show motion."""

    terrain: Terrain
    profile: Floats  # (n, 2) the x and y of each line across it
    zs: Floats  # (m,) of each line along it
    shades: Ints  # (n - 1, m + 1) indices into COLORS, for a side, the squares and the other side
    foot: float  # m; each side hangs down to here, which shows the profile

    @classmethod
    def of(cls, terrain: Terrain, left: float, right: float, zs: Floats) -> "Patch":
        unit, ground = terrain.body_length, terrain.corners
        lines = grid_lines(left, right, unit)
        corners = ground[(ground[:, 0] >= lines[0]) & (ground[:, 0] <= lines[-1])]
        lines = lines[~np.isin(lines, corners[:, 0])]
        profile = np.vstack([corners, np.column_stack([lines, terrain.height(lines)])])
        profile = profile[np.argsort(profile[:, 0], kind="stable")]
        xs, ys = profile.T

        squares = np.floor((xs[:-1] + xs[1:]) / 2 / unit)[:, None] + np.round(zs[:-1] / unit)
        shades = (squares % 2).astype(np.int64)
        # Every other stair is paler, since a camera that looks downstairs sees no risers.
        risers = ground[1:, 0][np.diff(ground[:, 0]) == 0]
        shades[np.searchsorted(risers, xs[:-1], "right") % 2 == 1] += PALE
        rises, is_riser = np.diff(ys), np.diff(xs) == 0
        shades[is_riser] = RISER
        shades[np.roll(is_riser & (rises < 0), 1) & np.roll(is_riser & (rises > 0), -1)] = PIT
        shades = np.pad(shades, ((0, 0), (1, 1)), constant_values=SIDE)
        return cls(terrain, profile, zs, shades, min(ys.min(), 0.0) - 0.1 * unit)

    def grid(self) -> Floats:
        """Returns the (n, m, 3) points at which its lines cross."""
        xs, ys = self.profile.T[..., None]
        return np.stack(np.broadcast_arrays(xs, ys, self.zs), axis=-1)

    def quads(self) -> tuple[Floats, Floats]:
        """Returns (k, 4, 3) corners, anticlockwise from outside, and their (k, 3) colours."""
        grid = np.pad(self.grid(), ((0, 0), (1, 1), (0, 0)), "edge")
        grid[:, [0, -1], 1] = self.foot
        corners = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
        has_area = (self.shades != SIDE) | (np.diff(self.profile[:, 0]) > 0)[:, None]
        return corners[has_area], COLORS[self.shades[has_area]]

    def drape(self, polygons: Floats, slant: float = 0.0) -> tuple[Floats, Ints]:
        """Lays convex (n, k, 2) polygons of x and z on the ground, cut at each of its corners.

        A point's z grows by `slant` times the ground's height. Returns the (m, 4, 3) corners of
        the pieces, and the polygon from which each comes.
        """
        xs, edges, owners = _trapezoids(polygons)
        starts, ends = self.profile[:-1], self.profile[1:]
        overlaps = (xs[:, :1] < ends[:, 0]) & (xs[:, 1:] > starts[:, 0])
        piece, segment = np.nonzero(overlaps & (ends[:, 0] > starts[:, 0]))
        xs, edges = xs[piece], edges[piece]
        (x0, y0), (x1, y1) = starts[segment].T[..., None], ends[segment].T[..., None]
        x = np.clip(xs, x0, x1)
        y = y0 + (y1 - y0) * (x - x0) / (x1 - x0)
        shares = ((x - xs[:, :1]) / np.diff(xs))[..., None]
        z = edges[:, :1] + (edges[:, 1:] - edges[:, :1]) * shares + slant * y[..., None]
        z = np.clip(z, self.zs[0], self.zs[-1])
        is_on_patch = (z[..., 1] > z[..., 0]).any(axis=1)
        z[..., 1] += 1e-6  # a quad whose first edge has no length would have no normal
        ends_of, sides_of = [0, 0, 1, 1], [0, 1, 1, 0]
        corners = np.stack([x[:, ends_of], y[:, ends_of], z[:, ends_of, sides_of]], axis=-1)
        return corners[is_on_patch], owners[piece][is_on_patch]


def grid_lines(low: float, high: float, unit: float) -> Floats:
    """Returns the multiples of `unit` that just cover a range."""
    return np.arange(math.floor(low / unit), math.ceil(high / unit) + 1.0) * unit


def capsules(ends: Floats, radii: Floats) -> Floats:
    """Returns (n, 8, 2) polygons around lines with (n, 2, 2) ends."""
    x, z = (ends[:, 1] - ends[:, 0]).T
    angles = np.arctan2(z, x)[:, None] + _HALF_CIRCLE
    cap = np.stack([np.cos(angles), np.sin(angles)], axis=-1) * radii[:, None, None]
    return np.concatenate([ends[:, :1] - cap, ends[:, 1:] + cap], axis=1)


def _trapezoids(polygons: Floats) -> tuple[Floats, Floats, Ints]:
    """Cuts convex polygons at the x of each corner.

    Returns each piece's two xs, its least and greatest z at each of them, and its polygon.
    """
    cuts = np.sort(polygons[..., 0], axis=1)
    xs, zs = polygons.transpose(2, 0, 1)[:, :, None]
    widths, depths = np.roll(xs, -1, axis=2) - xs, np.roll(zs, -1, axis=2) - zs
    shares = (cuts[..., None] - xs) / np.where(widths == 0, np.nan, widths)
    crossings, crosses = zs + shares * depths, (shares >= 0) & (shares <= 1)
    least = crossings.min(axis=2, where=crosses, initial=np.inf)
    edges = np.stack([least, crossings.max(axis=2, where=crosses, initial=-np.inf)], axis=-1)
    owners, first = np.nonzero(np.diff(cuts, axis=1) > 0)
    both = owners[:, None], first[:, None] + (0, 1)
    return cuts[both], edges[both], owners
