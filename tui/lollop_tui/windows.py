"""Opens the 3D window from the dashboard, or says how to open one on the user's own computer."""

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
from lollop.playback.relay import encode_playlist
from lollop.playback.remote import record_python_path
from lollop.reading import find_file
from lollop.text import typed_path

NO_DISPLAY = "There is no display here for a 3D window."


def remote_view_advice(name: str, options: ViewOptions) -> str:
    """Returns advice on showing the same from the user's own computer; empty if that cannot be."""
    try:
        path = find_file(name).resolve()
    except InputError:
        return ""
    if options.watch or options.preset or options.against:
        return ""
    record_python_path()
    # The address that the user reached us at may work where our own name does not.
    address, *port = os.environ.get("SSH_CONNECTION", "").split()[2:] or [socket.gethostname()]
    host = f"[{address}]" if ":" in address else address
    with contextlib.suppress(KeyError, OSError):  # a container's user may have no name
        host = f"{getpass.getuser()}@{host}"
    flags = [*options.flags(), *(["--task", options.task] if options.task else [])]
    flags += [] if options.key is None else ["--key", str(options.key)]
    command = shlex.join(["lollop", "view", f"{host}:{path}", *options.who, *flags])
    if port not in ([], ["22"]):
        command = f"LOLLOP_SSH={shlex.quote(f'ssh -p {port[0]}')} {command}"
    has_task_file = options.task and typed_path(options.task).is_file()
    copying = " copy the task's file to the same path, and" if has_task_file else ""
    return f"On your own computer,{copying} run: {command}"


class WindowProcess:
    """A viewer process, reused for as long as its window stays open. No method blocks."""

    def __init__(self, on_failure: Callable[[str], object], *arguments: str) -> None:
        """Starts the process. `on_failure` is called with a message, on another thread."""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "lollop_viewer", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self._playlists: queue.SimpleQueue[Playlist | None] = queue.SimpleQueue()
        threading.Thread(target=self._send_playlists, daemon=True).start()
        threading.Thread(target=self._wait, args=(on_failure,), daemon=True).start()

    @property
    def is_open(self) -> bool:
        return self._process.returncode is None

    def show(self, playlist: Playlist) -> None:
        self._playlists.put(playlist)

    def close(self) -> None:
        self._process.terminate()

    def _send_playlists(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError), self._process.stdin as pipe:
            while playlist := self._playlists.get():
                if self._playlists.empty():
                    pipe.write(encode_playlist(playlist))
                    pipe.flush()

    def _wait(self, on_failure: Callable[[str], object]) -> None:
        assert self._process.stderr
        with self._process.stderr as pipe:
            lines = pipe.read().decode(errors="replace").strip().splitlines()
        status = self._process.wait()
        self._playlists.put(None)
        if status == 1:
            on_failure(lines[-1] if lines else "The window could not open.")
