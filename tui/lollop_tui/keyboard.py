"""Reading the terminal's input. Textual's own loop notices a lone `esc` only after 100 ms."""

import codecs
import os
import select
from collections.abc import Iterator
from threading import Event

from textual._xterm_parser import XTermParser
from textual.constants import ESCAPE_DELAY
from textual.message import Message

IDLE_SECONDS = 0.1


def read_events(terminal: int, stop: Event) -> Iterator[Message]:
    """Yields the keys and mouse events from a file descriptor, until `stop` is set or it ends."""
    parser, decoder = XTermParser(), codecs.getincrementaldecoder("utf-8")("replace")
    wait = IDLE_SECONDS
    while not stop.is_set():
        if select.select([terminal], [], [], wait)[0]:
            if not (data := os.read(terminal, 4096)):
                return
            if text := decoder.decode(data):  # the parser takes no text for the end of the input
                yield from parser.feed(text)
            # A slow link may split a longer sequence, whose rest gets more time to arrive.
            wait = ESCAPE_DELAY if data.endswith(b"\x1b") else IDLE_SECONDS
        else:
            yield from parser.tick()
            wait = IDLE_SECONDS
