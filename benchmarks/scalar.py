"""Compiling and calling the scalar C yardstick."""

import ctypes
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from lollop.numerics.arrays import Floats
from lollop.worlds.springs.batch import SimdBatch
from lollop.worlds.springs.packing import BodyInput
from lollop.worlds.springs.settings import SpringsPhysics

FLAGS = ("-O3", "-march=native", "-ffast-math")


def compiled(name: str) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name(name), f"{folder}/{name}.so"
        subprocess.run(["gcc", *FLAGS, "-fPIC", "-c", source, "-o", f"{library}.o"], check=True)
        # Linked without -ffast-math, which would change the whole process's rounding mode.
        subprocess.run(["gcc", "-shared", f"{library}.o", "-o", library, "-lm"], check=True)
        return ctypes.CDLL(library)


def call(function: Any, *arguments: Any) -> None:
    """With whole numbers and arrays."""
    function(*(each if isinstance(each, int) else each.ctypes for each in arguments))


class ScalarC:
    def __init__(self, physics: SpringsPhysics) -> None:
        self._physics, self._simulate = physics, compiled("scalar.c").simulate

    def run(self, item: BodyInput, steps: int | None = None) -> tuple[float, Floats]:
        """The seconds that the C alone took, and the final positions."""
        batch = SimdBatch([item], self._physics, width=1)
        state, model = batch.state, batch.model
        points = np.zeros((len(state.points), 9), np.float32)
        points[:, :3] = state.points["position"][:, :, 0]
        own = {name: model.pairs[name][:, 0] for name in ("stiffness", "force", "amplitude")}
        pairs = np.rec.fromarrays([*own.values(), model.partners])
        amplitudes, pushes = model.drives["amplitude"][:, 0], own["force"][model.drive_pairs]
        drives = np.rec.fromarrays([amplitudes, pushes, model.drive_pairs, model.drive_waves])
        world = np.array(model.constants, np.float32)
        arguments: tuple[Any, ...] = (
            *(points, len(points), pairs, model.row_ends, drives, len(drives)),
            *(state.waves, len(state.waves), world, steps or self._physics.steps),
        )
        passed = [each if isinstance(each, int) else each.ctypes for each in arguments]
        started = time.perf_counter()
        self._simulate(*passed)
        return time.perf_counter() - started, points[:, :3].astype(float)

    def disagreement(self, item: BodyInput, steps: int = 30) -> float:
        """How far from the kernel's its points end up, in m. Chaos rules out a long comparison."""
        batch = SimdBatch([item], self._physics, width=8)
        batch.advance(steps)
        return float(np.abs(self.run(item, steps)[1] - batch.positions(0)).max())
