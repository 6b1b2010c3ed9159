"""A footfall diagram: a row a part, and time across."""

import numpy as np

from lollop.numerics.arrays import Bools
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.palette import GREEN, MUTED
from lollop_tui.widgets.picture import Picture


class FootfallDiagram(Picture):
    touching: Bools | None = None  # (parts, moments)
    interval = 0.0

    def paint(self, canvas: Canvas) -> None:
        if self.touching is None or not len(self.touching):
            canvas.paragraph("" if self.touching is None else "Nothing touches the ground.", MUTED)
            return
        parts, moments = self.touching.shape
        shown, height = min(moments, canvas.width), canvas.height - 4
        pitch = min(height / parts, 4)
        y, x = np.mgrid[: int(pitch * parts), : canvas.width]
        down = self.touching[(y / pitch).astype(int), x * shown // canvas.width]
        down &= (pitch < 2) | (y % pitch < pitch - 1)
        canvas.dots(np.column_stack([x[down], y[down]]).astype(float), GREEN)
        canvas.text(
            0,
            canvas.rows - 1,
            f"{shown * self.interval:.3g} s from halfway".rjust(canvas.columns - 1),
            MUTED,
        )
