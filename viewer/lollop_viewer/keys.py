"""The window's keys. The help overlay is made from this table."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from lollop_viewer.show import Show


class Keyboarded(Protocol):
    show: Show

    def screenshot(self) -> None: ...

    def close(self) -> None: ...


class Binding(NamedTuple):
    actions: dict[str, Callable[[Keyboarded], object]]  # by a character, or a key's name
    help: str


def _help(window: Keyboarded) -> None:
    window.show.helping = not window.show.helping


def _escape(window: Keyboarded) -> None:
    (_help if window.show.helping else type(window).close)(window)


BINDINGS = (
    Binding({"space": lambda w: w.show.play_or_pause()}, "play or pause"),
    Binding({",": lambda w: w.show.step(-1), ".": lambda w: w.show.step(1)}, "one step back or on"),
    Binding(
        {"left": lambda w: w.show.scrub(-0.02), "right": lambda w: w.show.scrub(0.02)}, "scrub"
    ),
    Binding(
        {"home": lambda w: w.show.seek(0), "end": lambda w: w.show.scrub(1)}, "the start, the end"
    ),
    Binding(
        {"up": lambda w: w.show.change_speed(1), "down": lambda w: w.show.change_speed(-1)},
        "faster, slower",
    ),
    Binding({"b": lambda w: w.show.reverse()}, "backwards or forwards"),
    Binding({"r": lambda w: w.show.reset()}, "reset to the recorded evaluation"),
    Binding(
        {"n": lambda w: w.show.change_act(1), "p": lambda w: w.show.change_act(-1)},
        "next, previous in a lineage",
    ),
    Binding({"x": lambda w: w.show.change_trial()}, "the next trial"),
    Binding({"a": lambda w: w.show.change_view()}, "anatomy or springs, for cells"),
    Binding({"g": lambda w: w.show.show_growth_or_not()}, "begin with the body growing"),
    Binding({"t": lambda w: w.show.start_or_end_chase()}, "a game of tag, for walkers"),
    Binding({"c": lambda w: w.show.change_camera()}, "camera: follow, free, top, flat"),
    Binding({"tab": lambda w: w.show.follow_next()}, "follow the next lane"),
    Binding(
        {
            "h": lambda w: w.show.camera.orbit(-0.12, 0),
            "j": lambda w: w.show.camera.orbit(0, -0.08),
            "k": lambda w: w.show.camera.orbit(0, 0.08),
            "l": lambda w: w.show.camera.orbit(0.12, 0),
        },
        "orbit",
    ),
    Binding(
        {"+": lambda w: w.show.camera.magnify(1.2), "-": lambda w: w.show.camera.magnify(1 / 1.2)},
        "zoom",
    ),
    Binding({"s": lambda w: w.screenshot()}, "save a screenshot"),
    Binding({"?": _help}, "these keys"),
    Binding({"q": lambda w: w.close(), "escape": _escape}, "close"),
)
MOUSE = (
    ("drag a part", "pull the creature"),
    ("drag elsewhere", "orbit; on the timeline, scrub"),
    ("right drag", "move the camera"),
    ("wheel", "zoom"),
)
ACTIONS = {key: action for binding in BINDINGS for key, action in binding.actions.items()}
ACTIONS |= {"=": ACTIONS["+"], "f1": ACTIONS["?"]}


def help_rows() -> list[tuple[str, str]]:
    return [*(("  ".join(binding.actions), binding.help) for binding in BINDINGS), *MOUSE]
