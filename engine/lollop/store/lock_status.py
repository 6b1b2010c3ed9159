"""Reading a run's lock file: which engine holds the run, and whether that engine is alive.

The lock is a small file beside the run, which `locking.py` writes. `flock` on it is reliable where
it works, but fails or does nothing on some network disks. So the file also names its holder, which
touches it every few seconds. A holder that stops doing so can be replaced.
"""

import contextlib
import fcntl
import math
import os
import socket
import stat
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

HEARTBEAT_SECONDS = 5.0
EXPIRY_SECONDS = 60.0
SOCKET_FOLDER_PREFIX, SOCKET_NAME = "lollop-", "control"

# The file is rewritten in place at one length, so a reader sees it whole and a full disk allows it.
LOCK_BYTES = 2048


class Holder(msgspec.Struct, frozen=True):
    """The content of a lock file: the engine that holds the run."""

    host: str
    pid: int
    token: str  # random, so that an engine can recognise its own lock
    socket: str = ""  # the path of its control socket
    activity: str = "starting"  # then running, or paused
    last_words: str = ""  # why it ended, if nobody asked it to


def lock_path(run: Path) -> Path:
    real = run.resolve()
    return real.with_name(f"{real.name}.lock")


def live_holder(run: Path) -> Holder | None:
    """Returns the engine that holds the run, if any. Its `activity` may be "suspended"."""
    path = lock_path(run)
    return holder_if_alive(read_holder(path), path, lambda: _is_flocked(path))


def holder_if_alive(
    holder: Holder | None, path: Path, is_flocked: Callable[[], bool]
) -> Holder | None:
    if holder is None or holder.last_words:
        return None
    try:
        seconds_silent = time.time() - path.stat().st_mtime
    except OSError:
        return None
    suspended = msgspec.structs.replace(holder, activity="suspended")
    if is_on_this_machine(holder) and _process_state(holder.pid) == "T":
        return suspended
    if seconds_silent > EXPIRY_SECONDS:
        return suspended if is_flocked() else None
    return None if _was_killed(holder, seconds_silent) else holder


def cause_of_death(run: Path) -> str | None:
    """Returns why the last engine ended without being asked to, if it did."""
    holder = read_holder(lock_path(run))
    if holder is None or live_holder(run):
        return None
    who = f"The engine (process {holder.pid} on {holder.host})"
    if holder.last_words:
        return holder.last_words
    if _was_killed(holder, seconds_silent=math.inf):
        return f"{who} was killed: by a signal, a lack of memory or a restart of the machine."
    return f"{who} has given no sign of life for over {EXPIRY_SECONDS:.0f} s."


def suspension_message(holder: Holder) -> str:
    where = "" if is_on_this_machine(holder) else f" on {holder.host}"
    return (
        f"The engine (process {holder.pid} on {holder.host}) is suspended. To continue it{where}: "
        f"kill -CONT {holder.pid}. To end it, keeping the saved generations: kill -9 {holder.pid}"
    )


def is_own_socket(address: str) -> bool:
    """Whether this is one of this user's control sockets. A lock file could name any path."""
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


def _was_killed(holder: Holder, seconds_silent: float) -> bool:
    # Under another host name the socket may be in a shared folder, so heartbeats must be missed.
    renamed = seconds_silent > 3 * HEARTBEAT_SECONDS and is_own_socket(holder.socket)
    return (renamed or holder.host == socket.gethostname()) and _process_state(holder.pid) is None


def _process_state(pid: int) -> str | None:
    """Returns None if the process has ended, else Linux's state letter (T: suspended) or ""."""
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


def read_holder(source: Path | int) -> Holder | None:
    """Takes a lock file's path or descriptor. Returns None if the file names no holder."""
    try:
        if isinstance(source, int):
            return msgspec.json.decode(os.pread(source, LOCK_BYTES, 0), type=Holder)
        with source.open("rb") as file:
            return msgspec.json.decode(file.read(LOCK_BYTES), type=Holder)
    except (OSError, ValueError):
        return None
