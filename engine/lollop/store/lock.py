"""Keeping a second engine out of a run.

The lock is a small file beside the run. `flock` on it is exact, but fails or does nothing on some
network disks. So the file also names its holder, who touches it every few seconds; a holder that
has fallen silent can be replaced, and then finds that it may no longer write.

On SMB, `flock` keeps everyone else from reading the file, so it is held only while signing.
"""

import contextlib
import fcntl
import math
import os
import secrets
import socket
import stat
import threading
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from lollop.errors import RunInUseError
from lollop.text import printable

HEARTBEAT_SECONDS = 5.0
EXPIRY_SECONDS = 60.0
# Another process may hold the flock for a moment, to test it or to find the run taken.
RETRIES, RETRY_SECONDS = 20, 0.05
SOCKET_FOLDER_PREFIX, SOCKET_NAME = "lollop-", "control"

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
    """The engine that has the run, if any. Its `activity` is "suspended" if it cannot go on."""
    path = lock_path(run)
    return _if_alive(_read_holder(path), path, lambda: _is_flocked(path))


def _if_alive(holder: Holder | None, path: Path, is_flocked: Callable[[], bool]) -> Holder | None:
    if holder is None or holder.last_words:
        return None
    try:
        silence = time.time() - path.stat().st_mtime
    except OSError:
        return None
    suspended = msgspec.structs.replace(holder, activity="suspended")
    if is_on_this_machine(holder) and _process_state(holder.pid) == "T":
        return suspended
    if silence > EXPIRY_SECONDS:
        return suspended if is_flocked() else None
    return None if _was_killed(holder, silence) else holder


def cause_of_death(run: Path) -> str | None:
    """Why the last engine ended without being asked to, if it did."""
    holder = _read_holder(lock_path(run))
    if holder is None or live_holder(run):
        return None
    who = f"The engine (process {holder.pid} on {holder.host})"
    if holder.last_words:
        return holder.last_words
    if _was_killed(holder, silence=math.inf):
        return f"{who} was killed: by a signal, a lack of memory or a restart of the machine."
    return f"{who} has given no sign of life for over {EXPIRY_SECONDS:.0f} s."


def suspension_message(holder: Holder) -> str:
    """What every command says of a suspended engine."""
    where = "" if is_on_this_machine(holder) else f" on {holder.host}"
    return (
        f"The engine (process {holder.pid} on {holder.host}) is suspended. To continue it{where}: "
        f"kill -CONT {holder.pid}. To end it, keeping the saved generations: kill -9 {holder.pid}"
    )


def is_own_socket(address: str) -> bool:
    """A lock file is only data, so what it names is checked before it is used."""
    path = Path(address)
    with contextlib.suppress(OSError, ValueError):
        status = path.lstat()
        named = path.name == SOCKET_NAME and path.parent.name.startswith(SOCKET_FOLDER_PREFIX)
        return named and stat.S_ISSOCK(status.st_mode) and status.st_uid == os.getuid()
    return False


def is_on_this_machine(holder: Holder) -> bool:
    """A laptop's host name can follow its network, so the engine's socket is evidence too."""
    return holder.host == socket.gethostname() or (
        is_own_socket(holder.socket) and _process_state(holder.pid) is not None
    )


def _was_killed(holder: Holder, silence: float) -> bool:
    # Under another host name the socket may be in a shared folder, so heartbeats must be missed.
    renamed = silence > 3 * HEARTBEAT_SECONDS and is_own_socket(holder.socket)
    return (renamed or holder.host == socket.gethostname()) and _process_state(holder.pid) is None


def _process_state(pid: int) -> str | None:
    """None if the process has ended. Otherwise Linux's letter (T is suspended), or "" elsewhere."""
    try:
        os.kill(pid, 0)  # sends nothing
    except PermissionError:
        pass
    except (OSError, OverflowError):
        return None
    with contextlib.suppress(OSError):
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][:1]
        return None if state == "Z" else state  # Z: killed, but not yet waited for
    return ""


def _is_flocked(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _read_holder(source: Path | int) -> Holder | None:
    """From a lock file's path, or from a descriptor of it."""
    try:
        if isinstance(source, int):
            return msgspec.json.decode(os.pread(source, LOCK_BYTES, 0), type=Holder)
        with source.open("rb") as file:
            return msgspec.json.decode(file.read(LOCK_BYTES), type=Holder)
    except (OSError, ValueError):
        return None


_held: set["RunLock"] = set()
os.register_at_fork(after_in_child=_held.clear)


def release_locks() -> None:
    """Call before exiting in mid-generation, so that runs are listed as stopped and not as died."""
    for lock in list(_held):
        lock.close()


class RunLock:
    """Raises RunInUseError if another engine has the run, and OSError if the disk refuses."""

    def __init__(self, run: Path) -> None:
        self._run, self._path = run, lock_path(run)
        self._holder = Holder(socket.gethostname(), os.getpid(), secrets.token_hex(8))
        self._fd = self._open_locked()
        try:
            self.predecessor = _read_holder(self._fd)
            if holder := _if_alive(self.predecessor, self._path, lambda: False):
                raise self._in_use(holder)
            self._sign()
            if _read_holder(self._path) is None:  # this disk's flock is mandatory
                with contextlib.suppress(OSError):
                    fcntl.flock(self._fd, fcntl.LOCK_UN)
        except BaseException:
            os.close(self._fd)
            raise
        self._released, self._closing = threading.Event(), threading.Lock()
        self._heart = threading.Thread(target=self._beat, name="lollop-heartbeat", daemon=True)
        self._heart.start()
        _held.add(self)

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
        if self._holder != before and (self._is_ours() or self._was_moved()):
            with contextlib.suppress(OSError):  # the run matters more than the news
                self._write()
                os.fsync(self._fd)

    def close(self) -> None:
        """Any thread may call this."""
        with self._closing:
            if self._released.is_set():
                return
            self._released.set()
            self._heart.join()
            with contextlib.suppress(OSError):
                if not self._holder.last_words and self._is_ours():
                    self._path.unlink()
                elif not self._holder.last_words and self._was_moved():
                    os.ftruncate(self._fd, 0)  # an empty lock names no holder
            os.close(self._fd)
            _held.discard(self)

    def _is_ours(self) -> bool:
        for _ in range(RETRIES):
            if holder := _read_holder(self._path):
                return holder.token == self._holder.token
            if not os.path.lexists(self._path):
                break
            time.sleep(RETRY_SECONDS)
        return False

    def _was_moved(self) -> bool:
        """Whether our lock file now has another path, as after its folder was renamed."""
        with contextlib.suppress(OSError):
            if os.path.samestat(os.fstat(self._fd), self._path.stat()):
                return False
        holder = _read_holder(self._fd)
        return holder is not None and holder.token == self._holder.token

    def _write(self) -> None:
        text, written = msgspec.json.encode(self._holder).ljust(LOCK_BYTES - 1) + b"\n", 0
        while written < len(text):
            written += os.pwrite(self._fd, text[written:], written)

    def _open_locked(self) -> int:
        for _ in range(RETRIES):
            if holder := live_holder(self._run):
                raise self._in_use(holder)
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
        raise self._in_use(_read_holder(self._path))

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

    def _in_use(self, holder: Holder | None) -> RunInUseError:
        if holder and holder.activity == "suspended":
            return RunInUseError(suspension_message(holder))
        who = f" (process {holder.pid} on {holder.host})" if holder else ""
        return RunInUseError(
            f"Another engine{who} is running {self._run}. Attach to it, or stop it. "
            f"If it has died, its lock expires within {EXPIRY_SECONDS:.0f} s."
        )
