"""Pictures without a window: with OpenGL where it can be had, and plainly elsewhere."""

import contextlib
import dataclasses
import functools
import logging
import os
from collections.abc import Callable
from typing import TypeAlias

from PIL import Image

from lollop_viewer.camera import Camera, Lens
from lollop_viewer.display import has_display
from lollop_viewer.scene import Scene, Strokes, solids_of

Artist: TypeAlias = Callable[[Scene, Lens], Image.Image]

LARGEST_DOUBLED = 2048  # pixels a side. Up to here, pictures are drawn at twice their size


def artist(plain: bool) -> Artist:
    draw = None if plain else with_opengl()
    if not (draw or plain):
        logging.getLogger("lollop").info(
            "No OpenGL here, so the picture is plainer. On Debian or Ubuntu, for smoother ones: "
            "apt install libgl1 libegl1 libgl1-mesa-dri"
        )

    def smoothed(scene: Scene, lens: Lens) -> Image.Image:
        scale = 2 if max(lens.width, lens.height) <= LARGEST_DOUBLED else 1
        large = dataclasses.replace(lens, width=lens.width * scale, height=lens.height * scale)
        return (draw or _without_opengl)(scene, large).reduce(scale)

    return smoothed


def _without_opengl(scene: Scene, lens: Lens) -> Image.Image:
    from lollop_viewer.sketcher import sketch  # it imports numba

    pixels = sketch(scene, lens).image
    return Image.frombytes("RGB", (lens.width, lens.height), pixels.tobytes(), "raw", "RGBX")


@functools.cache
def with_opengl() -> Artist | None:
    os.environ.setdefault("EGL_PLATFORM", "surfaceless")
    os.environ.setdefault("EGL_LOG_LEVEL", "fatal")
    for backend in ("egl", "glfw") if has_display() else ("egl",):  # macOS has no EGL
        # A missing library, driver or feature may raise anything.
        with contextlib.suppress(Exception):
            return _open(backend)
    return None


def _open(backend: str) -> Artist:
    from vispy import app, gloo

    from lollop_viewer.painter import Painter

    logging.getLogger("vispy").setLevel(logging.CRITICAL)
    canvas = app.Canvas(size=(16, 16), app=app.Application(backend), dpi=96)
    painter = Painter()
    sheet = gloo.FrameBuffer(gloo.RenderBuffer((16, 16, 4)), gloo.RenderBuffer((16, 16)))

    def draw(scene: Scene, lens: Lens) -> Image.Image:
        canvas.set_current()
        if sheet.shape != (lens.height, lens.width):
            sheet.resize((lens.height, lens.width))
        with sheet:
            painter.paint(scene, lens)
            return painter.picture(lens)

    # A poor driver may fail only now, or draw nothing without a word.
    if not draw(Scene.of(solids_of([]), Strokes()), Camera().lens(16, 16)).getbbox():
        raise RuntimeError("the picture is black")
    return draw
