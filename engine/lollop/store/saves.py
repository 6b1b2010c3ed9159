"""The saves folder: finding, naming and listing runs."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from lollop.errors import InputError, LollopError, TooNewError
from lollop.store.framing import Kind, kind_of_file
from lollop.store.lock import live_holder
from lollop.store.reader import RunReader
from lollop.text import quoted, suggestion

SUFFIX = ".msgpack"


class Listing(Struct):
    """A run at a glance."""

    name: str
    path: str
    state: str  # running, stopped, finished, damaged, too-new or unreadable
    world: str | None = None
    seed: int | None = None
    generations: int = 0
    planned_generations: int | None = None
    best_fitness: float | None = None
    problem: str | None = None


def saves_folder() -> Path:
    return Path(os.environ.get("LOLLOP_SAVES") or "saves").expanduser()


def find_file(name: str | os.PathLike[str], what: str = "run") -> Path:
    """A path, or a name in the saves folder."""
    given = Path(name).expanduser()
    places = (given, saves_folder() / given)
    for path in (Path(f"{place}{suffix}") for place in places for suffix in ("", SUFFIX)):
        if os.path.exists(path) and not path.is_dir():  # noqa: PTH110 (Path.exists may raise)
            return path
    if os.path.isdir(given):  # noqa: PTH112
        raise InputError(f"{given} is a folder, not a {what}. Name a file in it.")
    names = [path.stem for path in _run_files()]
    advice = suggestion(given.stem, names) if names else "Check the path."
    raise InputError(
        f"There is no {what} {quoted(str(name))}, here or in {saves_folder()}. {advice}"
    )


def fresh_paths(stem: str) -> Iterator[Path]:
    """Names to try for a new run, in order."""
    for attempt in itertools.count(1):
        yield saves_folder() / f"{stem}{f'-{attempt}' if attempt > 1 else ''}{SUFFIX}"


def list_runs() -> list[Listing]:
    """In order of name. A file that cannot be read is a row like any other."""
    listings = []
    for path in _run_files():
        try:
            listings.append(describe(RunReader(path, thorough=False)))
        except LollopError as error:
            ours = "damaged" if kind_of_file(path) else "unreadable"
            state = "too-new" if isinstance(error, TooNewError) else ours
            listings.append(Listing(path.stem, str(path), state, problem=str(error)))
    return listings


def describe(reader: RunReader) -> Listing:
    done, settings = reader.generations, reader.settings
    planned = settings.get("generations", 0)
    state = "finished" if done >= planned else "running" if live_holder(reader.path) else "stopped"
    return Listing(
        name=reader.path.stem,
        path=str(reader.path),
        state="damaged" if reader.damaged else state,
        world=settings.get("world"),
        seed=settings.get("seed"),
        generations=done,
        planned_generations=planned,
        best_fitness=reader.summary(done - 1).best.fitness if done else None,
        problem=reader.damage,
    )


def _run_files() -> list[Path]:
    paths = sorted(saves_folder().glob(f"*{SUFFIX}"), key=lambda path: path.stem)
    return [path for path in paths if kind_of_file(path) is not Kind.CREATURE]
