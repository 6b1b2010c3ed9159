"""`python -m lollop_tui` is the `lollop` command."""

import sys

from lollop_tui.cli import main

sys.exit(main())
