"""A footfall diagram: when each part of a body touches the ground."""

import numpy as np

from lollop.numerics.arrays import Bools
from lollop_tui.drawing.canvas import Canvas
from lollop_tui.drawing.palette import GREEN, MUTED
from lollop_tui.widgets.picture import Picture


class FootfallDiagram(Picture):
    touching: Bools | None = None  # (parts, samples)
    interval = 0.0  # seconds between samples

    def paint(self, canvas: Canvas) -> None:
        if self.touching is None or not len(self.touching):
            waiting = self.touching is None
            canvas.paragraph("Measuring…" if waiting else "Nothing touches the ground.", MUTED)
            return
        parts, samples = self.touching.shape
        shown, height = min(samples, canvas.width), canvas.height - 4
        row_height = min(height / parts, 4)
        y, x = np.mgrid[: int(row_height * parts), : canvas.width]
        down = self.touching[(y / row_height).astype(int), x * shown // canvas.width]
        down &= (row_height < 2) | (y % row_height < row_height - 1)
        canvas.dots(np.column_stack([x[down], y[down]]).astype(float), GREEN)
        caption = f"{shown * self.interval:.3g} s of footfalls; a row for each foot"
        canvas.text(0, canvas.rows - 1, caption.rjust(canvas.columns - 1), MUTED)
