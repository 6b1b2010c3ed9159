"""lollop's terminal interface: the commands (`cli`) and the Textual dashboard (`app`)."""

import os

# Textual reads this on import. A high rate answers keys sooner, and costs nothing when idle.
os.environ.setdefault("TEXTUAL_FPS", "250")
