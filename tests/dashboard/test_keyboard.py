import os
from threading import Event

import pytest

from lollop_tui.keyboard import IDLE_SECONDS, read_events


@pytest.fixture
def terminal():
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb", buffering=0) as keyboard:
        yield keyboard, read_events(reading, Event())
    os.close(reading)


def test_a_lone_escape_is_a_key_and_an_arrow_is_one_key(terminal):
    keyboard, events = terminal
    for sent, key in ((b"\x1b", "escape"), (b"\x1b[A", "up"), (b"q", "q")):
        keyboard.write(sent)
        assert next(events).key == key


def test_only_a_lone_escape_gets_the_short_wait(terminal, monkeypatch):
    keyboard, events = terminal
    waits, rest = [], [b"\x1b[", b"A", b"\x1b", b"[B"]

    def select(readers, writers, errors, wait):
        waits.append(wait)
        keyboard.write(rest.pop(0))
        return readers, writers, errors

    monkeypatch.setattr("select.select", select)
    monkeypatch.setattr("lollop_tui.keyboard.ESCAPE_DELAY", 0.015)  # pytest imports Textual first
    assert [next(events).key, next(events).key] == ["up", "down"]
    assert waits == [IDLE_SECONDS, IDLE_SECONDS, IDLE_SECONDS, 0.015]


def test_a_character_may_arrive_in_two_reads(terminal):
    keyboard, events = terminal
    keyboard.write("aé".encode()[:2])
    assert next(events).character == "a"
    keyboard.write("é".encode()[1:])
    assert next(events).character == "é"


def test_reading_ends_with_the_input(terminal):
    keyboard, events = terminal
    keyboard.write(b"q")
    keyboard.close()
    assert [event.key for event in events] == ["q"]
