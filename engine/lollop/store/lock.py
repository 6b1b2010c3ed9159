"""Keeping a second engine out of a run.

The lock is a small file beside the run. `flock` on it is exact, but fails or does nothing on some
network disks. So the file also names its holder, who touches it every few seconds; a holder that
has fallen silent can be replaced, and then finds that it may no longer write.
"""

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
from lollop.text import printable

HEARTBEAT_SECONDS = 5.0
EXPIRY_SECONDS = 60.0


# The file is rewritten in place at one length, so a reader sees it whole and a full disk allows it.
LOCK_BYTES = 2048
LONGEST_LAST_WORDS = 250


class Holder(msgspec.Struct, frozen=True):
    host: str
    pid: int
    token: str
    socket: str = ""  # of its control channel
    activity: str = "starting"  # then running, or paused
    last_words: str = ""  # why it ended, if that was not asked for


def lock_path(run: Path) -> Path:
    real = run.resolve()
    return real.with_name(f"{real.name}.lock")


def live_holder(run: Path) -> Holder | None:
    """The engine that is writing the run, if any. Asking takes no lock and writes nothing."""
    path = lock_path(run)
    holder = _read_holder(path)
    try:
        if holder is None or holder.last_words:
            return None
        if time.time() - path.stat().st_mtime > EXPIRY_SECONDS:
            return None
    except OSError:
        return None
    return holder if holder.host != socket.gethostname() or _is_running(holder.pid) else None


def cause_of_death(run: Path) -> str | None:
    """Why the last engine ended without being asked to, if it did."""
    holder = _read_holder(lock_path(run))
    if holder is None or live_holder(run):
        return None
    who = f"The engine (process {holder.pid} on {holder.host})"
    if holder.last_words:
        return holder.last_words
    if holder.host != socket.gethostname() or _is_running(holder.pid):
        return f"{who} has given no sign of life for over {EXPIRY_SECONDS:.0f} s."
    return f"{who} was killed: by a signal, a lack of memory or a restart of the machine."


def _read_holder(path: Path) -> Holder | None:
    try:
        with path.open("rb") as file:
            return msgspec.json.decode(file.read(LOCK_BYTES), type=Holder)
    except (OSError, ValueError):
        return None


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)  # sends nothing
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False
    with contextlib.suppress(OSError):  # killed, but not yet waited for
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][:1] != "Z"
    return True


class RunLock:
    """Raises RunInUseError if another engine has the run, and OSError if the disk refuses."""

    def __init__(self, run: Path) -> None:
        self._run, self._path = run, lock_path(run)
        self._holder = Holder(socket.gethostname(), os.getpid(), secrets.token_hex(8))
        self._fd = self._open_locked()
        try:
            if live_holder(run):
                raise self._in_use()
            self.predecessor = _read_holder(self._path)
            self._sign()
        except BaseException:
            os.close(self._fd)
            raise
        self._released = threading.Event()
        self._heart = threading.Thread(target=self._beat, name="lollop-heartbeat", daemon=True)
        self._heart.start()

    def confirm(self) -> None:
        """Call before each write."""
        if not self._is_ours():
            raise RunInUseError(
                f"This engine's lock on {self._run} was taken over or removed, so it has stopped."
            )

    def announce(self, **news: str) -> None:
        """Change what the file says of its holder, for those who watch."""
        news = {field: printable(text)[:LONGEST_LAST_WORDS] for field, text in news.items()}
        before, self._holder = self._holder, msgspec.structs.replace(self._holder, **news)
        if self._holder != before and self._is_ours():
            with contextlib.suppress(OSError):  # the run matters more than the news
                self._write()
                os.fsync(self._fd)

    def close(self) -> None:
        if self._released.is_set():
            return
        self._released.set()
        self._heart.join()
        with contextlib.suppress(OSError):
            if self._is_ours() and not self._holder.last_words:
                self._path.unlink()
        os.close(self._fd)

    def _is_ours(self) -> bool:
        holder = _read_holder(self._path)
        return holder is not None and holder.token == self._holder.token

    def _write(self) -> None:
        text, written = msgspec.json.encode(self._holder).ljust(LOCK_BYTES - 1) + b"\n", 0
        while written < len(text):
            written += os.pwrite(self._fd, text[written:], written)

    def _open_locked(self) -> int:
        while True:
            fd = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
            try:
                fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                os.close(fd)
                raise self._in_use() from None
            except OSError:
                pass  # this disk has no flock, so the heartbeat decides alone
            # The last holder may have removed the file between our open and our flock.
            with contextlib.suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(fd), self._path.stat()):
                    return fd
            os.close(fd)

    def _sign(self) -> None:
        try:
            self._write()
            os.fsync(self._fd)
        except OSError:
            self._path.unlink(missing_ok=True)
            raise

    def _beat(self) -> None:
        while not self._released.wait(HEARTBEAT_SECONDS):
            with contextlib.suppress(OSError):
                if self._is_ours():
                    os.utime(self._path)

    def _in_use(self) -> RunInUseError:
        holder = _read_holder(self._path)
        who = f" (process {holder.pid} on {holder.host})" if holder else ""
        return RunInUseError(
            f"Another engine{who} is running {self._run}. Attach to it, or stop it. "
            f"If it has died, its lock expires within {EXPIRY_SECONDS:.0f} s."
        )
