"""`lollop view` and `lollop render`, and `send`, which serves them from another computer."""

import contextlib
import math
import re
import select
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lollop.errors import InputError, LollopError
from lollop_tui.cli.attach import low_bandwidth_option, on_a_terminal, show_screen
from lollop_tui.cli.output import notify

if TYPE_CHECKING:
    from lollop.playback.display_options import DisplayOptions
    from lollop.playback.playlist import PlaylistSource, ViewOptions
    from lollop_viewer.camera import Mode

CAMERAS = ("follow", "free", "top", "flat")
SMALLEST_SIDE, LARGEST_SIDE = 64, 4096
SECONDS_BETWEEN_SENDS = 1.0

lineage_option = click.option(
    "--lineage", is_flag=True, help="Play the ancestors at which WHO's line improved."
)
follow_option = click.option("--follow", is_flag=True, help="Keep to a live run's champion.")
parade_option = click.option(
    "--parade", is_flag=True, help="Race the good creatures that move least alike."
)
preset_option = click.option(
    "--preset", metavar="NAME", help="For a FILE: the preset or settings file to simulate it in."
)
chase_option = click.option(
    "--chase", is_flag=True, help="Walkers chase and flee one another. Not for the terminal."
)
trial_option = click.option("--trial", metavar="NAME", help="Where there are several, as in left.")
view_option = click.option("--view", metavar="NAME", help="For cells: anatomy or springs.")
grow_option = click.option("--grow", is_flag=True, help="For cells: begin with the body growing.")
camera_option = click.option(
    "--camera",
    type=click.Choice(CAMERAS, case_sensitive=False),
    help="Not for the terminal. Default: follow, or flat in a 2D world.",
)


def _staging(asked: dict[str, Any]) -> "DisplayOptions":
    """It takes its options out of `asked`."""
    from lollop.playback.display_options import DisplayOptions

    return DisplayOptions(*(asked.pop(name) for name in DisplayOptions._fields))


def _checked(staging: "DisplayOptions", programme: "PlaylistSource") -> "DisplayOptions":
    return (
        staging.checked(programme.bill.acts[0].subjects[0].start(False))
        if any(staging)
        else staging
    )


@contextlib.contextmanager
def _opened(name: str, wish: "ViewOptions") -> Iterator["PlaylistSource"]:
    from lollop.playback.playlist import open_programme
    from lollop.playback.remote import fetch_programme, remote_place
    from lollop.store.saves import find_file

    try:
        path = find_file(name, "run or file")
    except InputError:
        if not (place := remote_place(name)):
            raise
        programme = fetch_programme(place, wish)
    else:
        programme = open_programme(path, wish)
    with contextlib.closing(programme):
        yield programme


@click.command()
@click.argument("name", metavar="RUN|FILE")
@click.argument("who", nargs=-1)
@lineage_option
@follow_option
@parade_option
@click.option("--watch", is_flag=True, help="Play a genome's text anew whenever it is saved.")
@preset_option
@trial_option
@view_option
@grow_option
@chase_option
@camera_option
@click.option("--terminal", is_flag=True, help="Play in the terminal, not in a window.")
@low_bandwidth_option
def view(
    name: str, camera: "Mode | None", chase: bool, terminal: bool, low_bandwidth: bool, **asked: Any
) -> int:
    """Watch a creature move, in a 3D window. Several WHO race.

    HOST:PATH in place of RUN gets the creature from another computer, through ssh.
    """
    from lollop.playback.playlist import ViewOptions
    from lollop_tui.windows import NO_DISPLAY, elsewhere
    from lollop_viewer.display import NoWindowError, has_display

    staging = _staging(asked)
    wish, notice = ViewOptions(**asked), None
    with _opened(name, wish) as programme:
        staging = _checked(staging, programme)
        try:
            if not terminal:
                if not has_display():
                    raise NoWindowError(NO_DISPLAY)
                from lollop_viewer.window import Window

                return Window(programme, camera, chase, staging).run()
        except NoWindowError as error:
            notice = f"{error} {elsewhere(name, wish)}".strip()
            if not on_a_terminal():
                error.add_note(f"For a film, use lollop render. {elsewhere(name, wish)}".strip())
                raise
        if not on_a_terminal():
            raise InputError("This needs a terminal (over SSH, use ssh -t). Or use lollop render.")
        from lollop_tui.screens.replay import ReplayScreen

        status = show_screen(lambda: ReplayScreen(programme, notice, staging), low_bandwidth)
    if notice:
        notify(notice)  # again, where it can be copied
    return status


