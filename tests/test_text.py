import codecs
import tomllib
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lollop.errors import InputError
from lollop.settings.resolve import as_toml
from lollop.text import plain, read_text

PIECES = [*"é−\xa0\u200b“”–×°\x1a\t€漢😀", "\r\n", "a = 1\n", "# coding: utf-16\n"]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def read(data):
    Path("typed").write_bytes(data)
    return read_text(Path("typed"))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(texts)
def test_every_encoding_gives_the_same_text(text):
    big_endian = codecs.BOM_UTF16_BE + text.encode("utf-16-be")
    for data in (*map(text.encode, ("utf-8", "utf-8-sig", "utf-16")), big_endian):
        assert read(data) == plain(text)
    windows = f"{text}é.".encode("cp1252", "ignore")
    assert read(windows) == plain(windows.decode("cp1252"))


def test_a_comment_in_an_unknown_encoding_does_no_harm():
    assert read("# 歩く、\nseed = 1".encode("shift_jis")).endswith("\nseed = 1")


@pytest.mark.parametrize("data", ["seed = 1".encode("utf-16-le"), bytes(range(256))])
def test_other_files_are_refused(data):
    with pytest.raises(InputError, match="not a text file"):
        read(data)


@given(st.text().filter(lambda text: "\n" not in text) | st.lists(st.floats(allow_nan=False)))
def test_a_value_written_as_toml_reads_back(value):
    assert tomllib.loads(f"x = {as_toml(value)}")["x"] == value
