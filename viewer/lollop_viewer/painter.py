"""Drawing a scene with OpenGL: one merged buffer and one call for each kind of shape."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from vispy import gloo

from lollop.numerics.arrays import Floats
from lollop_viewer import look, shaders
from lollop_viewer.camera import Lens
from lollop_viewer.scene import Quads, Rods, Scene, Strokes
from lollop_viewer.stamps import Stamp

_CORNERS = np.array([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)])
_TRIANGLES = np.array([0, 1, 2, 0, 2, 3], np.uint32)


class _Pass:
    """A shader, and the quads that it draws."""

    def __init__(self, shader: shaders.Shader) -> None:
        self.program = gloo.Program(*shader)
        self._vertices, self._indices = gloo.VertexBuffer(), gloo.IndexBuffer()
        self._count = 0

    def draw(self, count: int, **inputs: ArrayLike) -> None:
        """An attribute is (count, 4, n) by corner, or broadcasts to that."""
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


class Painter:
    """It draws into whichever OpenGL context is current."""

    def __init__(self) -> None:
        self._ground, self._strokes = _Pass(shaders.GROUND), _Pass(shaders.STROKES)
        self._decals, self._faces = _Pass(shaders.QUADS), _Pass(shaders.QUADS)
        self._rods, self._stamps = _Pass(shaders.RODS), _Pass(shaders.STAMPS)
        self._masks = gloo.Texture2D(np.zeros((1, 4), np.uint8), format="luminance")

    def paint(self, scene: Scene, lens: Lens, stamps: Sequence[Stamp] = ()) -> None:
        gloo.set_viewport(0, 0, lens.width, lens.height)
        gloo.set_state(blend=False, depth_test=False, cull_face=False)
        gloo.clear(color=False, depth=True, stencil=False)
        self._paint_ground(lens)
        # The picture itself stays opaque, or a compositor would show the desktop through it.
        gloo.set_state(blend=True, blend_func=("src_alpha", "one_minus_src_alpha", "zero", "one"))
        self._paint_quads(self._decals, scene.decals, lens, rim=0.12)
        self._paint_strokes(scene.strokes, lens)
        gloo.set_state(depth_test=True)
        self._paint_quads(self._faces, lens.facing(scene.faces), lens, rim=0.45)
        self._paint_rods(scene.rods, lens)
        gloo.set_state(depth_test=False)
        self._paint_stamps(stamps, lens)

    def picture(self, lens: Lens) -> Image.Image:
        """What was just painted."""
        return Image.fromarray(gloo.read_pixels((0, 0, lens.width, lens.height), alpha=False))

    def _paint_ground(self, lens: Lens) -> None:
        # From a heavy line near the target, since a shader's floats are coarse far from zero.
        anchor = np.round(lens.target / (5 * lens.grid_step)) * (5, 0, 5)
        x, _, z = lens.target / lens.grid_step - anchor
        halves = np.array([lens.width, lens.height]) / 2 / lens.focal
        self._ground.draw(
            1,
            a_corner=_CORNERS,
            a_ray=(_CORNERS * halves) @ lens.axes[:2] + lens.axes[2],
            u_eye=lens.eye / lens.grid_step - anchor,
            u_pool=(x, z, lens.grid_step / (look.FADE * lens.size)),
            u_backdrop=look.BACKDROP,
            u_floor=look.FLOOR,
            u_grid=look.GRID,
        )

    def _paint_strokes(self, strokes: Strokes, lens: Lens) -> None:
        middles, halves = strokes.ends.mean(axis=1), (strokes.ends[:, 1] - strokes.ends[:, 0]) / 2
        lengths = np.linalg.norm(halves, axis=1)
        along = np.where(lengths[:, None] > 0, halves, (1, 0, 0))
        along /= np.where(lengths > 0, lengths, 1)[:, None]
        across = along[:, ::-1] * (-1, 0, 1)
        margins = strokes.radii + strokes.blurs + 5 * lens.size / lens.height
        own = _CORNERS * np.column_stack([lengths + margins, margins])[:, None]
        corners = middles[:, None] + own[..., :1] * along[:, None] + own[..., 1:] * across[:, None]
        self._strokes.draw(
            len(middles),
            a_seen=lens.view(corners),
            a_own=own,
            a_shape=np.column_stack([lengths, strokes.radii, strokes.blurs])[:, None],
            a_color=strokes.colors[:, None],
            u_lens=_scales(lens),
        )

    def _paint_quads(self, own: _Pass, quads: Quads, lens: Lens, rim: float) -> None:
        own.draw(
            len(quads.corners),
            a_seen=lens.view(quads.corners),
            a_own=_CORNERS,
            a_color=quads.colors[:, None],
            u_lens=_scales(lens),
            u_focus=(lens.distance, lens.size),
            u_rim=rim,
        )

    def _paint_rods(self, rods: Rods, lens: Lens) -> None:
        spots, depths, radii, colors = lens.rods(rods)
        self._rods.draw(
            len(spots),
            a_corner=_CORNERS,
            a_spots=spots.reshape(-1, 1, 4),
            a_sizes=np.column_stack([radii, depths])[:, None],
            a_color=colors[:, None],
            u_pixels=(lens.width, lens.height),
            u_focus=(lens.distance, lens.size),
            u_focal=lens.focal,
            u_light=lens.axes @ look.LIGHT * (1, -1, -1),
            u_sky=lens.axes[:, 1] * (1, -1, -1),
        )

    def _paint_stamps(self, stamps: Sequence[Stamp], lens: Lens) -> None:
        if not stamps:
            return
        sizes = np.array([stamp.mask.size for stamp in stamps])
        places, sheet = _packed(stamps)
        self._masks.set_data(np.asarray(sheet))
        reach = (_CORNERS + 1) / 2 * sizes[:, None]
        self._stamps.draw(
            len(stamps),
            a_pixel=np.array([(stamp.x, stamp.y) for stamp in stamps])[:, None] + reach,
            a_texel=(places[:, None] + reach) / sheet.size,
            a_color=np.array([stamp.color for stamp in stamps])[:, None],
            u_pixels=(lens.width, lens.height),
            u_masks=self._masks,
        )


def _scales(lens: Lens) -> tuple[float, float, float]:
    return 2 * lens.focal / lens.width, 2 * lens.focal / lens.height, lens.near


def _packed(stamps: Sequence[Stamp]) -> tuple[Floats, Image.Image]:
    """All masks on one sheet, in rows; and where each went."""
    width = max(1024, *(4 * (stamp.mask.width // 4 + 1) for stamp in stamps))
    places, x, y, bottom = [], 0, 0, 0
    for stamp in stamps:
        if x + stamp.mask.width > width:
            x, y = 0, bottom
        places.append((x, y))
        x, bottom = x + stamp.mask.width, max(bottom, y + stamp.mask.height)
    sheet = Image.new("L", (width, bottom))
    for stamp, place in zip(stamps, places, strict=True):
        sheet.paste(stamp.mask, place)
    return np.array(places, float), sheet
