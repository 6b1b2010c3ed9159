"""Packs a few stick creatures into lanes, runs them, and reads their traits."""

from collections.abc import Sequence

import numpy as np

from lollop.numerics.arrays import Floats, Ints, Records
from lollop.numerics.lanes import aligned_zeros, float64_width
from lollop.worlds.interface import CONTACT_HEIGHT, FILM_INTERVAL, Film, SampleTimes
from lollop.worlds.status import Status
from lollop.worlds.sticks import evaluation
from lollop.worlds.sticks.genome import AXIS
from lollop.worlds.sticks.state import StickGroups, StickParams, record_types

FOOT_SHARE = 0.1  # a node that bears more of the total load counts as a foot
BATCH_SIZE = 24  # enough groups to keep the processor busy; more would outgrow its cache
WIDTH = float64_width()
_NO_FILM = np.zeros((0, 1, 1, 3), np.float32)


def sort_into_batches(bodies: Records, size: int = BATCH_SIZE) -> list[Ints]:
    """Returns the rows of each batch, with similar bodies side by side and the largest first.

    A group takes as long as its largest body, and is faster if its bodies branch alike.
    """
    order = np.lexsort([*bodies["part_base"].T, -bodies["parts"]])
    failed = bodies["status"][order] != 0
    kinds = order[~failed], order[failed]
    return [rows[start : start + size] for rows in kinds for start in range(0, len(rows), size)]


class StickBatch:
    """Bodies from step 0 on. Either all are viable, or none is and nothing moves."""

    def __init__(self, bodies: Records, params: StickParams) -> None:
        self.bodies, self.params, self.failed = bodies, params, bool(bodies["status"][0])
        rows = np.arange(-(-len(bodies) // WIDTH) * WIDTH).reshape(-1, WIDTH)
        self.groups = _packed(bodies.take(rows, mode="clip"))  # spare lanes repeat the last body
        evaluation.reset(params, self.groups)

    def state_arrays(self) -> Sequence[Records]:
        return self.groups

    def advance(self, until: int) -> None:
        if not self.failed:
            self.record(np.array([until]), _NO_FILM)

    def record(self, steps: Ints, film: Records) -> None:
        """Runs to each of these steps, and fills `film`: (bodies, steps, nodes, 3)."""
        evaluation.record(self.params, self.groups, steps, film)

    def contact_heights(self, lane: int) -> Floats:
        """Returns the height below which each of a body's nodes touches the ground."""
        radii: Floats = self.bodies["node_radius"][lane, : self.bodies["parts"][lane] + 1]
        return radii + (-np.inf if self.params.water else CONTACT_HEIGHT)

    def films(self) -> Sequence[Film | None]:
        """Runs from step 0 to the end."""
        if self.failed:
            return [None] * len(self.bodies)
        times = SampleTimes.of(self.params.steps, self.params.time_step, FILM_INTERVAL)
        shape = len(self.bodies), times.moments + 1, self.groups.parts.shape[1] + 1, 3
        positions, interval = np.zeros(shape, np.float32), times.every * self.params.time_step
        self.record(times.steps(), positions)
        heights = map(self.contact_heights, range(len(self.bodies)))
        pairs = zip(positions, heights, strict=True)
        return [Film(own[:, : len(low)].copy(), low, interval) for own, low in pairs]

    @np.errstate(all="ignore")  # if the physics has diverged
    def measure(self, results: Records, rows: Ints) -> None:
        """Writes the status and the traits of each body into its row of `results`."""
        states, share = self.groups.states, 1.0 / (self.params.steps - self.params.settled)
        loads, drift = self.groups.nodes["load"].swapaxes(0, 1), states["head_velocity"] * share
        total_load, roots = np.cumsum([loads, np.sqrt(loads)], axis=1)[:, -1]
        shake = states["head_speed_squared"] * share - np.cumsum(drift * drift, axis=1)[:, -1]
        traits = {
            "distance": _level_length(states["center"] - states["start"]),
            "late_distance": _level_length(states["center"] - states["halfway"]),
            "time_up": states["steps_up"] * self.params.time_step,
            "distance_up": _level_length(states["last_up"] - states["start"]),
            "feet": (loads > FOOT_SHARE * total_load).sum(axis=0),
            "head_shake": np.sqrt(np.maximum(shake, 0.0)),
            # (Σ √share)², which is n for n equal loads
            "supports": np.where(total_load == 0, 0.0, roots * roots / total_load),
        }
        for name in ("airborne", "tilt", "head_height", "head_contact", "target_gap"):
            traits[name] = states[name] * share
        for name in ("status", "quadrature", "frequency", "parts", "mass"):
            traits[name] = self.bodies[name]
        if limit := self.params.spin_limit:
            too_fast = states["top_spin_squared"].ravel()[: len(self.bodies)] > limit * limit
            traits["status"] = np.where(too_fast, Status.DIVERGED, traits["status"])
        for name, values in traits.items():
            results[name][rows] = values.ravel()[: len(self.bodies)]


def _level_length(vectors: Floats) -> Floats:
    length: Floats = np.sqrt(vectors[:, 0] * vectors[:, 0] + vectors[:, 2] * vectors[:, 2])
    return length


def _packed(bodies: Records) -> StickGroups:
    """Puts bodies with the shape (groups, lanes) into lanes."""
    (groups, width), most = bodies.shape, int(bodies["parts"].max())
    state_rows, parts, nodes, contacts = (
        aligned_zeros(groups * count, kind).reshape(groups, count)
        for count, kind in zip((1, most, most + 2, most + 2), record_types(width), strict=True)
    )
    states = state_rows.ravel()
    for name in ("mass", "axial_inertia", "frequency", "lead", "head"):
        states[name] = bodies[name]
    states["inv_mass"] = 1 / np.where(bodies["mass"] > 0, bodies["mass"], np.inf)
    states["part_count"], states["held"] = bodies["parts"].max(axis=1), -1
    for name in ("base", "length", "radius", "mass", "listens_forward"):
        parts[name] = bodies[f"part_{name}"][..., :most].swapaxes(1, 2)
    for name, columns in zip(AXIS, bodies["joints"].transpose(2, 0, 3, 1), strict=True):
        parts[name] = columns[:, : 3 * most].reshape(groups, most, 3, width)
    parts["swing"] = parts["amplitude"]  # until the senses change it
    parts["angles"] = parts["aim"] = parts["angle"]
    rotors = bodies["part_rotor_inertia"][..., :most].swapaxes(1, 2)
    parts["inv_rotor_inertia"] = 1 / np.where(rotors > 0, rotors, np.inf)
    nodes["is_foot"][:, :-1] = bodies["node_is_foot"][..., : most + 1].swapaxes(1, 2)
    is_real = np.arange(most + 1) <= bodies["parts"][..., None]
    radii = np.where(is_real, bodies["node_radius"][..., : most + 1], -np.inf)
    nodes["radius"][:, :-1] = radii.swapaxes(1, 2)
    nodes["x_axis"][:, 0, 0] = nodes["y_axis"][:, 0, 1] = nodes["z_axis"][:, 0, 2] = 1
    return StickGroups(states, parts, nodes, contacts)
