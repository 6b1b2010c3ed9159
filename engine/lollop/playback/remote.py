"""Fetches creatures from another computer, through one call of the user's own `ssh`."""

import contextlib
import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeAlias

from lollop.errors import InputError, LollopError
from lollop.playback.playlist import PlaylistSource, ViewOptions, open_source
from lollop.playback.relay import MAX_LINE_BYTES, PLAYLIST_PREFIX, StreamSource
from lollop.store.disk import explaining_disk_errors, write_file
from lollop.store.saves import state_folder
from lollop.text import printable, quoted

_REMOTE_PATH = re.compile(r"((?:[^/:@\s]+@)*)(?:\[([^\]/\s]+)\]|([^/:@\s]+)):(.+)", re.DOTALL)
_FILE_PREFIX, _ERROR_PREFIX = b"lollop-file-1:", b"lollop-error-1:"
_Ssh: TypeAlias = subprocess.Popen[bytes]
_SSH_FAILED = 255
# As scp does, set aside what the user's configuration adds for a login. An existing shared
# connection is still used, but ours must not become one: closing it would end the user's sessions.
_NO_LOGIN_EXTRAS = ["-T", "-x", "-oControlMaster=no", "-oForwardAgent=no", "-oRemoteCommand=none"]
_NO_LOGIN_EXTRAS += ["-oPermitLocalCommand=no", "-oClearAllForwardings=yes"]

# The script goes to `sh` on standard input, so the user's login shell parses none of it.
_SCRIPT = """{{
path={path}
send() {{ exec "$@" send {options} -- "$path" {who}; }}
command -v lollop >/dev/null 2>&1 && send lollop
python=$(cat "${{XDG_STATE_HOME:-$HOME/.local/state}}/lollop/python" 2>/dev/null)
"$python" -P -c 'import lollop_tui' 2>/dev/null && send "$python" -P -m lollop_tui
[ -x "$HOME/.local/bin/lollop" ] && send "$HOME/.local/bin/lollop"
for file in "$path" "$path.msgpack"; do
    [ -f "$file" ] && [ -r "$file" ] && echo {file_prefix} && exec cat <"$file"
done
echo '{error_prefix}There is no such file, or it cannot be read. Check the path.'
exit 2
}}
"""


class RemotePath(NamedTuple):
    host: str
    path: str

    def __str__(self) -> str:
        return f"{self.host}:{self.path}"


def parse_remote_path(name: str) -> RemotePath | None:
    """Parses HOST:PATH as scp does. Returns None for anything else, or for a local file's name."""
    match = _REMOTE_PATH.fullmatch(name)
    if not match or os.path.lexists(name):
        return None
    return RemotePath(match[1] + (match[2] or match[3]), match[4])


def record_python_path() -> None:
    """Records which Python has lollop, for a later `ssh` whose PATH lacks the command."""
    with contextlib.suppress(LollopError, RuntimeError):  # there may be no home to write in
        write_file(state_folder() / "python", [os.fsencode(sys.executable)], overwrite=True)


def error_line(error: LollopError) -> bytes:
    return _ERROR_PREFIX + printable(_with_notes(error)).encode(errors="replace") + b"\n"


def _with_notes(error: LollopError) -> str:
    return " ".join([str(error), *getattr(error, "__notes__", ())])


def _ssh() -> list[str]:
    return shlex.split(os.environ.get("LOLLOP_SSH", "")) or ["ssh"]


class _SshSource(StreamSource):
    def __init__(self, first: bytes, process: _Ssh, remote: RemotePath, live: bool) -> None:
        self._process, self._host = process, remote.host
        assert process.stdout
        super().__init__(first, process.stdout, str(remote), live)
        if not live:
            self.close()

    def end_error(self) -> LollopError:
        return InputError(f"The connection to {self._host} has ended. Start again to follow on.")

    def close(self) -> None:
        _disconnect(self._process)


def fetch_source(remote: RemotePath, options: ViewOptions) -> PlaylistSource:
    """Runs `lollop send` on the host, or copies the whole file if lollop is not installed there."""
    options.check()
    if options.watch or options.preset:
        raise InputError("--watch and --preset are for a file on this computer. Copy it here.")
    process = _connect(remote, options)
    assert process.stdout
    try:
        while line := process.stdout.readline(MAX_LINE_BYTES):
            if PLAYLIST_PREFIX in line:
                return _SshSource(line, process, remote, options.follow)
            if _ERROR_PREFIX in line:
                message = line.partition(_ERROR_PREFIX)[2].decode(errors="replace").strip()
                raise InputError(f"{remote}: {message}")
            if _FILE_PREFIX in line:
                return _open_copy(process, remote, options)
        raise _failure(process, remote)
    except BaseException:
        _disconnect(process)
        raise


def _connect(remote: RemotePath, options: ViewOptions) -> _Ssh:
    if remote.host.startswith("-"):
        raise InputError(f"{quoted(remote.host)} is no host's name. For a file, begin with ./")
    script = _SCRIPT.format(
        path=shlex.quote(remote.path.removeprefix("~/")),  # ssh starts in the home folder
        options=shlex.join(options.flags()),
        who=shlex.join(options.who),
        file_prefix=_FILE_PREFIX.decode(),
        error_prefix=_ERROR_PREFIX.decode(),
    )
    try:
        command = [*_ssh(), *_NO_LOGIN_EXTRAS, "--", remote.host, "sh"]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot run ssh: {error}. Install OpenSSH's client, or mend LOLLOP_SSH."
        ) from None
    assert process.stdin
    with contextlib.suppress(BrokenPipeError):
        process.stdin.write(os.fsencode(script))
        process.stdin.flush()  # left open: its closing tells `send --follow` that we have gone
    return process


def _open_copy(process: _Ssh, remote: RemotePath, options: ViewOptions) -> PlaylistSource:
    if options.follow:
        raise InputError(f"--follow needs lollop on {remote.host}. Install it there.")
    logging.getLogger("lollop").info("Found no lollop on %s; copying the whole file.", remote.host)
    assert process.stdout
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / (PurePosixPath(remote.path).name or "run")
        with explaining_disk_errors(copy), copy.open("wb") as file:
            shutil.copyfileobj(process.stdout, file)
        if process.wait():
            raise _failure(process, remote)
        _disconnect(process)
        try:
            return open_source(copy, options)
        except LollopError as error:
            raise InputError(_with_notes(error).replace(str(copy), str(remote))) from None


def _failure(process: _Ssh, remote: RemotePath) -> InputError:
    """Returns the error for a failed call. ssh has printed its own reason on standard error."""
    if (status := process.wait()) == _SSH_FAILED:
        login = shlex.join([*_ssh(), remote.host])
        return InputError(f"ssh to {remote.host} failed. Check that this works: {login}")
    return InputError(
        f"{remote.host} sent no creature (exit status {status}). Check that lollop runs there, "
        "or copy the file here with scp."
    )


def _disconnect(process: _Ssh) -> None:
    assert process.stdin
    with contextlib.suppress(BrokenPipeError):
        process.stdin.close()
    process.terminate()
    process.wait()
