"""A 3D window beside the terminal, and what to do where there can be none."""

import contextlib
import getpass
import os
import queue
import shlex
import socket
import subprocess
import sys
import threading
from collections.abc import Callable

from lollop.errors import InputError
from lollop.playback.playlist import Playlist, ViewOptions
from lollop.playback.relay import encode_bill
from lollop.playback.remote import leave_a_pointer
from lollop.store.saves import find_file

NO_DISPLAY = "There is no display here for a 3D window."


def elsewhere(name: str, wish: ViewOptions) -> str:
    """The command that shows the same on the user's own computer, if there is one."""
    try:
        path = find_file(name).resolve()
    except InputError:
        return ""
    if wish.watch or wish.preset:
        return ""
    leave_a_pointer()
    # The address that the user reached us at may work where our own name does not.
    address = (os.environ.get("SSH_CONNECTION", "").split()[2:] or [socket.gethostname()])[0]
    host = f"[{address}]" if ":" in address else address
    with contextlib.suppress(KeyError, OSError):  # a container's user may have no name
        host = f"{getpass.getuser()}@{host}"
    flags = ["--lineage"] * wish.lineage + ["--follow"] * wish.follow + ["--parade"] * wish.parade
    command = shlex.join(["lollop", "view", f"{host}:{path}", *wish.who, *flags])
    return f"On your own computer, run: {command}"


class WindowProcess:
    """One window, reused for as long as the user leaves it open. Nothing here ever waits."""

    def __init__(self, failed: Callable[[str], object]) -> None:
        """`failed` is called on another thread."""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "lollop_viewer"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self._bills: queue.SimpleQueue[Playlist | None] = queue.SimpleQueue()
        threading.Thread(target=self._feed, daemon=True).start()
        threading.Thread(target=self._wait, args=(failed,), daemon=True).start()

    @property
    def is_open(self) -> bool:
        return self._process.returncode is None

    def show(self, bill: Playlist) -> None:
        self._bills.put(bill)

    def close(self) -> None:
        self._process.terminate()

    def _feed(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError), self._process.stdin as pipe:
            while bill := self._bills.get():
                if self._bills.empty():
                    pipe.write(encode_bill(bill))
                    pipe.flush()

    def _wait(self, failed: Callable[[str], object]) -> None:
        assert self._process.stderr
        with self._process.stderr as pipe:
            said = pipe.read().decode(errors="replace").strip().splitlines()
        status = self._process.wait()
        self._bills.put(None)
        if status == 1:
            failed(said[-1] if said else "The window could not open.")
