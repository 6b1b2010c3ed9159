"""A picture of how one creature moves, from which a reader can name its gait."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from lollop.numerics.arrays import Floats
from lollop.replay.subject import Subject
from lollop.worlds.frame import Boxes, Frame, Links, Mesh
from lollop.worlds.gaits.descriptors import by_name, describe_gaits
from lollop.worlds.interface import Film

POSES, TRACED_PARTS = 12, 8
CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
BOX_EDGES = [(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]


def edges(frame: Frame) -> Floats:
    """Returns the creature as lines: (n, 2, 3)."""
    lines = [np.zeros((0, 2, 3))]
    for shapes in frame.layers.values():
        if isinstance(shapes, Links):
            lines.append(shapes.ends)
        elif isinstance(shapes, Mesh):
            lines.append(shapes.vertices[shapes.triangles[:, :2]])
        elif isinstance(shapes, Boxes):
            offsets = (CORNERS * shapes.half_sizes[:, None]) @ shapes.rotations.transpose(0, 2, 1)
            lines.append((shapes.centers[:, None] + offsets)[:, BOX_EDGES].reshape(-1, 2, 3))
    return np.concatenate(lines)


def side_view(points: Floats, heading: Floats) -> Floats:
    return np.stack([points @ heading, points[..., 1]], axis=-1)


def draw_poses(rows: list[Axes], frames: list[Frame], heading: Floats, has_ground: bool) -> None:
    poses = [side_view(edges(frame), heading) for frame in frames]
    width = 1.1 * max(np.ptp(pose[..., 0]) for pose in poses)
    for place, (frame, pose) in enumerate(zip(frames, poses, strict=True)):
        axes, column = rows[2 * place // POSES], place % (POSES // 2)
        shift = [column * width - (pose[..., 0].min() + pose[..., 0].max()) / 2, 0]
        axes.add_collection(LineCollection(list(pose + shift), colors="0.35", linewidths=0.7))
        # One line is marked, so that a turning body can be told from a deforming one.
        axes.plot(*(pose[len(pose) // 2] + shift).T, "-o", color="tab:blue", markersize=3)
        axes.plot(*(side_view(frame.contacts, heading) + shift).T, "o", color="red", markersize=3)
    for axes in rows:
        axes.set(aspect="equal", xticks=[], adjustable="datalim")
        if has_ground:
            axes.axhline(0, color="tab:brown", linewidth=0.8)


def draw_paths(side: Axes, steps: Axes, film: Film, shown: slice, heading: Floats) -> None:
    """Draws the paths and the footfalls of the parts that come lowest, and of the highest."""
    places = film.positions[1:][shown].astype(float)
    touching = places[..., 1] < film.contact_heights
    order = np.lexsort((places[..., 1].min(axis=0), -touching.sum(axis=0)))
    every = max(1, int(touching.any(axis=0).sum()) // (TRACED_PARTS - 1))
    parts = dict.fromkeys([*order[::every][: TRACED_PARTS - 1], order[-1]])
    times = film.interval * np.arange(len(places))
    for row, part in enumerate(parts):
        path, down = side_view(places[:, part], heading), touching[:, part]
        side.plot(*path.T, color=f"C{row}", linewidth=0.9)
        side.plot(*path[down].T, "o", color=f"C{row}", markersize=3)
        steps.plot(times, path[:, 0], color=f"C{row}", linewidth=0.5)
        steps.plot(times[down], path[down, 0], "o", color=f"C{row}", markersize=2.5)
    for time in times[~touching.any(axis=1)]:
        steps.axvspan(time - film.interval / 2, time + film.interval / 2, color="0.88", linewidth=0)
    side.set(aspect="equal", adjustable="datalim")
    side.set_title("paths of some parts, from the side, in m (dots: on the ground)")
    steps.set_title("their travel (m) against time (s); grey: nothing touches the ground")


def draw_creature(subject: Subject, title: str, out: Path) -> None:
    film = subject.start(False).film()
    assert film is not None
    gait = {name: float(values[0]) for name, values in by_name(describe_gaits([film])).items()}
    half = film.interval * (len(film.positions) - 2)
    # The poses cover about one cycle, or else the time in which it goes its own length.
    cycle = gait["gait_period"] or 3 * half / max(gait["gait_stride"], 1e-9)
    cycle = float(np.clip(cycle, 4 * film.interval, half / 6))
    count = min(round(4 * cycle / film.interval), len(film.positions) - 1)
    first = (len(film.positions) - 1 - count) // 2
    travel = (film.positions[first + count] - film.positions[first + 1]).mean(axis=0) * [1, 0, 1]
    heading = travel / np.linalg.norm(travel) if travel.any() else np.array([1.0, 0, 0])

    simulation = subject.start(False)
    last = simulation.steps // max(len(simulation.trials), 1) - 1
    start = last * simulation.time_step - half + (first + count / 4) * film.interval
    pose_times = start + np.linspace(0, 1.2 * cycle, POSES)
    pose_steps = np.round(pose_times / simulation.time_step).astype(int).tolist()
    frames, centers = [], {}
    for step in sorted({*pose_steps, *np.linspace(0, last, 100).astype(int).tolist()}):
        simulation.advance(step - simulation.step)
        centers[step * simulation.time_step] = np.array(simulation.center())
        frames += [simulation.frame()] * pose_steps.count(step)

    figure = Figure(figsize=(13, 9), layout="constrained")
    axes = figure.subplot_mosaic("AAA;BBB;CCW;DDW", height_ratios=[1, 1, 1.1, 1.4])
    has_ground = bool(np.isfinite(film.contact_heights).any()) and not frames[0].floating
    draw_poses([axes["A"], axes["B"]], frames, heading, has_ground)
    ground = "red: on the ground" if has_ground else "there is no ground"
    axes["A"].set_title(f"{title}: {POSES} poses in {1.2 * cycle:.2g} s, going right ({ground})")
    draw_paths(axes["C"], axes["D"], film, slice(first, first + count), heading)
    moves = np.diff(np.array(list(centers.values()))[:, [0, 2]], axis=0)
    path = np.append(0, np.cumsum(np.linalg.norm(moves, axis=1)))
    away = np.linalg.norm(np.cumsum(np.vstack([[0, 0], moves]), axis=0), axis=1)
    for distance, name in (path, "along its path"), (away, "from its start"):
        axes["W"].plot(list(centers), distance / (3 * gait["gait_size"]), label=name)
    axes["W"].axvspan(pose_times[0], pose_times[-1], color="gold", alpha=0.4)
    axes["W"].set(title="the whole trial", xlabel="s", ylabel="body lengths")
    axes["W"].set_ylim(0, max(axes["W"].get_ylim()[1], 2))
    axes["W"].legend()
    figure.savefig(out, dpi=85)
