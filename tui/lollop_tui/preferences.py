"""What belongs to the reader and not to a run: preferences, and bookmarks."""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

import msgspec

from lollop.errors import DamagedFileError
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


class Bookmarks:
    """Notes by id. They are filed under the run's header, so they follow a renamed or moved run."""

    def __init__(self, header: Header) -> None:
        identity = f"{header.created} {header.name} {header.settings.get('seed')}"
        name = hashlib.sha256(identity.encode()).hexdigest()[:20]
        self.path = state_folder() / "bookmarks" / f"{name}.json"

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
