"""Talking to a live engine: one line of JSON each way, over a Unix socket.

The socket lies in a folder that only its owner can enter. The run's lock file says where.
"""

import contextlib
import os
import socket
import stat
import time
from pathlib import Path
from typing import Any, Literal, TypeAlias

import msgspec

from lollop.errors import InputError, UnreachableError
from lollop.store.lock import Holder, live_holder

FOLDER_PREFIX, SOCKET_NAME = "lollop-", "control"
MAX_MESSAGE_BYTES = 1 << 16
TIMEOUT_SECONDS = 5.0

Command: TypeAlias = Literal["pause", "continue", "step", "stop", "change"]


class Request(msgspec.Struct, forbid_unknown_fields=True):
    command: Command
    changes: dict[str, Any] = {}


class Reply(msgspec.Struct):
    error: str = ""


def is_own_socket(address: str) -> bool:
    """A lock file is only data, so what it names is checked before it is used."""
    path = Path(address)
    with contextlib.suppress(OSError, ValueError):
        status = path.lstat()
        named = path.name == SOCKET_NAME and path.parent.name.startswith(FOLDER_PREFIX)
        return named and stat.S_ISSOCK(status.st_mode) and status.st_uid == os.getuid()
    return False


def obstacle(holder: Holder | None) -> str | None:
    """Why this engine cannot be controlled from here, if it cannot."""
    if holder is None:
        return "No engine is running this run."
    if holder.host != socket.gethostname():
        return f"Its engine is on {holder.host}. Log in there to control it."
    if not holder.socket:
        return f"Its engine (process {holder.pid}) takes no commands yet."
    if not is_own_socket(holder.socket):
        return f"Its engine (process {holder.pid}) is another user's, or has lost its socket."
    return None


def send(run: Path, request: Request) -> None:
    """Returns once the engine has accepted. It obeys when the generation in progress ends."""
    holder = live_holder(run)
    if (problem := obstacle(holder)) or holder is None:
        raise UnreachableError(problem)
    try:
        with socket.socket(socket.AF_UNIX) as channel, channel.makefile("rb") as replies:
            channel.settimeout(TIMEOUT_SECONDS)
            channel.connect(holder.socket)
            channel.sendall(msgspec.json.encode(request) + b"\n")
            reply = msgspec.json.decode(replies.readline(MAX_MESSAGE_BYTES), type=Reply)
    except (OSError, ValueError):
        raise UnreachableError(
            f"Its engine (process {holder.pid}) does not answer. It may be ending or suspended."
        ) from None
    if reply.error:
        raise InputError(reply.error)


def wait_until_idle(run: Path, paused_will_do: bool) -> None:
    while (holder := live_holder(run)) and not (paused_will_do and holder.activity == "paused"):
        time.sleep(0.05)
