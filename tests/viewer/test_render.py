import io
import os
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from lollop.worlds.frame import Boxes, Links, Mesh, Spheres, Tiles
from lollop_viewer import style
from lollop_viewer.camera import Camera
from lollop_viewer.offscreen import image_renderer
from lollop_viewer.scene import Scene, Strokes, to_solids
from tests.samples import LOLLOP, WALKER
from tests.viewer.pixels import count, difference, gold
from tests.viewer.wobbling import wobbling

SMALL = "--size", "320x180"


@pytest.fixture(params=["opengl", "plain"])
def draw(request):
    if request.param == "opengl":
        request.getfixturevalue("opengl")
    return image_renderer(plain=request.param == "plain")


def test_every_kind_of_shape_is_drawn_in_its_place_and_the_nearer_hides_the_farther(draw):
    red, green, blue, one = *np.eye(3)[:, None], np.ones(1)
    layers = [
        Spheres(np.array([(-2.0, 1, 0)]), 0.5 * one, red),
        Boxes(np.array([(2.0, 1, 0)]), np.full((1, 3), 0.5), np.eye(3)[None], green),
        Links(np.array([[(-2.0, 1, -2), (2, 1, -2)]]), 0.2 * one, blue),
        Tiles(np.array([(0.0, 0, 2)]), one, red + green),
    ]
    solids, camera = to_solids(layers), Camera(yaw=0.0, pitch=0.12)
    camera.fit(solids.points(), 16 / 9, np.inf)
    view = camera.view(640, 360)
    picture = np.asarray(draw(Scene.of(solids, Strokes()), view)).astype(int)

    def at(*point):
        x, y = view.to_pixels(view.to_camera(np.array(point))).astype(int)
        return picture[y, x]

    assert [at(-1.7, 1.1, 0).argmax(), at(1.7, 1.1, 0.5).argmax(), at(0, 1, -2).argmax()] == [
        0,
        1,
        2,
    ]
    assert (at(0, 0, 2) > 200).tolist() == [True, True, False]
    shadow = np.array([2, 1, 0]) - style.LIGHT / style.LIGHT[1]
    assert at(*shadow).sum() < 0.7 * at(*np.add(shadow, (0, 0, 1.5))).sum()


def test_meshes_cut_through_each_other_and_one_may_reach_behind_the_eye(draw):
    one, (red, green, blue) = np.array([(0, 1, 2)]), np.eye(3)[:, None]
    layers = [
        Mesh(np.array([(-1.0, 0, 0.5), (1, 0, -0.5), (0, 2, 0)]), one, red),
        Mesh(np.array([(-1.0, 0, -0.5), (1, 0, 0.5), (0, 2, 0)]), one, green),
        Mesh(np.array([(-50, 0.2, -2), (0, 0.2, 99), (50, 0.2, -2)]), one, blue),
    ]
    camera = Camera(yaw=0.0)
    camera.fit(layers[0].vertices, 16 / 9, np.inf)
    view = camera.view(320, 180)
    picture = np.asarray(draw(Scene.of(to_solids(layers), Strokes()), view))
    places = np.array([(-0.3, 0.7, 0), (0.3, 0.7, 0), (0.3, 0.1, 0.15), (1, 0.2, 1)])
    x, y = view.to_pixels(view.to_camera(places)).astype(int).T
    assert picture[y, x].argmax(axis=1).tolist() == [0, 1, 2, 2]
    assert (picture[y, x].min(axis=1) == 0).all()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("wild", [np.nan, np.inf, 1e300, -1e9])
def test_shapes_that_blew_up_or_are_empty_leave_the_rest_of_a_plain_picture(wild):
    points, (red, green, _) = np.random.default_rng(1).normal(size=(60, 3)), np.eye(3)[:, None]
    points[::2, 0] = points[::3, 1] = wild
    triangles, reds = np.arange(60).reshape(-1, 3), red.repeat(30, axis=0)
    view = Camera().view(64, 64)
    layers = [
        Mesh(points, triangles, reds[:20]),
        Mesh(points[:0], triangles[:0], reds[:0]),
        Links(points.reshape(-1, 2, 3), np.full(30, 0.01), reds),
        Spheres(0.8 * view.eye[None], np.array([0.05]), green),
    ]
    picture = image_renderer(plain=True)(Scene.of(to_solids(layers), Strokes()), view)
    assert np.argmax(picture.getpixel((32, 32))) == 1


def test_a_skin_looks_the_same_with_opengl_without_it_and_in_a_page(
    cli, opengl, browser, monkeypatch
):
    wobbling(monkeypatch)
    cli("render", WALKER, "-o", "gl.png", "--start=1")
    cli("render", WALKER, "-o", "plain.png", "--start=1", "--plain")
    cli("render", WALKER, "-o", "a.html", "--end=1")
    browser.goto(Path("a.html").absolute().as_uri())
    browser.get_by_text("Play", exact=True).wait_for()
    page = Image.open(io.BytesIO(browser.screenshot()))
    lit, plain, page = (
        each.crop((340, 100, 940, 620))
        for each in (Image.open("gl.png"), Image.open("plain.png"), page)
    )
    assert (np.ptp(np.asarray(lit.convert("RGB")), axis=2) > 60).mean() > 0.15
    assert difference(lit, plain) < 0.01
    assert difference(lit, page) < 0.05


