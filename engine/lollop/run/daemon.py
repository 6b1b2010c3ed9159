"""Running the engine as a background process, which outlives its parent and the terminal."""

import configparser
import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from lollop.errors import InputError, LollopError
from lollop.run.control import Reply


class _Arguments(msgspec.Struct):
    changes: dict[str, Any]
    threads: int | None
    cut_damage: bool


def launch(
    run: Path,
    changes: Mapping[str, Any] | None = None,
    threads: int | None = None,
    cut_damage: bool = False,
) -> None:
    """Resumes a run in the background. Returns once its engine takes commands."""
    # -P keeps the working folder's files from being imported.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(run)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert process.stdin and process.stdout
    arguments, output = _Arguments(dict(changes or {}), threads, cut_damage), []
    try:
        with contextlib.suppress(BrokenPipeError), process.stdin, process.stdout:
            process.stdin.write(msgspec.json.encode(arguments))
            process.stdin.close()
            output = process.stdout.read().splitlines()
    except KeyboardInterrupt:  # the engine has its own session, which Ctrl-C does not reach
        process.send_signal(signal.SIGINT)
        raise
    threading.Thread(target=process.wait, daemon=True).start()
    last_line = output[-1] if output else b"it said nothing"
    try:
        error = msgspec.json.decode(last_line, type=Reply).error
    except ValueError:
        error = f"The engine did not start: {last_line.decode(errors='replace')}"
    if error:
        raise InputError(error)


def logout_warning(root: Path = Path("/")) -> str | None:
    """Some hosts have systemd end a user's processes at logout, detached or not."""
    files = [root / "etc/systemd/logind.conf"]
    for folder in ("usr/lib", "etc"):
        files += sorted((root / folder).glob("systemd/logind.conf.d/*.conf"))
    login = configparser.ConfigParser(strict=False, interpolation=None)
    with contextlib.suppress(configparser.Error, ValueError):
        login.read(files)
        if login.getboolean("Login", "KillUserProcesses", fallback=False):
            return (
                "This host ends your processes at logout. To keep a run going, use "
                "'loginctl enable-linger' once, then 'systemd-run --user --scope lollop …'."
            )
    return None


def _reply(error: str = "") -> None:
    """Tells the parent whether the engine has started, and then closes the pipes to it."""
    with contextlib.suppress(OSError):
        os.write(1, b"\n" + msgspec.json.encode(Reply(error)))
    devnull = os.open(os.devnull, os.O_RDWR)
    for fd in (0, 1, 2):
        os.dup2(devnull, fd)


def _serve(run: Path) -> None:
    from lollop.run.resuming import resume_engine
    from lollop.run.server import Server

    arguments = msgspec.json.decode(sys.stdin.buffer.read(), type=_Arguments)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    caught: list[str] = []
    try:
        with resume_engine(
            run, arguments.changes, threads=arguments.threads, cut_damage=arguments.cut_damage
        ) as engine:
            server = Server(engine, exit_process=lambda: os._exit(0))

            def stop(number: int, _: object) -> None:
                caught.append(signal.Signals(number).name)
                server.stop()

            signal.signal(signal.SIGTERM, stop)
            signal.signal(signal.SIGINT, stop)
            server.run(on_ready=_reply)
            if caught and not engine.finished:
                engine.lock.announce(last_words=f"The engine was stopped by {caught[0]}.")
    except LollopError as error:
        _reply(str(error))


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
