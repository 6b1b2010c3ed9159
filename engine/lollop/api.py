"""The public Python interface. Everything else in the package may change."""

import numbers
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np

from lollop.analysis import tables
from lollop.analysis.tables import Columns
from lollop.errors import InputError
from lollop.exports.export import genome_text
from lollop.numerics.threads import thread_count
from lollop.presets import DEFAULT_PRESET
from lollop.replay.subject import Subject
from lollop.run.creation import create_run
from lollop.run.engine import Engine
from lollop.run.server import Server
from lollop.settings.layers import layer_from
from lollop.store.history import History
from lollop.store.reader import RunReader
from lollop.store.records import Outcome
from lollop.store.saves import find_file

__all__ = ["Outcome", "Run", "evolve", "open_run", "resume", "simulate"]

T = TypeVar("T")
_Path: TypeAlias = str | os.PathLike[str]


class Run:
    """A run file as it was when opened. Get one from `evolve`, `resume` or `open_run`.

    `who` is an id, "best" (of the last generation), "best-ever", "best@GENERATION" or "mrca".
    """

    def __init__(self, path: _Path) -> None:
        self._reader = RunReader(find_file(_path(path, "run")))
        self._location = self._reader.path.absolute()
        self._history = History(self._reader)
        if self._reader.damage:
            warnings.warn(self._reader.damage, stacklevel=3)

    def __repr__(self) -> str:
        return f"<Run {str(self.path)!r}, {self.generations} generations>"

    def __reduce__(self) -> tuple[type["Run"], tuple[Path]]:
        """A run is pickled as its path, and opened again when it is unpickled."""
        return Run, (self._location,)

    def __fspath__(self) -> str:
        """So it serves wherever a path does."""
        return str(self.path)

    @property
    def path(self) -> Path:
        return self._reader.path

    @property
    def generations(self) -> int:
        """How many are saved."""
        return self._reader.generations

    @property
    def settings(self) -> dict[str, Any]:
        """The latest settings, by dotted key."""
        return dict(self._reader.settings)

    @property
    def digest(self) -> str:
        """Equal for two runs with the same births, traits and survivors."""
        return self._reader.summary(self._history.last_generation()).digest

    def statistics(self) -> Columns:
        """Each measure as a numpy column, a row a generation."""
        return tables.statistics(self._reader)

    def individuals(self) -> Columns:
        """Everyone ever born, as numpy columns. A row's number is its id."""
        self._history.last_generation()
        return tables.joined(tables.individuals(self._history))

    def genome(self, who: int | str = "best") -> str:
        """A genome as text."""
        return genome_text(self._history, who)

    def simulate(self, who: int | str = "best", *, jittered: bool = False) -> Outcome:
        """Replay an individual. It warns if the replay does not end on the recorded traits."""
        subject = Subject.from_creature(self._history.creature(who), self.path)
        result = subject.simulate(jittered)
        if not subject.matches_record(result, jittered):
            warnings.warn(
                f"The replay differs from the record. {subject.warning or ''}", stacklevel=2
            )
        return result


def evolve(
    preset: _Path = DEFAULT_PRESET,
    *,
    seed: int | None = None,
    generations: int | None = None,
    population: int | None = None,
    settings: Mapping[str, Any] | None = None,
    start_from: _Path | None = None,
    out: _Path | None = None,
    overwrite: bool = False,
    threads: int | None = None,
) -> Run:
    """Run a preset or a settings file to its end, saving as it goes.

    `settings` holds changes by dotted key, such as {"physics.seconds": 30}. `start_from` is a
    run, a creature file or a genome's file. Without `out` the run goes to the saves folder.
    """
    threads = thread_count(threads)
    path = create_run(
        _preset(preset),
        _changes(settings, seed=seed, generations=generations, population=population),
        founders=None if start_from is None else _path(start_from, "start_from"),
        out=None if out is None else _path(out, "out"),
        overwrite=overwrite,
    )
    return _finish(Engine.resume(path, threads=threads))


def resume(
    run: _Path,
    *,
    generations: int | None = None,
    settings: Mapping[str, Any] | None = None,
    threads: int | None = None,
) -> Run:
    """Carry a run on to its end, or to a new total of `generations`."""
    changes = _changes(settings, generations=generations)
    return _finish(Engine.resume(find_file(_path(run, "run")), changes, threads=threads))


def open_run(run: _Path) -> Run:
    """Open a path, or a name in the saves folder. The run may still be going."""
    return Run(run)


def simulate(genome: str, *, preset: _Path | None = None, seconds: float | None = None) -> Outcome:
    """Simulate a genome given as text, without jitter; by default in its world's first preset."""
    _expect(genome, str, "genome", "the text of one genome")
    if seconds is not None:
        seconds = float(
            _expect(np.asarray(seconds, object)[()], numbers.Real, "seconds", "a number")
        )
    settings = None if preset is None else _preset(preset)
    return Subject.from_text(genome, "genome", settings).lasting(seconds).simulate(False)


def _expect(value: T, kind: Any, name: str, wanted: str) -> T:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be {wanted}, not {type(value).__name__}.")
    return value


def _path(value: _Path, name: str) -> Path:
    return Path(_expect(value, str | os.PathLike, name, "a path or a name"))


def _preset(preset: _Path) -> str | Path:
    return str(preset) if isinstance(preset, str) else _path(preset, "preset")


def _changes(settings: Mapping[str, Any] | None, **named: int | None) -> dict[str, Any]:
    _expect(settings, Mapping | None, "settings", "a dictionary of values by dotted key")
    given = {key: own.value for key, own in layer_from(settings or {}, "").items()}
    return given | {key: value for key, value in named.items() if value is not None}


def _finish(engine: Engine) -> Run:
    with engine:
        Server(engine).run()
    return Run(engine.path)
