"""`lollop view` and `lollop render`, and `send`, which serves them from another computer."""

import contextlib
import functools
import math
import re
import select
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lollop.errors import InputError, LollopError
from lollop_tui.cli.attach import on_a_terminal, show_screen
from lollop_tui.cli.options import (
    UnboundedOption,
    key_option,
    low_bandwidth_option,
    preset_option,
    task_option,
)
from lollop_tui.cli.output import notify

if TYPE_CHECKING:
    from textual.screen import Screen

    from lollop.playback.display_options import DisplayOptions
    from lollop.playback.playlist import PlaylistSource, ViewOptions
    from lollop.playback.pond_player import PondPlayer

SMALLEST_SIDE, LARGEST_SIDE = 64, 4096
SECONDS_BETWEEN_SENDS = 1.0

lineage_option = click.option(
    "--lineage", is_flag=True, help="Play the ancestors that made WHO's line fitter."
)
follow_option = click.option(
    "--follow", is_flag=True, help="Switch to each new champion of a live run."
)
parade_option = click.option(
    "--parade", is_flag=True, help="Race the good creatures that move least alike."
)
against_option = click.option(
    "--against", metavar="FILE|RUN[:WHO]", help="Play a match against this creature."
)


def _require_finite(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter("give a finite number.")
    return value


_seconds: dict[str, Any] = {
    "cls": UnboundedOption,
    "type": click.FloatRange(min=0),
    "metavar": "S",
    "callback": _require_finite,
}


def _with_display_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds an option for each field of DisplayOptions. --help lists the last one first."""
    cameras = click.Choice(("follow", "free", "top", "flat"), case_sensitive=False)
    default_camera = "Default: follow, or flat in a 2D world."
    chase_help = "For walkers: chase and flee one another. Not for a replay in the terminal."
    for option in (
        click.option(
            "--camera", type=cameras, help=f"{default_camera} Not for a replay in the terminal."
        ),
        click.option("--chase", is_flag=True, help=chase_help),
        click.option("--grow", is_flag=True, help="For cells: begin with the body growing."),
        click.option("--view", metavar="NAME", help="For cells: anatomy or springs."),
        click.option(
            "--trial", metavar="NAME", help="Play this trial, such as left, if there are several."
        ),
    ):
        command = option(command)
    return command


def _pop_display_options(flags: dict[str, Any]) -> "DisplayOptions":
    """Removes the fields of DisplayOptions from `flags`, and returns them."""
    from lollop.playback.display_options import DisplayOptions

    return DisplayOptions(*(flags.pop(name) for name in DisplayOptions._fields))


@contextlib.contextmanager
def _open_source(name: str, options: "ViewOptions") -> Iterator["PlaylistSource"]:
    from lollop.playback.playlist import ChangedSource, open_source
    from lollop.playback.remote import fetch_source, parse_remote_path
    from lollop.reading import find_file

    try:
        path = find_file(name, "run or file")
    except InputError:
        if not (remote := parse_remote_path(name)):
            raise
        source = fetch_source(remote, options)
    else:
        source = open_source(path, options)
    with contextlib.closing(source):
        yield ChangedSource(source, options)


def _open_pond(
    name: str, options: "ViewOptions", display: "DisplayOptions", start: float | None
) -> "PondPlayer | None":
    """Returns a player if `name` is a pond's run on this computer."""
    from lollop.playback.pond_player import open_pond
    from lollop.reading import find_file, is_ecosystem

    try:
        path = find_file(name, "run or file")
    except InputError:  # it may be HOST:PATH
        return None
    if not is_ecosystem(path):
        return None
    for flag, value in (options._asdict() | display._asdict()).items():
        if value and flag not in ("who", "camera"):
            raise InputError(f"--{flag} does not apply to a pond. Leave it out.")
    if len(options.who) > 1:
        raise InputError("In a pond the camera follows one swimmer. Name only one.")
    return open_pond(path, options.who[0] if options.who else None, start)


@click.command()
@click.argument("name", metavar="RUN|FILE")
@click.argument("who", nargs=-1)
@lineage_option
@follow_option
@parade_option
@click.option("--watch", is_flag=True, help="Play a genome's text anew whenever it is saved.")
@preset_option
@task_option
@against_option
@key_option
@_with_display_options
@click.option(
    "--start", **_seconds, help="For a pond: start at this second. Default: the last epoch."
)
@click.option("--terminal", is_flag=True, help="Play in the terminal, not in a window.")
@low_bandwidth_option
def view(name: str, start: float | None, terminal: bool, low_bandwidth: bool, **flags: Any) -> int:
    """Watch a creature move, in a 3D window or the terminal.

    If you name several creatures, they race. In a pond, the camera follows the one you name.
    HOST:PATH in place of RUN gets the creature from another computer, through ssh.
    """
    from lollop.playback.playlist import ViewOptions
    from lollop_tui.windows import remote_view_advice

    display_options, options = _pop_display_options(flags), ViewOptions(**flags)
    if player := _open_pond(name, options, display_options, start):

        def pond_window() -> int:
            from lollop_viewer.pond.window import PondWindow

            return PondWindow(player, display_options.camera).run()

        def pond_screen(notice: str | None) -> "Screen[None]":
            from lollop_tui.models.pond import PondModel
            from lollop_tui.screens.pond import PondScreen

            return PondScreen(PondModel(player.run.path, player))

        return _show(None if terminal else pond_window, pond_screen, lambda: "", low_bandwidth)
    if start is not None:
        raise InputError(
            "--start is for a pond. A creature plays from its start; scrub from there."
        )
    with _open_source(name, options) as source:
        display_options = display_options.checked(source.playlist.clips[0].subjects[0])

        def window() -> int:
            from lollop_viewer.window import Window

            return Window(source, display_options).run()

        def screen(notice: str | None) -> "Screen[None]":
            from lollop_tui.screens.replay import ReplayScreen

            return ReplayScreen(source, notice, display_options)

        advice = functools.partial(remote_view_advice, name, options)
        return _show(None if terminal else window, screen, advice, low_bandwidth)


def _show(
    window: Callable[[], int] | None,
    screen: "Callable[[str | None], Screen[None]]",
    remote_advice: Callable[[], str],
    low_bandwidth: bool,
) -> int:
    """Runs the window if there is one and it can open. Otherwise shows the screen, with why."""
    from lollop_tui.windows import NO_DISPLAY
    from lollop_viewer.display import NoWindowError, has_display

    notice = None
    try:
        if window:
            if not has_display():
                raise NoWindowError(NO_DISPLAY)
            return window()
    except NoWindowError as error:
        advice = remote_advice()
        notice = f"{error} {advice}".strip()
        if not on_a_terminal():
            error.add_note(f"For a film, use lollop render. {advice}".strip())
            raise
    if not on_a_terminal():
        raise InputError("This needs a terminal (over SSH, use ssh -t). Or use lollop render.")
    status = show_screen(lambda: screen(notice), low_bandwidth)
    if notice:
        notify(notice)  # again, where it can be copied
    return status


def _parse_size(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d{1,5})\s*[xX×*,]\s*(\d{1,5})\s*", text)
    if not match or not all(SMALLEST_SIDE <= int(side) <= LARGEST_SIDE for side in match.groups()):
        raise click.BadParameter(
            f"give WIDTHxHEIGHT, such as 640x360, each from {SMALLEST_SIDE} to {LARGEST_SIDE}."
        )
    return int(match[1]), int(match[2])


@click.command()
@click.argument("name", metavar="RUN|FILE")
@click.argument("who", nargs=-1)
@click.option(
    "-o",
    "--out",
    type=Path,
    metavar="FILE",
    required=True,
    help="The file to write: .gif, .mp4, .png or .html.",
)
@click.option(
    "--size",
    metavar="WxH",
    callback=_parse_size,
    help="The size in pixels of the picture, or of each pose.",
)
@click.option(
    "--start",
    **_seconds,
    help="Start at this second. Default: 0 for a film, the middle for a still, and the last "
    "epoch for a pond.",
)
@click.option(
    "--end", **_seconds, help="End at this second. Default: the end, but a GIF lasts 10 s at most."
)
@click.option(
    "--speed",
    type=click.FloatRange(0.01, 1000),
    default=1.0,
    metavar="X",
    callback=_require_finite,
    help="Simulated seconds for each second of film.",
)
@_with_display_options
@click.option("--poses", type=click.IntRange(2, 40), metavar="N", help="Make a strip of N poses.")
@preset_option
@task_option
@against_option
@key_option
@parade_option
@click.option(
    "--lineage", is_flag=True, help="Show WHO's first ancestor, and each large step after it."
)
@click.option("--plain", is_flag=True, help="Draw without OpenGL.")
@click.option("--force", "overwrite", is_flag=True, help="Replace the file named by --out.")
def render(
    name: str,
    who: tuple[str, ...],
    preset: str | None,
    task: str | None,
    against: str | None,
    key: int | None,
    parade: bool,
    lineage: bool,
    **flags: Any,
) -> None:
    """Make a film, a still or a web page.

    It needs no display. If you name several creatures, they race.
    """
    from lollop.playback.playlist import ViewOptions
    from lollop_tui.cli.progress import progress_counter
    from lollop_viewer import render as renderer

    display_options = _pop_display_options(flags)
    options = renderer.RenderOptions(display=display_options, **flags)
    options.check()
    selection = ViewOptions(
        who, lineage, preset=preset, parade=parade, task=task, against=against, key=key
    )
    with progress_counter("frames") as on_progress:
        if player := _open_pond(name, selection, display_options, options.start):
            renderer.render_pond(player, options, on_progress)
            warnings = [player.run.damage]
        else:
            with _open_source(name, selection) as source:
                if lineage:
                    line = [clip.subjects[0] for clip in source.playlist.clips]
                    problems = renderer.render_ancestors(line, options, on_progress)
                else:
                    problems = renderer.render(source.playlist.clips[0], options, on_progress)
            warnings = [source.playlist.warning, *problems]
    for warning in filter(None, warnings):
        notify(warning)
    notify(f"Wrote {options.out} ({options.out.stat().st_size / 1e6:.2f} MB)")


@click.command(hidden=True)
@click.argument("name")
@click.argument("who", nargs=-1)
@lineage_option
@follow_option
@parade_option
def send(name: str, **flags: Any) -> int:
    """Write creatures to standard output, for the `lollop view` at the other end of ssh."""
    from lollop.playback.playlist import ViewOptions, open_source
    from lollop.playback.relay import encode_playlist
    from lollop.playback.remote import error_line
    from lollop.reading import find_file

    def write(line: bytes) -> None:
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()

    try:
        source = open_source(find_file(name, "run or file"), ViewOptions(**flags))
        write(encode_playlist(source.playlist))
        # The viewer sends nothing, so standard input becomes readable only when it has gone.
        while source.live and not select.select([0], [], [], SECONDS_BETWEEN_SENDS)[0]:
            if playlist := source.read_update():
                write(encode_playlist(playlist))
    except LollopError as error:
        write(error_line(error))
        return 2
    return 0
