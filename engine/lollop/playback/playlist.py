"""What a viewer is to show, and how that changes while it is open."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lollop.analysis.ancestry import Ancestry
from lollop.errors import InputError, LollopError
from lollop.numerics.threads import thread_count
from lollop.replay.gaits import parade
from lollop.replay.subject import Subject
from lollop.settings.resolve import load_settings
from lollop.store.framing import Kind, kind_of_file
from lollop.store.history import History
from lollop.store.lock import live_holder
from lollop.store.reader import RunReader
from lollop.text import printable

MAX_LANES = 50
SECONDS_A_CHAMPION = 12.0  # a live run has a new one every moment
SECONDS_AN_ANCESTOR = 8.0


class Clip(NamedTuple):
    """One creature, or a race."""

    title: str
    subjects: Sequence[Subject]


class Playlist(NamedTuple):
    """Acts to play in turn."""

    acts: Sequence[Clip]
    urgent: bool = True  # otherwise it lets the one on show have its turn first
    warning: str | None = None


class PlaylistSource:
    """By itself it never changes. A viewer calls `news` a few times a second."""

    def __init__(self, bill: Playlist, live: bool = False) -> None:
        self.bill, self.live = bill, live
        self._waiting: Playlist | None = None
        self._shown_at = time.monotonic()

    def latest(self) -> Playlist | None:
        """What the source has had since it was last asked. It may raise a `LollopError`."""
        return None

    def news(self, busy: bool = False) -> Playlist | None:
        """The next bill, once it is due. While the user is `busy`, only an urgent one is."""
        self._waiting = self.latest() or self._waiting
        had_its_turn = not busy and time.monotonic() - self._shown_at >= SECONDS_A_CHAMPION
        if self._waiting and (self._waiting.urgent or had_its_turn):
            self.bill, self._waiting, self._shown_at = self._waiting, None, time.monotonic()
            return self.bill
        return None

    def close(self) -> None:
        """Let go of the source."""


class Following(PlaylistSource):
    """A run's champion of the moment."""

    def __init__(self, path: Path) -> None:
        self._path, self._history = path, History(RunReader(path))
        reader = self._history.reader
        while not reader.generations and live_holder(path):  # it may still be compiling
            time.sleep(0.1)
            reader.refresh()
        super().__init__(self._champion(), live=True)

    def _champion(self) -> Playlist:
        act = clip_of(self._history, ["best"], "champion")
        self._read, self._known = self._history.reader.generations, act.subjects[0].genome
        return Playlist([act], False, _damage(self._history))

    def latest(self) -> Playlist | None:
        if self._history.reader.replaced():
            self._history = History(RunReader(self._path))
            self._read = 0
        reader, before = self._history.reader, (self._read, self._known)
        reader.refresh()
        if reader.generations == before[0]:
            return None
        bill = self._champion()
        return None if self._known == before[1] else bill


class Watching(PlaylistSource):
    """A file, read again whenever it is saved."""

    def __init__(self, path: Path, preset: str | None) -> None:
        self._path, self._preset = path, preset
        self._read = self._seen = self._version()
        if preset:
            load_settings(preset)
        try:
            bill = self._load()
        except InputError as error:  # it is there to be mended, so wait for that
            bill = Playlist(
                [Clip(printable(path.name), [Subject.from_text("", "", None)])], True, str(error)
            )
        super().__init__(bill, live=True)

    def _version(self) -> tuple[int, ...] | None:
        try:
            facts = self._path.stat()
        except OSError:  # some editors remove a file before they write it
            return None
        return facts.st_mtime_ns, facts.st_size, facts.st_ino

    def _load(self) -> Playlist:
        return Playlist([act_of_file(self._path, self._preset)])

    def latest(self) -> Playlist | None:
        # Only a file that has held still since the last look is whole.
        before, self._seen = self._seen, self._version()
        if self._seen in (None, self._read) or self._seen != before:
            return None
        self._read = self._seen
        return self._load()


class ViewOptions(NamedTuple):
    """What the user asked to see of a file."""

    who: Sequence[str] = ()
    lineage: bool = False
    follow: bool = False
    watch: bool = False
    preset: str | None = None
    parade: bool = False

    def check(self) -> None:
        if self.lineage + self.follow + self.watch + self.parade > 1:
            raise InputError("Choose one of --lineage, --follow, --watch and --parade.")
        if self.follow and self.who:
            raise InputError("--follow keeps to the champion, so there is nobody to choose.")
        if self.parade and self.who:
            raise InputError("--parade chooses its creatures itself. Name nobody.")
        if self.lineage and len(self.who) > 1:
            raise InputError("--lineage plays the line of one individual. Name only one.")
        if len(self.who) > MAX_LANES:
            raise InputError(f"A race has at most {MAX_LANES} lanes. Name fewer.")


def open_programme(path: Path, wish: ViewOptions) -> PlaylistSource:
    wish.check()
    if kind_of_file(path) is not Kind.RUN:
        if wish.who or wish.lineage or wish.follow or wish.parade:
            raise InputError(f"{path} holds one creature, so there is nobody to choose.")
        if wish.watch:
            return Watching(path, wish.preset)
        return PlaylistSource(Playlist([act_of_file(path, wish.preset)]))
    if wish.watch:
        raise InputError(f"--watch is for a genome's text, and {path} is a run. Use --follow.")
    if wish.preset:
        raise InputError(f"{path} has its own settings. Export a genome to try it in others.")
    if wish.follow:
        return Following(path)
    history, who = History(RunReader(path)), wish.who or ["best"]
    try:
        if wish.parade:
            acts = [clip_of(history, parade(history, thread_count()), "parade")]
        else:
            acts = _lineage(history, who[0]) if wish.lineage else [clip_of(history, who)]
    except LollopError as error:
        if history.reader.damage:
            error.add_note(history.reader.damage)
        raise
    return PlaylistSource(Playlist(acts, warning=_damage(history)))


def _damage(history: History) -> str | None:
    damage = history.reader.damage
    return damage and f"{damage} Only those are shown; for the rest, copy the file again."


def clip_of(history: History, who: Sequence[int | str], role: str = "") -> Clip:
    reader = history.reader
    subjects = [Subject.from_creature(history.creature(each), reader.path) for each in who]
    return Clip(" · ".join(filter(None, [printable(reader.path.stem), role])), subjects)


def act_of_file(path: Path, preset: str | None) -> Clip:
    return Clip(printable(path.name), [Subject.from_file(path, None, preset)])


def _lineage(history: History, who: str) -> list[Clip]:
    individual, reader = history.find(who)[0], history.reader
    ancestry = Ancestry.of(reader, reader.birth_generation(individual) + 1)
    line = [*ancestry.improvers(individual).tolist(), individual]
    if len(line) > 1 and len(set(history.genomes(line[-2:]))) == 1:
        del line[-2]  # it is the last improver, or a copy
    return [
        clip_of(history, [each], f"lineage {place} of {len(line)}")
        for place, each in enumerate(line, 1)
    ]