def test_a_gif_holds_the_span_at_25_frames_a_second_and_its_frames_are_the_stills(cli):
    reply = cli("render", WALKER, "-o", "a.GIF", *SMALL, "--start=2", "--end=4", "--speed=4")
    assert (reply.status, reply.out, "14/14 frames" in reply.err) == (0, "", True)
    film = Image.open("a.GIF")
    frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(film)]
    assert (len(frames), film.info["duration"], film.info["loop"]) == (14, 40, 0)
    cli("render", WALKER, "-o", "a.png", *SMALL, "--start=4")
    still = Image.open("a.png")
    assert difference(frames[-1], still) < 0.6 * difference(frames[0], still)
    assert len(gold(frames[-1])) == pytest.approx(len(gold(still)), rel=0.4)


def test_an_mp4_decodes(cli):
    assert cli("render", WALKER, "-o", "a.mp4", *SMALL, "--end=0.4").status == 0
    with av.open("a.mp4") as film:
        frames = [frame.to_image() for frame in film.decode(video=0)]
    assert (len(frames), frames[0].size) == (11, (320, 180))
    assert len(gold(frames[-1])) > 20


def test_a_strip_and_each_camera_show_the_creature(cli):
    cli("render", WALKER, "-o", "strip.png", "--poses=3")
    strip = Image.open("strip.png")
    assert (strip.size, set(gold(strip)[:, 0] // 320)) == ((960, 320), {0, 1, 2})
    for camera in ("follow", "free", "top", "flat"):
        cli("render", WALKER, "-o", f"{camera}.png", *SMALL, "--camera", camera)
        assert len(gold(Image.open(f"{camera}.png"))) > 10
    assert difference(Image.open("top.png"), Image.open("flat.png")) > 0.05


def test_without_opengl_it_still_draws_and_says_so():
    broken = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": "missing"}
    command = [*LOLLOP, "render", WALKER, "-o", "a.png"]
    reply = subprocess.run(command, env=broken, capture_output=True, text=True)
    assert (reply.returncode, "No OpenGL" in reply.stderr) == (0, True)
    assert len(gold(Image.open("a.png"))) > 300


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-o a.avi", ".gif, .mp4"),
        ("-o taken.png", "--force"),
        ("-o a.gif --size 10", "WIDTHxHEIGHT"),
        ("-o a.mp4 --size 101x100", "even"),
        ("-o a.gif --start 500", "lasts 3 s"),
        ("-o a.gif --start 2 --end 1", "Nothing lies between"),
        ("-o a.gif --start nan", "finite"),
        ("-o a.gif --poses 3", "strip"),
        ("-o a.png --end 1", "one moment"),
        ("-o a.png 99999", "Ids run from 0 to 1199"),
    ],
)
def test_mistakes_are_named_and_write_nothing(cli, finished, arguments, cause):
    Path("taken.png").write_text("mine")
    reply = cli("render", finished.path, *arguments.split())
    assert (reply.status, cause in reply.err) == (2, True)
    assert (list(Path().glob("*.*")), Path("taken.png").read_text()) == (
        [Path("taken.png")],
        "mine",
    )


def test_mp4_without_its_extra_names_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    assert "video extra" in cli("render", WALKER, "-o", "a.mp4").err


@pytest.mark.parametrize("kind", ["png", "html"])
def test_an_empty_body_is_explained(cli, kind):
    Path("empty.genome").write_text("world springs\n")
    reply = cli("render", "empty.genome", "-o", f"a.{kind}", "--speed=50")
    assert (reply.status, "builds no body" in reply.err) == (0, True)
    assert kind == "html" or count(Image.open("a.png"), style.WARNING) > 20


def test_the_page_plays_orbits_and_keeps_names_as_text(cli, finished, browser):
    name = "<img src=x onerror=alert(1)><!--<script>{{SCRIPT}}&é"
    Path(f"{name}.msgpack").write_bytes(finished.path.read_bytes())
    assert cli("render", f"{name}.msgpack", "-o", "a.html").status == 0
    cli("render", f"{name}.msgpack", "-o", "end.png", "--start=3")
    errors, requests = [], []
    browser.on("pageerror", lambda error: errors.append(error))
    browser.on("request", lambda request: requests.append(request.url))
    browser.goto(Path("a.html").absolute().as_uri())

    def picture():
        browser.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        return Image.open(io.BytesIO(browser.screenshot()))

    browser.get_by_text("exactly as recorded").wait_for()
    assert name in browser.inner_text("#details")
    distance = finished.simulate("best").traits["distance"]
    assert browser.inner_text("#distance") == f"{distance:.1f} m"
    end = picture()
    for edge in (np.min, np.max):
        assert edge(gold(end), 0) == pytest.approx(edge(gold(Image.open("end.png")), 0), abs=12)
    browser.mouse.move(300, 300)
    browser.mouse.down()
    browser.mouse.move(600, 350)
    browser.mouse.up()
    assert difference(picture(), end) > 0.005
    browser.locator("#timeline").fill("1")
    browser.get_by_text("1.0 s").wait_for()
    assert (errors, len(requests)) == ([], 1)
