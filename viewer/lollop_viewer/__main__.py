"""A dashboard's window: it shows the bills that come on standard input."""

import sys

from lollop.errors import LollopError
from lollop.playback.relay import Relayed
from lollop_viewer.window import Window

try:
    # Not sys.stdin: Python aborts at exit if a thread is still reading that.
    bills = open(0, "rb", closefd=False)  # noqa: SIM115
    sys.exit(Window(Relayed(bills.readline(), bills, "the dashboard", live=True)).run())
except LollopError as error:
    sys.exit(str(error))
