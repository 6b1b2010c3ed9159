"""The public Python interface. Each function raises a `LollopError` for input it cannot use."""

import numbers
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np

from lollop.analysis.tables import Columns, joined
from lollop.errors import InputError
from lollop.numerics.threads import thread_count
from lollop.presets import DEFAULT_PRESET
from lollop.reading import Outcome, SavedRun, find_file
from lollop.reading.tables import individuals
from lollop.replay.subject import Subject
from lollop.run.creation import create_run
from lollop.run.engine import Engine
from lollop.run.server import Server
from lollop.settings.layers import flattened

__all__ = ["Outcome", "Run", "evolve", "open_run", "resume", "simulate"]

T = TypeVar("T")
_Path: TypeAlias = str | os.PathLike[str]


class Run:
    """A run file as it was when it was opened. Get one from `evolve`, `resume` or `open_run`.

    A Run can be used wherever a path can. Where a method takes `who`, that is an individual's id,
    "best" (of the last generation), "best@GENERATION", "best-ever", or "mrca" (the most recent
    common ancestor of the living).
    """

    def __init__(self, path: _Path) -> None:
        self._saved = SavedRun(find_file(_path(path, "run")))
        self._absolute_path = self.path.absolute()
        if self._saved.damage:
            warnings.warn(self._saved.damage, stacklevel=3)

    def __repr__(self) -> str:
        return f"<Run {str(self.path)!r}, {self.generations} generations>"

    def __reduce__(self) -> tuple[type["Run"], tuple[Path]]:
        """A run is pickled as its path, and opened again when it is unpickled."""
        return Run, (self._absolute_path,)

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def path(self) -> Path:
        """The path of the run file."""
        return self._saved.path

    @property
    def generations(self) -> int:
        """The number of saved generations. They are numbered from 0."""
        return self._saved.generations

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of the latest settings, by dotted key such as "physics.seconds"."""
        return dict(self._saved.setting_values())

    @property
    def digest(self) -> str:
        """A hash that is equal for two runs with the same births, traits and survivors."""
        return self._saved.summary().digest

    def statistics(self) -> Columns:
        """Returns a numpy column for each measure, by name, with a row for each generation.

        A measure that has no value in a generation is NaN there.
        """
        return self._saved.measures()

    def individuals(self) -> Columns:
        """Returns numpy columns, by name, with a row for everyone ever born. A row is an id.

        The columns are id, generation, parent, second_parent (-1 for none), mutations, and then
        status, fitness and each trait, both without and with the prefix "jittered_".
        """
        self._saved.last_generation()  # raises an error if there is none
        return joined(individuals(self._saved))

    def genome(self, who: int | str = "best") -> str:
        """Returns the genome of `who`, as text that `lollop.simulate` accepts."""
        return self._saved.genome_text(who)

    def simulate(self, who: int | str = "best", *, jittered: bool = False) -> Outcome:
        """Simulates `who` again, and returns the outcome. Warns if that differs from the record.

        If `jittered` is True, the creature starts with the disturbance that selection saw it with.
        """
        subject = self._saved.subject(who)
        outcome = subject.simulate(jittered)
        if not subject.matches_record(outcome, jittered):
            message = f"The replay differs from the record. {subject.warning or ''}"
            warnings.warn(message, stacklevel=2)
        return outcome


def evolve(
    preset: _Path = DEFAULT_PRESET,
    *,
    seed: int | None = None,
    generations: int | None = None,
    population: int | None = None,
    task: _Path | None = None,
    settings: Mapping[str, Any] | None = None,
    start_from: _Path | None = None,
    out: _Path | None = None,
    overwrite: bool = False,
    threads: int | None = None,
) -> Run:
    """Runs an evolution to its end, saving each generation, and returns the finished run.

    Args:
        preset: The name of a preset, or the path of a settings file.
        seed: Decides every random draw. If no setting gives one either, it is drawn at random.
        generations: How many generations to run, instead of the preset's number.
        population: How many individuals live at once, instead of the preset's number.
        task: The name of a built-in task, or the path of a task's file.
        settings: Other changes to the preset by dotted key, such as {"physics.seconds": 30}.
        start_from: A run, a creature file or a genome's text file that supplies the founders.
        out: The file to write. By default the run gets a new name in the saves folder.
        overwrite: Whether `out` may replace an existing file.
        threads: How many threads to use; by default, all cores. Results do not depend on it.
    """
    threads = thread_count(threads)
    path = create_run(
        _preset(preset),
        _changes(
            settings, seed=seed, generations=generations, population=population, task=_task(task)
        ),
        founders=None if start_from is None else _path(start_from, "start_from"),
        out=None if out is None else _path(out, "out"),
        overwrite=overwrite,
    )
    return _run_to_end(Engine.resume(path, threads=threads))


def resume(
    run: _Path,
    *,
    generations: int | None = None,
    settings: Mapping[str, Any] | None = None,
    threads: int | None = None,
) -> Run:
    """Continues a run to its end, in the same file, and returns the finished run.

    Args:
        run: A Run, a path, or a name in the saves folder.
        generations: A new total number of generations (not the number to add).
        settings: Changes by dotted key, from the next generation on. The file records them.
        threads: How many threads to use; by default, all cores.
    """
    changes = _changes(settings, generations=generations)
    return _run_to_end(Engine.resume(find_file(_path(run, "run")), changes, threads=threads))


def open_run(run: _Path) -> Run:
    """Returns the run at a path, or of that name in the saves folder. It may still be going.

    If the file is damaged, this warns, and the Run holds the generations before the damage.
    """
    return Run(run)


def simulate(
    genome: str,
    *,
    preset: _Path | None = None,
    task: _Path | None = None,
    seconds: float | None = None,
) -> Outcome:
    """Simulates one genome without jitter, and returns the outcome.

    Args:
        genome: The genome as text, such as `Run.genome` returns.
        preset: A preset's name or a settings file. By default, that of the genome's world.
        task: The name of a built-in task, or the path of a task's file.
        seconds: How long to simulate, instead of the preset's time.
    """
    _expect(genome, str, "genome", "the text of one genome")
    if seconds is not None:
        scalar = np.asarray(seconds, object)[()]  # also unwraps an array without dimensions
        seconds = float(_expect(scalar, numbers.Real, "seconds", "a number"))
    source = None if preset is None else _preset(preset)
    subject = Subject.from_text(genome, "genome", source).doing(_task(task))
    return subject.lasting(seconds).simulate(False)


def _expect(value: T, kind: Any, name: str, wanted: str) -> T:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be {wanted}, not {type(value).__name__}.")
    return value


def _path(value: _Path, name: str) -> Path:
    return Path(_expect(value, str | os.PathLike, name, "a path or a name"))


def _preset(preset: _Path) -> str | Path:
    return str(preset) if isinstance(preset, str) else _path(preset, "preset")


def _task(task: _Path | None) -> str | None:
    return None if task is None else str(_path(task, "task"))


def _changes(settings: Mapping[str, Any] | None, **named: object) -> dict[str, Any]:
    _expect(settings, Mapping | None, "settings", "a dictionary of values by dotted key")
    given = {key: value for key, value in named.items() if value is not None}
    return dict(flattened(settings or {})) | given


def _run_to_end(engine: Engine) -> Run:
    with engine:
        Server(engine).run()
    return Run(engine.path)
