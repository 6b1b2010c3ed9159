"""Taking and holding a run's lock, so that only one engine writes a run. See also `lock.py`."""

import contextlib
import fcntl
import os
import secrets
import socket
import threading
import time
from pathlib import Path

import msgspec

from lollop.errors import RunInUseError
from lollop.store import lock_status
from lollop.store.lock_status import HEARTBEAT_SECONDS, LOCK_BYTES, Holder, read_holder
from lollop.text import printable

# Another process may hold the flock for a moment, to test it or to find the run taken.
RETRIES, RETRY_SECONDS = 20, 0.05
MAX_FIELD_LENGTH = 250

_held_locks: set["RunLock"] = set()
os.register_at_fork(after_in_child=_held_locks.clear)


def release_locks() -> None:
    """Call before exiting in mid-generation, so that runs are listed as stopped and not as died."""
    for lock in list(_held_locks):
        lock.close()


class RunLock:
    """Takes the lock. Raises RunInUseError if another engine has it, or OSError."""

    def __init__(self, run: Path) -> None:
        self._run, self._path = run, lock_status.lock_path(run)
        self._holder = Holder(socket.gethostname(), os.getpid(), secrets.token_hex(8))
        self._fd = self._open_locked()
        try:
            self.predecessor = read_holder(self._fd)
            if holder := lock_status.holder_if_alive(self.predecessor, self._path, lambda: False):
                raise self._in_use_error(holder)
            self._write_first_time()
            # On SMB, flock keeps everyone else from reading the file, so it must be released.
            if read_holder(self._path) is None:
                with contextlib.suppress(OSError):
                    fcntl.flock(self._fd, fcntl.LOCK_UN)
        except BaseException:
            os.close(self._fd)
            raise
        self._released, self._closing = threading.Event(), threading.Lock()
        self._heartbeat = threading.Thread(
            target=self._touch_periodically, name="lollop-heartbeat", daemon=True
        )
        self._heartbeat.start()
        _held_locks.add(self)

    def check_still_ours(self) -> None:
        """Raises RunInUseError if the lock has been lost. Call before each write."""
        if not self._is_ours():
            raise RunInUseError(
                f"This engine's lock on {self._run} was taken over or removed, so it has stopped."
            )

    def announce(self, **fields: str) -> None:
        """Changes fields of the Holder in the lock file, for readers of the run to see."""
        fields = {field: printable(text)[:MAX_FIELD_LENGTH] for field, text in fields.items()}
        before, self._holder = self._holder, msgspec.structs.replace(self._holder, **fields)
        if self._holder != before and (self._is_ours() or self._was_moved()):
            with contextlib.suppress(OSError):  # a failure here must not stop the run
                self._write()
                os.fsync(self._fd)

    def close(self) -> None:
        """Releases the lock. Any thread may call this."""
        with self._closing:
            if self._released.is_set():
                return
            self._released.set()
            self._heartbeat.join()
            with contextlib.suppress(OSError):
                if not self._holder.last_words and self._is_ours():
                    self._path.unlink()
                elif not self._holder.last_words and self._was_moved():
                    os.ftruncate(self._fd, 0)  # an empty lock names no holder
            os.close(self._fd)
            _held_locks.discard(self)

    def _is_ours(self) -> bool:
        for _ in range(RETRIES):
            if holder := read_holder(self._path):
                return holder.token == self._holder.token
            if not os.path.lexists(self._path):
                break
            time.sleep(RETRY_SECONDS)
        return False

    def _was_moved(self) -> bool:
        """Whether the lock file now has another path, as after its folder was renamed."""
        with contextlib.suppress(OSError):
            if os.path.samestat(os.fstat(self._fd), self._path.stat()):
                return False
        holder = read_holder(self._fd)
        return holder is not None and holder.token == self._holder.token

    def _write(self) -> None:
        text, written = msgspec.json.encode(self._holder).ljust(LOCK_BYTES - 1) + b"\n", 0
        while written < len(text):
            written += os.pwrite(self._fd, text[written:], written)

    def _open_locked(self) -> int:
        for _ in range(RETRIES):
            if holder := lock_status.live_holder(self._run):
                raise self._in_use_error(holder)
            fd = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
            try:
                fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                os.close(fd)
                time.sleep(RETRY_SECONDS)
                continue
            except OSError:
                pass  # this disk has no flock, so the heartbeat decides alone
            # The last holder may have removed the file between our open and our flock.
            with contextlib.suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(fd), self._path.stat()):
                    return fd
            os.close(fd)
        raise self._in_use_error(read_holder(self._path))

    def _write_first_time(self) -> None:
        try:
            self._write()
            os.fsync(self._fd)
        except OSError:
            self._path.unlink(missing_ok=True)
            raise

    def _touch_periodically(self) -> None:
        while not self._released.wait(HEARTBEAT_SECONDS):
            with contextlib.suppress(OSError):
                if self._is_ours():
                    os.utime(self._path)

    def _in_use_error(self, holder: Holder | None) -> RunInUseError:
        if holder and holder.activity == "suspended":
            return RunInUseError(lock_status.suspension_message(holder))
        who = f" (process {holder.pid} on {holder.host})" if holder else ""
        return RunInUseError(
            f"Another engine{who} is running {self._run}. Attach to it, or stop it. "
            f"If it has died, its lock expires within {lock_status.EXPIRY_SECONDS:.0f} s."
        )
