import struct
import zlib
from pathlib import Path

import msgpack
import pytest

from tests.reference import run_file


def record(generation, content):
    body, uint32 = msgpack.packb({"scheme_state": content}), struct.Struct(">BI")
    numbers = {"generation": generation, "size": len(body), "crc32": zlib.crc32(body, generation)}
    head = b"".join(msgpack.packb(key) + uint32.pack(0xCE, own) for key, own in numbers.items())
    return b"\x85\xa6lollop\xaageneration" + head + b"\xa4body" + body


@pytest.mark.parametrize("mebibytes", [[26] * 4, [101]], ids=["in all", "in one record"])
def test_it_reads_more_than_msgpack_s_default_buffer_of_100_mib(mebibytes):
    with (path := Path("large.msgpack")).open("wb") as file:
        file.writelines(record(number, bytes(size << 20)) for number, size in enumerate(mebibytes))
    assert [len(body["scheme_state"]) >> 20 for _, body in run_file.records(path)] == mebibytes
    path.unlink()
