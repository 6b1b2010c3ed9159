import pytest
from hypothesis import given
from hypothesis import strategies as st

from lollop.store.genomes import Edits

genomes = st.lists(st.lists(st.integers(0, 2), max_size=60), min_size=2, max_size=6)


@pytest.mark.parametrize("token_bytes", [1, 3, 26])
@given(genomes)
def test_edits_turn_any_genome_into_any_other(token_bytes, tokens):
    children = [b"".join(bytes([7] * (token_bytes - 1) + [n]) for n in own) for own in tokens]
    parents = children[1:] + children[:1]
    edits = Edits.between(parents, children, token_bytes)
    assert [edits.apply(row, parent) for row, parent in enumerate(parents)] == children


def test_edits_hold_little_more_than_what_is_new():
    parent = bytes(range(200))
    children = [
        parent,
        parent[:9] + b"xy" + parent[9:150] + parent[153:],
        parent[:20] + parent[120:],
    ]
    edits = Edits.between([parent] * 3, children, 1)
    assert (edits.counts.tolist(), edits.inserted.tobytes()) == ([0, 2, 1], b"xy")
