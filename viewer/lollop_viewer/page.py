"""A replay as one web page, which needs nothing else."""

import base64
import html
import importlib.resources
import json
import re
import zlib
from collections.abc import Iterator

import numpy as np

from lollop.numerics.arrays import Floats
from lollop_viewer import look
from lollop_viewer.film import FRAME_RATE, Take
from lollop_viewer.overlay import names, verdicts

STEPS_A_VIEW, STEPS_A_COLOR = 1500, 40  # how finely lengths and colours are kept


def page(take: Take) -> Iterator[bytes]:
    track, times = take.track, take.times()
    camera = track.camera(take.mode)
    lengths: dict[str, list[Floats]] = {name: [] for name in ("view", "lanes", "rods", "quads")}
    colors: dict[str, list[Floats]] = {"rodColors": [], "quadColors": []}
    tiles = 0
    for done, lens in enumerate(take.lenses(times), 1):
        solids = track.solids()
        # Tiles come first, and are taken to be as many throughout.
        tiles, rods = len(solids.tiles.corners), solids.rods
        quads = [solids.tiles, solids.faces]  # unlit, since equal colours are kept once
        lengths["view"].append(np.append(lens.target, lens.size))
        lengths["lanes"].append(
            np.ravel([(*lane.center, max(lane.merit, 0), lane.front) for lane in track.lanes])
        )
        lengths["rods"].append(np.column_stack([rods.ends.reshape(-1, 6), rods.radii]).ravel())
        lengths["quads"].append(np.concatenate([part.corners.ravel() for part in quads]))
        colors["rodColors"].append(rods.colors.ravel())
        colors["quadColors"].append(np.concatenate([part.colors[:, :3].ravel() for part in quads]))
        take.report(done, len(times))

    finest = min(view[3] for view in lengths["view"]) / STEPS_A_VIEW
    name, details = names(track)
    ending = verdicts(track) if track.ended else []
    replay = {
        "times": [times[0], times[-1], len(times)],
        "interval": take.speed / FRAME_RATE,
        "speed": take.speed,
        "tiles": tiles,
        "ruler": track.lanes[0].open,
        "camera": {"axes": camera.axes().tolist(), "setback": lens.distance / lens.size},
        "lanes": [
            {"name": lane.label, "color": look.lane_color(lane.number)} for lane in track.lanes
        ],
        "laneEdges": track.lane_edges().tolist(),
        "name": name,
        "details": details,
        "verdicts": ending,
        "trouble": "\n".join(track.troubles()),
        "look": {
            "backdrop": look.BACKDROP,
            "floor": look.FLOOR,
            "grid": look.GRID,
            "fade": look.FADE,
            "light": look.LIGHT.tolist(),
            "shadow": look.SHADOW,
        },
        "series": {key: _packed(rows, finest) for key, rows in lengths.items()}
        | {key: _packed(rows, 1 / STEPS_A_COLOR) for key, rows in colors.items()},
    }
    files = importlib.resources.files("lollop_viewer")
    parts = {
        "TITLE": html.escape(f"{name} · {details}" if details else name),
        "REPLAY": json.dumps(replay).replace("<", "\\u003c"),  # so that no name ends the script
        "SCRIPT": (files / "page.js").read_text("utf-8"),
    }
    template = (files / "page.html").read_text("utf-8")
    yield re.sub(r"\{\{(\w+)\}\}", lambda hole: parts[hole[1]], template).encode(errors="replace")


def _packed(rows: list[Floats], quantum: float) -> dict[str, object]:
    """A row a frame, as whole quanta. Equal columns are kept once, as changes, byte by byte."""
    table = np.zeros((max(map(len, rows)), len(rows)), np.int32)
    for number, row in enumerate(rows):
        table[: len(row), number] = np.clip(np.round(row / quantum), -(2**29), 2**29)
    numbers: dict[bytes, int] = {}
    columns = [numbers.setdefault(column.tobytes(), len(numbers)) for column in table]
    distinct = np.frombuffer(b"".join(numbers), np.int32).reshape(-1, len(rows))
    changes = np.diff(distinct, axis=1, prepend=np.int32(0))
    unsigned = ((changes << 1) ^ (changes >> 31)).astype("<u4")
    planes = unsigned.reshape(-1, 1).view(np.uint8).T.tobytes()
    data = base64.b64encode(zlib.compress(planes, 9)).decode()
    return {"quantum": quantum, "columns": columns, "data": data}
