"""The OpenGL renderer. It makes one buffer and one draw call for each kind of shape."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from vispy import gloo

from lollop.numerics.arrays import Floats
from lollop_viewer import shaders, style
from lollop_viewer.camera import CameraView
from lollop_viewer.scene import SQUARE, Quads, Rods, Scene, Strokes
from lollop_viewer.sprites import Sprite

_TRIANGLES = np.array([0, 1, 2, 0, 2, 3], np.uint32)


class _RenderPass:
    """A shader program, and the buffers of the quads that it draws."""

    def __init__(self, shader: tuple[str, str]) -> None:
        self.program = gloo.Program(*shader)
        self._vertices, self._indices = gloo.VertexBuffer(), gloo.IndexBuffer()
        self._count = 0

    def draw(self, count: int, **inputs: ArrayLike) -> None:
        """Draws quads. Inputs named `a_*` broadcast to (count, 4, n); the rest are uniforms."""
        if not count:
            return
        attributes = {name: np.asarray(inputs[name]) for name in inputs if name.startswith("a_")}
        fields = [(name, "f4", (value.shape[-1],)) for name, value in attributes.items()]
        vertices = np.empty((count, 4), fields)
        for name, value in attributes.items():
            vertices[name] = value
        self._vertices.set_data(vertices.ravel())
        if count != self._count:
            self._count = count
            self._indices.set_data(4 * np.arange(count, dtype=np.uint32)[:, None] + _TRIANGLES)
            self.program.bind(self._vertices)
        for name in inputs.keys() - attributes.keys():
            self.program[name] = inputs[name]
        self.program.draw("triangles", self._indices, check_error=False)


class GLRenderer:
    """Draws scenes into the current OpenGL context."""

    def __init__(self) -> None:
        self._ground, self._strokes = _RenderPass(shaders.GROUND), _RenderPass(shaders.STROKES)
        self._decals, self._faces = _RenderPass(shaders.QUADS), _RenderPass(shaders.QUADS)
        self._rods, self._sprites = _RenderPass(shaders.RODS), _RenderPass(shaders.SPRITES)
        self._terrain = _RenderPass(shaders.QUADS)
        self._masks = gloo.Texture2D(np.zeros((1, 4), np.uint8), format="luminance")

    def draw(self, scene: Scene, view: CameraView, sprites: Sequence[Sprite] = ()) -> None:
        gloo.set_viewport(0, 0, view.width, view.height)
        gloo.set_state(blend=False, depth_test=False, cull_face=False)
        gloo.clear(color=False, depth=True, stencil=False)
        self._draw_ground(view)
        # The picture itself stays opaque, or a compositor would show the desktop through it.
        gloo.set_state(blend=True, blend_func=("src_alpha", "one_minus_src_alpha", "zero", "one"))
        self._draw_quads(self._decals, scene.decals, view, rim=0.12)
        self._draw_strokes(scene.strokes, view)
        gloo.set_state(depth_test=True)
        self._draw_quads(self._terrain, view.front_faces(scene.terrain), view, rim=0.0)
        self._draw_quads(self._faces, view.front_faces(scene.faces), view, rim=0.45)
        self._draw_rods(scene.rods, view)
        gloo.set_state(depth_test=False)
        self._draw_sprites(sprites, view)

    def read_pixels(self, view: CameraView) -> Image.Image:
        return Image.fromarray(gloo.read_pixels((0, 0, view.width, view.height), alpha=False))

    def _draw_ground(self, view: CameraView) -> None:
        # Measure from a heavy line near the target, since floats are coarse far from zero.
        anchor = np.round(view.target / (5 * view.grid_step)) * (5, 0, 5)
        x, _, z = view.target / view.grid_step - anchor
        halves = np.array([view.width, view.height]) / 2 / view.focal
        self._ground.draw(
            1,
            a_corner=SQUARE,
            a_ray=(SQUARE * halves) @ view.axes[:2] + view.axes[2],
            u_eye=view.eye / view.grid_step - anchor,
            u_pool=(x, z, view.grid_step / (style.FADE * view.size)),
            u_backdrop=style.BACKDROP,
            u_floor=style.FLOOR,
            u_grid=style.GRID,
        )

    def _draw_strokes(self, strokes: Strokes, view: CameraView) -> None:
        middles, halves = strokes.ends.mean(axis=1), (strokes.ends[:, 1] - strokes.ends[:, 0]) / 2
        lengths = np.linalg.norm(halves, axis=1)
        along = np.where(lengths[:, None] > 0, halves, (1, 0, 0))
        along /= np.where(lengths > 0, lengths, 1)[:, None]
        across = along[:, ::-1] * (-1, 0, 1)
        margins = strokes.radii + strokes.blurs + 5 * view.size / view.height
        local = SQUARE * np.column_stack([lengths + margins, margins])[:, None]
        corners = middles[:, None] + local @ np.stack([along, across], axis=1)
        self._strokes.draw(
            len(middles),
            a_camera=view.to_camera(corners),
            a_local=local,
            a_shape=np.column_stack([lengths, strokes.radii, strokes.blurs])[:, None],
            a_color=strokes.colors[:, None],
            u_projection=_projection(view),
        )

    def _draw_quads(self, target: _RenderPass, quads: Quads, view: CameraView, rim: float) -> None:
        target.draw(
            len(quads.corners),
            a_camera=view.to_camera(quads.corners),
            a_local=SQUARE,
            a_color=quads.colors[:, None],
            u_projection=_projection(view),
            u_focus=(view.distance, view.size),
            u_rim=rim,
        )

    def _draw_rods(self, rods: Rods, view: CameraView) -> None:
        ends, depths, radii, colors = view.project_rods(rods)
        self._rods.draw(
            len(ends),
            a_corner=SQUARE,
            a_ends=ends.reshape(-1, 1, 4),
            a_sizes=np.column_stack([radii, depths])[:, None],
            a_color=colors[:, None],
            u_pixels=(view.width, view.height),
            u_focus=(view.distance, view.size),
            u_focal=view.focal,
            u_light=view.axes @ style.LIGHT * (1, -1, -1),
            u_sky=view.axes[:, 1] * (1, -1, -1),
        )

    def _draw_sprites(self, sprites: Sequence[Sprite], view: CameraView) -> None:
        if not sprites:
            return
        sizes = np.array([sprite.mask.size for sprite in sprites])
        origins, atlas = _atlas(sprites)
        self._masks.set_data(np.asarray(atlas))
        offsets = (SQUARE + 1) / 2 * sizes[:, None]
        self._sprites.draw(
            len(sprites),
            a_pixel=np.array([(sprite.x, sprite.y) for sprite in sprites])[:, None] + offsets,
            a_texel=(origins[:, None] + offsets) / atlas.size,
            a_color=np.array([sprite.color for sprite in sprites])[:, None],
            u_pixels=(view.width, view.height),
            u_masks=self._masks,
        )


def _projection(view: CameraView) -> tuple[float, float, float]:
    return 2 * view.focal / view.width, 2 * view.focal / view.height, view.near


def _atlas(sprites: Sequence[Sprite]) -> tuple[Floats, Image.Image]:
    """Packs all masks into one image, in rows. Returns their positions, and the image."""
    width = max(1024, *(4 * (sprite.mask.width // 4 + 1) for sprite in sprites))
    origins, x, y, bottom = [], 0, 0, 0
    for sprite in sprites:
        if x + sprite.mask.width > width:
            x, y = 0, bottom
        origins.append((x, y))
        x, bottom = x + sprite.mask.width, max(bottom, y + sprite.mask.height)
    atlas = Image.new("L", (width, bottom))
    for sprite, origin in zip(sprites, origins, strict=True):
        atlas.paste(sprite.mask, origin)
    return np.array(origins, float), atlas
