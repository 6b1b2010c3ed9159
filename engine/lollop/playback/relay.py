"""Bills as lines of text, from a dashboard to its window or from a host to a laptop."""

import base64
import collections
import threading
from pathlib import Path
from typing import IO, Any

import msgspec

from lollop.errors import InputError, LollopError
from lollop.playback.playlist import Clip, Playlist, PlaylistSource
from lollop.replay.subject import Subject
from lollop.settings.resolve import stored_settings
from lollop.store.records import Creature

# It sets our lines apart from a shell's greeting, which may not even end its own line.
MARK = b"lollop-bill-1:"
LONGEST_LINE = 256 << 20


class _Unrecorded(msgspec.Struct):
    settings: dict[str, Any]
    text: str


class _Entry(msgspec.Struct):
    creature: Creature | None = None
    unrecorded: _Unrecorded | None = None


class _Message(msgspec.Struct):
    acts: list[tuple[str, list[_Entry]]]
    urgent: bool
    warning: str | None


def encode_bill(bill: Playlist) -> bytes:
    def entry(subject: Subject) -> _Entry:
        if subject.record:
            return _Entry(subject.record)
        text = subject.settings.make_world().to_text(subject.genome)
        return _Entry(None, _Unrecorded(subject.settings.values, text))

    acts = [(act.title, list(map(entry, act.subjects))) for act in bill.acts]
    packed = msgspec.msgpack.encode(_Message(acts, bill.urgent, bill.warning))
    return MARK + base64.b64encode(packed) + b"\n"


def decode_bill(line: bytes, source: str) -> Playlist:
    def subject(entry: _Entry) -> Subject:
        if entry.creature:
            return Subject.from_creature(entry.creature, Path(source))
        if not entry.unrecorded:
            raise ValueError
        settings = stored_settings(entry.unrecorded.settings, Path(source))
        return Subject(settings.make_world().from_text(entry.unrecorded.text, source), settings)

    try:
        message = msgspec.msgpack.decode(base64.b64decode(line.partition(MARK)[2]), type=_Message)
        acts = [Clip(title, list(map(subject, entries))) for title, entries in message.acts]
        if not (acts and all(act.subjects for act in acts)):
            raise ValueError
    except (ValueError, msgspec.MsgspecError):
        raise InputError(f"What came from {source} cannot be read. Try again.") from None
    return Playlist(acts, message.urgent, message.warning)


class Relayed(PlaylistSource):
    """The bills that follow a first one on a stream. Of several that wait, the newest wins."""

    def __init__(self, first: bytes, stream: IO[bytes], source: str, live: bool) -> None:
        super().__init__(decode_bill(first, source), live)
        self._source = source
        self._lines: collections.deque[bytes | LollopError] = collections.deque(maxlen=1)
        if live:
            threading.Thread(target=self._listen, args=(stream,), daemon=True).start()

    def _listen(self, stream: IO[bytes]) -> None:
        while line := stream.readline(LONGEST_LINE):
            if MARK in line:
                self._lines.append(line)
        if complaint := self.ended():
            self._lines.append(complaint)

    def ended(self) -> LollopError | None:
        """What to say when the stream ends."""
        return None

    def latest(self) -> Playlist | None:
        if not self._lines:
            return None
        line = self._lines.pop()
        if isinstance(line, LollopError):
            raise line
        return decode_bill(line, self._source)
