"""A virtual X screen, and lollop's windows on it."""

import os
import subprocess
from typing import Self

from PIL import Image, ImageGrab


class Screen:
    def __init__(self) -> None:
        ours, theirs = os.pipe()
        options = ["-screen", "0", "1400x800x24", "-nolisten", "tcp", "-noreset"]
        self._server = subprocess.Popen(
            ["Xvfb", "-displayfd", str(theirs), *options],
            pass_fds=[theirs],
            stderr=subprocess.DEVNULL,
        )
        os.close(theirs)
        with os.fdopen(ours) as pipe:
            self.display = f":{int(pipe.readline())}"

    def do(self, *words: object) -> str:
        """Run xdotool."""
        command, environment = ["xdotool", *map(str, words)], os.environ | {"DISPLAY": self.display}
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    def windows(self) -> list[str]:
        return self.do("search", "--onlyvisible", "--name", "camera.*lollop").split()

    def title(self) -> str:
        """Empty until a window has drawn its first frame."""
        return "".join(self.do("getwindowname", window) for window in self.windows())

    def picture(self) -> Image.Image:
        return ImageGrab.grab((0, 0, 1280, 720), xdisplay=self.display).convert("RGB")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.terminate()
        self._server.wait()
