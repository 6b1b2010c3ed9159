"""Fixtures that need programs of the system. Without one, its tests are skipped by name."""

import contextlib
import ctypes.util
import getpass
import importlib
import importlib.util
import os
import shutil
import socket
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from benchmarks.screen import Screen
from lollop import fonts


def need(found, packages):
    if not found:
        # .ci/run installs everything, so there a skip would hide a fault.
        (pytest.fail if os.environ.get("SKIP_NOTHING") else pytest.skip)(f"needs {packages}")
    return found


def need_module(name, package):
    """Imports a test dependency that pyproject.toml leaves out where it has no wheel."""
    need(importlib.util.find_spec(name.partition(".")[0]), f"{package}, which has no wheel here")
    return importlib.import_module(name)


class Server(NamedTuple):
    client: list[str]
    host: str
    keys: Path  # its authorized keys


@pytest.fixture
def sshd(tmp_path):
    """A server of this test's own, on loopback."""
    program = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    need(program and shutil.which("ssh"), "openssh-server and openssh-client")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    Path("keys").write_text(Path("user.pub").read_text())
    Path("sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {tmp_path}/keys\nPasswordAuthentication no\n"
        "KbdInteractiveAuthentication no\n"
    )
    Path("known").write_text(f"[127.0.0.1]:{port} {Path('host.pub').read_text()}")
    with subprocess.Popen(
        [program, "-De", "-f", tmp_path / "sshd_config"], stderr=subprocess.PIPE
    ) as server:
        assert any(b"listening" in line for line in server.stderr)
        options = ["-F/dev/null", "-iuser", "-oIdentitiesOnly=yes", "-oUserKnownHostsFile=known"]
        host = f"{getpass.getuser()}@127.0.0.1"
        yield Server(["ssh", *options, f"-p{port}"], host, tmp_path / "keys")
        server.terminate()


@pytest.fixture
def opengl():
    drivers = ("GL", "EGL", "EGL_mesa", "GLX_mesa")
    need(all(map(ctypes.util.find_library, drivers)), "libgl1, libegl1 and Mesa's drivers")


@pytest.fixture
def screen(opengl, monkeypatch):
    need(shutil.which("Xvfb") and shutil.which("xdotool"), "xvfb and xdotool")
    with Screen() as screen:
        monkeypatch.setenv("DISPLAY", screen.display)
        screen.do("mousemove", 30, 300)  # with no window manager, keys go where the pointer is
        yield screen


@pytest.fixture
def browser():
    program = need(shutil.which("chromium") or shutil.which("chromium-browser"), "chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program).new_page(offline=True)


@contextlib.contextmanager
def _fresh_font_search():
    caches = fonts._fonts_for, fonts._warn_once
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


@pytest.fixture
def with_chinese_font():
    with _fresh_font_search():
        need(not fonts.missing_characters("低高重力"), "a Chinese font, such as fonts-wqy-microhei")
        yield


@pytest.fixture
def without_system_fonts(monkeypatch):
    monkeypatch.setattr(fonts, "_system_fonts", list)
    with _fresh_font_search():
        yield
