"""Decoding a stored record and encoding it again gives the bytes that the release wrote."""

import pytest

from lollop.store import framing
from lollop.store.framing import Kind
from lollop.store.records import Change, Creature, GenerationRecord, Header
from tests.samples import ROOT

STORED = ROOT / "tests" / "data" / "format-1"
FILES = sorted([*STORED.glob("*.msgpack"), *STORED.glob("*.creature")])
CONTENT = {
    Kind.RUN: Header,
    Kind.CREATURE: Creature,
    Kind.GENERATION: GenerationRecord,
    Kind.CHANGE: Change,
}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_records_are_written_as_they_were_released(path):
    written = b""
    with path.open("rb") as file:
        while record := framing.record_at(file.fileno(), len(written)):
            content = framing.decode(file.fileno(), record, CONTENT[record.kind])
            written += framing.encode(record.kind, record.number, content)
    assert written == path.read_bytes()
