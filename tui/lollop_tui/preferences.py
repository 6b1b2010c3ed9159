"""What belongs to the reader and not to a run: preferences, and bookmarks."""

import contextlib
import hashlib
from collections.abc import Sequence
from typing import TypeVar

import msgspec

from lollop.errors import DamagedFileError, LollopError
from lollop.store.disk import write_file
from lollop.store.records import Header
from lollop.store.saves import state_folder

Choice = TypeVar("Choice", bound=str)


def remembered(preference: str, options: Sequence[Choice], default: Choice) -> Choice:
    try:
        stored = (state_folder() / preference).read_text(errors="replace").strip()
    except OSError:
        return default
    return next((option for option in options if option == stored), default)


def remember(preference: str, choice: str) -> None:
    write_file(state_folder() / preference, [f"{choice}\n".encode()], overwrite=True)


def _run_key(header: Header) -> str:
    identity = f"{header.created} {header.name} {header.settings.get('seed')}"
    return hashlib.sha256(identity.encode()).hexdigest()[:20]


def remember_threads(header: Header, threads: int | None) -> None:
    """Keep a run's `--threads` for the engines that a dashboard starts. None forgets it."""
    with contextlib.suppress(LollopError, OSError, RuntimeError):  # there may be no home
        path = state_folder() / "threads" / _run_key(header)
        if threads:
            write_file(path, [f"{threads}\n".encode()], overwrite=True)
        else:
            path.unlink()


def remembered_threads(header: Header) -> int | None:
    try:
        return int((state_folder() / "threads" / _run_key(header)).read_text())
    except (OSError, ValueError):
        return None


class Bookmarks:
    """Notes by id. They are filed under the run's header, so they follow a renamed or moved run."""

    def __init__(self, header: Header) -> None:
        self.path = state_folder() / "bookmarks" / f"{_run_key(header)}.json"

    def read(self) -> dict[int, str]:
        try:
            return msgspec.json.decode(self.path.read_bytes(), type=dict[int, str])
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError):
            raise DamagedFileError(
                f"Cannot read the bookmarks in {self.path}. Mend or remove it."
            ) from None

    def set(self, individual: int, note: str | None) -> None:
        """None removes it. The file is read first, as another dashboard may have added to it."""
        notes = {**self.read(), individual: note}
        kept = {each: notes[each] for each in sorted(notes) if notes[each] is not None}
        write_file(self.path, [msgspec.json.format(msgspec.json.encode(kept))], overwrite=True)
