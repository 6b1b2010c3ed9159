import pytest

from lollop.errors import InputError
from lollop.worlds.genome_lines import GenomeLines

TEXT = "\ufeff# mine\r\n World  SPRINGS # heading\r\n\r\n first # a remark\rworld other\n"


def test_comments_blank_lines_and_the_worlds_own_heading_are_skipped():
    lines = GenomeLines(TEXT, "mine", "springs")
    assert [(lines.number, line) for line in lines] == [(4, "first"), (5, "world other")]


def test_an_input_error_names_the_source_and_the_current_line():
    with (
        pytest.raises(InputError, match=r"^mine, line 4: first$"),
        GenomeLines(TEXT, "mine", "springs") as lines,
    ):
        raise InputError(next(iter(lines)))


def test_other_errors_pass_unchanged():
    with pytest.raises(KeyError, match=r"^'bug'$"), GenomeLines(TEXT, "mine"):
        raise KeyError("bug")