def _size(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d{1,5})\s*[xX×*,]\s*(\d{1,5})\s*", text)
    if not match or not all(SMALLEST_SIDE <= int(side) <= LARGEST_SIDE for side in match.groups()):
        raise click.BadParameter(
            f"give WIDTHxHEIGHT, such as 640x360, each from {SMALLEST_SIDE} to {LARGEST_SIDE}."
        )
    return int(match[1]), int(match[2])


def _finite(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter("give a finite number.")
    return value


_seconds: dict[str, Any] = {"type": click.FloatRange(min=0), "metavar": "S", "callback": _finite}


@click.command()
@click.argument("name", metavar="RUN|FILE")
@click.argument("who", nargs=-1)
@click.option(
    "-o", "--out", type=Path, metavar="FILE", required=True, help=".gif, .mp4, .png or .html"
)
@click.option("--size", metavar="WxH", callback=_size, help="In pixels; for a strip, of each pose.")
@click.option("--start", **_seconds, help="Default: 0; for a still, the middle.")
@click.option("--end", **_seconds, help="Default: the end; for a GIF, after 10 s of film.")
@click.option(
    "--speed",
    type=click.FloatRange(0.01, 1000),
    default=1.0,
    metavar="X",
    callback=_finite,
    help="Simulated seconds for each second of film.",
)
@trial_option
@view_option
@grow_option
@chase_option
@camera_option
@click.option("--poses", type=click.IntRange(2, 40), metavar="N", help="Make a strip of N poses.")
@preset_option
@parade_option
@click.option("--plain", is_flag=True, help="Draw without OpenGL.")
@click.option("--force", "overwrite", is_flag=True, help="Replace FILE.")
def render(
    name: str,
    who: tuple[str, ...],
    preset: str | None,
    parade: bool,
    camera: "Mode | None",
    **asked: Any,
) -> None:
    """Make a film, a still or a web page. It needs no display. Several WHO race."""
    from lollop.playback.playlist import ViewOptions
    from lollop_tui.cli.progress import counter
    from lollop_viewer import render as renderer

    staging = _staging(asked)
    order = renderer.Order(mode=camera, staging=staging, **asked)
    order.check()
    with (
        _opened(name, ViewOptions(who, preset=preset, parade=parade)) as programme,
        counter("frames") as report,
    ):
        order = replace(order, staging=_checked(staging, programme))
        warnings = renderer.render(programme.bill.acts[0], order, report)
    for warning in filter(None, [programme.bill.warning, *warnings]):
        notify(warning)
    notify(f"Wrote {order.out} ({order.out.stat().st_size / 1e6:.2f} MB)")


@click.command(hidden=True)
@click.argument("name")
@click.argument("who", nargs=-1)
@lineage_option
@follow_option
@parade_option
def send(name: str, **asked: Any) -> int:
    """Write creatures to standard output, for the `lollop view` at the other end of ssh."""
    from lollop.playback.playlist import ViewOptions, open_programme
    from lollop.playback.relay import encode_bill
    from lollop.playback.remote import refusal_line
    from lollop.store.saves import find_file

    def write(line: bytes) -> None:
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()

    try:
        programme = open_programme(find_file(name, "run or file"), ViewOptions(**asked))
        write(encode_bill(programme.bill))
        # The viewer sends nothing, so standard input stirs only when it has gone.
        while programme.live and not select.select([0], [], [], SECONDS_BETWEEN_SENDS)[0]:
            if bill := programme.latest():
                write(encode_bill(bill))
    except LollopError as error:
        write(refusal_line(error))
        return 2
    return 0
