"""lollop's terminal interface: the commands (`cli`) and the Textual dashboard (`app`)."""

import os

# Textual reads these on import. A high rate answers keys sooner, and costs nothing when idle.
os.environ.setdefault("TEXTUAL_FPS", "250")
os.environ.setdefault("ESCDELAY", "15")  # ms to wait after `esc`, in case it begins an arrow key
