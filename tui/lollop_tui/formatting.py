"""Wording that the commands and the dashboard share."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lollop.reading.records import RunInfo

RECENT_GENERATIONS = 20  # bodies grow, so only recent generations predict the remaining time
EXPERIMENT_STOPPING = "Its runs are stopping. To continue, repeat the command that started it."


def shell_path(path: Path) -> str:
    """A path, quoted as it must be typed in a shell."""
    return shlex.quote(f"./{path}" if str(path).startswith("-") else str(path))


def duration_text(seconds: float) -> str:
    hours, rest = divmod(round(seconds), 3600)
    minutes, rest = divmod(rest, 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"


def counted(count: int, noun: str) -> str:
    """Returns "1 clone" or "2 clones"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def ordinal(number: int) -> str:
    """Returns "2nd" or "12th"."""
    last_digit = 0 if 11 <= number % 100 <= 13 else number % 10
    return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(last_digit, 'th') }"


def step_name(is_ecosystem: bool) -> str:
    """What a run is recorded in, and what --generations counts."""
    return "epoch" if is_ecosystem else "generation"


def origin_rows(info: "RunInfo") -> list[tuple[str, str]]:
    """For `show`: a row that says where a run came from, unless it began with random founders."""
    if info.forked_from:
        return [("origin", f"a fork of {info.forked_from}")]
    return [("origin", f"founded by {info.founders_source}")] if info.founders_source else []


def resume_advice(path: Path) -> str:
    return f"To go on: lollop resume {shell_path(path)}"


def abandon_advice(path: Path) -> str:
    return f"To abandon it: lollop stop --now {shell_path(path)}"
