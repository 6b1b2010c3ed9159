import math

import numpy as np
import pytest

from lollop.numerics import portable
from lollop.numerics.ranks import scaled_ranks
from lollop.numerics.streams import Stream, stream_keys, uniforms


def test_sine_and_cosine_match_the_library():
    for turns in np.linspace(-2, 2, 4001).tolist():
        assert portable.sin_turns(turns) == pytest.approx(math.sin(math.tau * turns), abs=2e-15)
        assert portable.cos_turns(turns) == pytest.approx(math.cos(math.tau * turns), abs=2e-15)
    assert [portable.sin_turns(n / 4) for n in range(4)] == [0, 1, 0, -1]
    assert (portable.sin_turns(1e300), portable.cos_turns(1e300)) == (0, 1)


def test_power_matches_the_library():
    for base in (1e-3, 0.7, 1.0, 1.1, 100.0):
        for exponent in np.linspace(-1, 1, 101).tolist():
            assert portable.power(base, exponent) == pytest.approx(base**exponent, rel=1e-14)


def test_a_stream_is_splitmix64():
    # The first outputs of the reference generator for the seed 1234567.
    stream = Stream(1234567)
    for output in (6457827717110365317, 3203168211198807973):
        assert stream.uniform() == (output >> 11) / 2**53


def test_draws_one_by_one_equal_draws_in_bulk():
    keys = stream_keys(1, "birth", np.arange(3))
    stream = Stream.of(1, "birth", 2)
    mixed = [stream.uniform(), *stream.uniforms(3), stream.uniform()]
    assert mixed == uniforms(keys, 5)[2].tolist()


def test_streams_of_other_seeds_purposes_and_ids_are_unrelated():
    ids = np.arange(4)
    keys = [stream_keys(seed, purpose, ids) for seed in (0, 1) for purpose in ("a", "b")]
    correlations = np.corrcoef(uniforms(np.concatenate(keys), 10_000))
    assert abs(correlations - np.eye(16)).max() < 0.04


def test_equals_share_a_placing():
    assert scaled_ranks(np.array([5.0, 1.0, 5.0, 3.0, 9.0])).tolist() == [0.625, 0, 0.625, 0.25, 1]
