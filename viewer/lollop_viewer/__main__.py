"""The viewer process that the dashboard starts. It plays playlists from standard input."""

import sys

from lollop.errors import LollopError
from lollop.playback.relay import StreamSource
from lollop_viewer.window import Window

try:
    # Not sys.stdin: Python aborts at exit if a thread is still reading that.
    stdin = open(0, "rb", closefd=False)  # noqa: SIM115
    sys.exit(Window(StreamSource(stdin.readline(), stdin, "the dashboard", live=True)).run())
except LollopError as error:
    sys.exit(str(error))
