"""Rendering without a window: with OpenGL where that works, and otherwise in software."""

import contextlib
import dataclasses
import functools
import logging
import os
from collections.abc import Callable
from typing import TypeAlias

from PIL import Image

from lollop_viewer.camera import Camera, CameraView
from lollop_viewer.display import has_display
from lollop_viewer.scene import Scene, Strokes, to_solids

ImageRenderer: TypeAlias = Callable[[Scene, CameraView], Image.Image]

MAX_SUPERSAMPLED = 2048  # pixels a side. Up to here, pictures are drawn at twice their size


def image_renderer(plain: bool) -> ImageRenderer:
    """Returns a function that draws a scene. If `plain`, it does not try OpenGL."""
    draw = None if plain else with_opengl()
    if not (draw or plain):
        logging.getLogger("lollop").info(
            "No OpenGL here, so the picture is plainer. On Debian or Ubuntu, for smoother ones: "
            "apt install libgl1 libegl1 libgl1-mesa-dri"
        )

    def supersampled(scene: Scene, view: CameraView) -> Image.Image:
        scale = 2 if max(view.width, view.height) <= MAX_SUPERSAMPLED else 1
        large = dataclasses.replace(view, width=view.width * scale, height=view.height * scale)
        return (draw or _without_opengl)(scene, large).reduce(scale)

    return supersampled


def _without_opengl(scene: Scene, view: CameraView) -> Image.Image:
    from lollop_viewer.software_renderer import rasterize  # it imports numba

    pixels = rasterize(scene, view).image
    return Image.frombytes("RGB", (view.width, view.height), pixels.tobytes(), "raw", "RGBX")


@functools.cache
def with_opengl() -> ImageRenderer | None:
    os.environ.setdefault("EGL_PLATFORM", "surfaceless")
    os.environ.setdefault("EGL_LOG_LEVEL", "fatal")
    for backend in ("egl", "glfw") if has_display() else ("egl",):  # macOS has no EGL
        # A missing library, driver or feature may raise anything.
        with contextlib.suppress(Exception):
            return _open(backend)
    return None


def _open(backend: str) -> ImageRenderer:
    from vispy import app, gloo

    from lollop_viewer.gl_renderer import GLRenderer

    logging.getLogger("vispy").setLevel(logging.CRITICAL)
    canvas = app.Canvas(size=(16, 16), app=app.Application(backend), dpi=96)
    renderer = GLRenderer()
    framebuffer = gloo.FrameBuffer(gloo.RenderBuffer((16, 16, 4)), gloo.RenderBuffer((16, 16)))

    def draw(scene: Scene, view: CameraView) -> Image.Image:
        canvas.set_current()
        if framebuffer.shape != (view.height, view.width):
            framebuffer.resize((view.height, view.width))
        with framebuffer:
            renderer.draw(scene, view)
            return renderer.read_pixels(view)

    # A poor driver may fail only now, or silently draw nothing.
    if not draw(Scene.of(to_solids([]), Strokes()), Camera().view(16, 16)).getbbox():
        raise RuntimeError("the picture is black")
    return draw
