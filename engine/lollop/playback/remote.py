"""Getting creatures from another computer, through one call of the user's own `ssh`."""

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
from typing import NamedTuple

from lollop.errors import InputError, LollopError
from lollop.playback.playlist import PlaylistSource, ViewOptions, open_programme
from lollop.playback.relay import LONGEST_LINE, MARK, Relayed
from lollop.store.disk import explaining_disk_errors, write_file
from lollop.store.saves import state_folder
from lollop.text import printable, quoted

_PLACE = re.compile(r"((?:[^/:@\s]+@)*)(?:\[([^\]/\s]+)\]|([^/:@\s]+)):(.+)", re.DOTALL)
_WHOLE_FILE, _REFUSAL = b"lollop-file-1:", b"lollop-error-1:"
_SSH_FAILED = 255
# As scp does, set aside what the user's configuration adds for a login. An existing shared
# connection is still used, but ours must not become one: closing it would end the user's sessions.
_NO_LOGIN_EXTRAS = (
    "-T",
    "-x",
    "-oControlMaster=no",
    "-oForwardAgent=no",
    "-oPermitLocalCommand=no",
    "-oRemoteCommand=none",
    "-oClearAllForwardings=yes",
)

# It goes to `sh` on standard input, so the login shell, whichever it is, parses none of it.
_SCRIPT = """{{
path={path}
send() {{ exec "$@" send {options} -- "$path" {who}; }}
command -v lollop >/dev/null 2>&1 && send lollop
python=$(cat "${{XDG_STATE_HOME:-$HOME/.local/state}}/lollop/python" 2>/dev/null)
"$python" -P -c 'import lollop_tui' 2>/dev/null && send "$python" -P -m lollop_tui
[ -x "$HOME/.local/bin/lollop" ] && send "$HOME/.local/bin/lollop"
for file in "$path" "$path.msgpack"; do
    [ -f "$file" ] && [ -r "$file" ] && echo {whole} && exec cat <"$file"
done
echo '{refusal}There is no such file, or it cannot be read. Check the path.'
exit 2
}}
"""


class Place(NamedTuple):
    host: str
    path: str

    def __str__(self) -> str:
        return f"{self.host}:{self.path}"


def remote_place(name: str) -> Place | None:
    """As for scp, a colon before any slash names a host. A file of that name comes first."""
    match = _PLACE.fullmatch(name)
    if not match or os.path.lexists(name):
        return None
    return Place(match[1] + (match[2] or match[3]), match[4])


def leave_a_pointer() -> None:
    """Note which Python has lollop, for a later `ssh` whose PATH lacks it."""
    with contextlib.suppress(LollopError, RuntimeError):  # there may be no home to write in
        write_file(state_folder() / "python", [os.fsencode(sys.executable)], overwrite=True)


def refusal_line(error: LollopError) -> bytes:
    return _REFUSAL + printable(_in_full(error)).encode(errors="replace") + b"\n"


def _in_full(error: LollopError) -> str:
    return " ".join([str(error), *getattr(error, "__notes__", ())])


def _ssh() -> list[str]:
    return shlex.split(os.environ.get("LOLLOP_SSH", "")) or ["ssh"]


class _Connected(Relayed):
    def __init__(
        self, first: bytes, process: subprocess.Popen[bytes], place: Place, live: bool
    ) -> None:
        self._process, self._host = process, place.host
        assert process.stdout
        super().__init__(first, process.stdout, str(place), live)
        if not live:
            self.close()

    def ended(self) -> LollopError:
        return InputError(f"The connection to {self._host} has ended. Start again to follow on.")

    def close(self) -> None:
        _hang_up(self._process)


def fetch_programme(place: Place, wish: ViewOptions) -> PlaylistSource:
    wish.check()
    if wish.watch or wish.preset:
        raise InputError("--watch and --preset are for a file on this computer. Copy it here.")
    process = _connect(place, wish)
    assert process.stdout
    try:
        while line := process.stdout.readline(LONGEST_LINE):
            if MARK in line:
                return _Connected(line, process, place, wish.follow)
            if _REFUSAL in line:
                said = line.partition(_REFUSAL)[2].decode(errors="replace").strip()
                raise InputError(f"{place}: {said}")
            if _WHOLE_FILE in line:
                return _from_a_copy(process, place, wish)
        raise _failure(process, place)
    except BaseException:
        _hang_up(process)
        raise


def _connect(place: Place, wish: ViewOptions) -> subprocess.Popen[bytes]:
    if place.host.startswith("-"):
        raise InputError(f"{quoted(place.host)} is no host's name. For a file, begin with ./")
    script = _SCRIPT.format(
        path=shlex.quote(place.path.removeprefix("~/")),  # ssh starts in the home folder
        options="--lineage" * wish.lineage + "--follow" * wish.follow + "--parade" * wish.parade,
        who=shlex.join(wish.who),
        whole=_WHOLE_FILE.decode(),
        refusal=_REFUSAL.decode(),
    )
    try:
        process = subprocess.Popen(
            [*_ssh(), *_NO_LOGIN_EXTRAS, "--", place.host, "sh"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot run ssh: {error}. Install OpenSSH's client, or mend LOLLOP_SSH."
        ) from None
    assert process.stdin
    with contextlib.suppress(BrokenPipeError):
        process.stdin.write(os.fsencode(script))
        process.stdin.flush()  # and it stays open: its end tells `send --follow` that we have gone
    return process


def _from_a_copy(
    process: subprocess.Popen[bytes], place: Place, wish: ViewOptions
) -> PlaylistSource:
    if wish.follow:
        raise InputError(f"--follow needs lollop on {place.host}. Install it there.")
    logging.getLogger("lollop").info("Found no lollop on %s; copying the whole file.", place.host)
    assert process.stdout
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / (PurePosixPath(place.path).name or "run")
        with explaining_disk_errors(copy), copy.open("wb") as file:
            shutil.copyfileobj(process.stdout, file)
        if process.wait():
            raise _failure(process, place)
        _hang_up(process)
        try:
            return open_programme(copy, wish)
        except LollopError as error:
            raise InputError(_in_full(error).replace(str(copy), str(place))) from None


def _failure(process: subprocess.Popen[bytes], place: Place) -> InputError:
    """ssh has given its own reason on standard error."""
    if (status := process.wait()) == _SSH_FAILED:
        login = shlex.join([*_ssh(), place.host])
        return InputError(f"ssh to {place.host} failed. Check that this works: {login}")
    return InputError(
        f"{place.host} sent no creature (exit status {status}). Check that lollop runs there, "
        "or copy the file here with scp."
    )


def _hang_up(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin
    with contextlib.suppress(BrokenPipeError):
        process.stdin.close()
    process.terminate()
    process.wait()
