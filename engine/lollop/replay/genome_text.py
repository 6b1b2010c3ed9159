"""Reading a genome that a user gave as text, which may be of any world."""

import re
from pathlib import Path

from lollop.errors import InputError
from lollop.settings.resolve import Settings
from lollop.text import choose, plain, read_text
from lollop.worlds import FIRST_WORLD, WORLDS

_HEADING = re.compile(r"world\s+(\S+)", re.IGNORECASE)


def read_genome_text(path: Path) -> str:
    """A blank file is more likely a failed export than the empty genome, so it is refused."""
    text = read_text(path)
    if not text.strip():
        raise InputError(
            f"{path} is empty. For the empty genome, write the line 'world {FIRST_WORLD}' in it."
        )
    return text


def world_of(text: str, source: str) -> tuple[str, int]:
    """The world that its first words name, and their line. Without any, the first world and 0."""
    codes = (line.partition("#")[0].strip() for line in plain(text).split("\n"))
    number, first = next(((n, code) for n, code in enumerate(codes, 1) if code), (0, ""))
    if not (heading := _HEADING.fullmatch(first)):
        return FIRST_WORLD, 0
    try:
        return choose(heading[1], WORLDS, "world"), number
    except InputError as error:
        raise InputError(f"{source}, line {number}: {error}") from None


def genome_from_text(text: str, source: str, settings: Settings) -> bytes:
    (world, line), wanted = world_of(text, source), settings.values["world"]
    if world != wanted:
        advice = "" if line else f", or begin the genome with the line 'world {wanted}'"
        raise InputError(
            f"{source}, line {line or 1}: This genome is from the world {world}, not {wanted}. "
            f"Choose a preset of its own world{advice}."
        )
    return settings.make_world().from_text(text, source)
