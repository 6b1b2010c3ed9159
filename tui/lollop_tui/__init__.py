"""Everything that lives in a terminal."""

import os

# Textual reads this on import. A key waits for the next frame, and an idle screen draws none.
os.environ.setdefault("TEXTUAL_FPS", "250")
