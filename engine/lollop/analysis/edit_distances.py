"""Kernels for the edit distances between all pairs of genomes.

Byte strings are compared by the bit-vector algorithm of Myers (1999), in the form of Hyyrö (2003).
A column of the usual table is held as bits that say where it rises and where it falls, 64 rows to a
word. Each lane has its own string down the rows, and all share the one along the columns. For
strings of over 64 bytes this is faster than rapidfuzz.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lollop.numerics.arrays import Bytes, Floats, Ints, ragged
from lollop.numerics.bit_lanes import WIDTH, constant, count_ones, load_row, store_row
from lollop.numerics.jit import inlined, no_alloc_kernel
from lollop.numerics.lanes import aligned_zeros
from lollop.numerics.threads import run_jobs

ROWS_PER_THREAD = 200  # fewer are not worth starting a thread
Words = NDArray[np.uint64]  # (rows, WIDTH)


def between_all(texts: Sequence[bytes], threads: int) -> NDArray[np.int32]:
    """Returns the square table of Levenshtein distances."""
    data, starts = ragged(texts)
    order = np.argsort(-np.diff(starts))  # so that the lanes have about the same length
    words = len(texts[order[0]]) // 64 + 1
    distances = np.zeros((len(texts), len(texts)), np.int32)

    def run(job: int) -> None:
        table = aligned_zeros((256 + 2) * words * WIDTH, np.dtype(np.uint64)).reshape(-1, WIDTH)
        matches, rises, falls = np.split(table, [256 * words, 257 * words])
        _compare(data, starts, order, job, threads, matches, rises, falls, distances)

    run_jobs(run, range(threads), threads)
    return distances


def as_texts(genomes: Sequence[bytes], token_bytes: int) -> list[str]:
    """Turns each token into a character. Common ones tend to get low codes, which are faster."""
    data, starts = ragged(genomes)
    words = -(-token_bytes // 8)  # each token is padded with zeros to whole words
    tokens = data.view(f"S{token_bytes}").astype(f"S{8 * words}").view(np.int64).reshape(-1, words)
    codes = np.empty(len(tokens), "<u4")
    _number_tokens(tokens, np.full(2 << len(tokens).bit_length(), -1, np.int32), codes)
    text = codes.tobytes().decode("utf-32-le", "surrogatepass")
    return [text[start:end] for start, end in pairwise((starts // token_bytes).tolist())]


@no_alloc_kernel
def _number_tokens(tokens: Any, firsts: Any, codes: Any) -> None:
    """Numbers the distinct rows as they appear. `firsts` becomes a hash table of their indices."""
    count, last_slot = 0, len(firsts) - 1
    for row in range(len(tokens)):
        digest = 0
        for column in range(tokens.shape[1]):
            word = tokens[row, column]
            digest = (digest ^ word ^ (word >> 32)) * 0x2545F4914F6CDD1D
        slot = (digest >> 32) & last_slot
        while firsts[slot] >= 0 and _differ(tokens, firsts[slot], row):
            slot = (slot + 1) & last_slot
        if firsts[slot] < 0:
            firsts[slot], codes[row], count = row, count, count + 1
        codes[row] = codes[firsts[slot]]


@inlined
def _differ(tokens: Any, first: int, second: int) -> bool:
    column = 0
    while column < tokens.shape[1] and tokens[first, column] == tokens[second, column]:
        column += 1
    return bool(column < tokens.shape[1])


def normalised_sums(
    distances: NDArray[np.int32], lengths: Ints, weights: Floats, threads: int
) -> tuple[float, float]:
    """Returns the sums of similarity and of dissimilarity over all pairs, times both weights."""
    sums = np.empty((2, len(lengths)))
    jobs = min(threads, 1 + len(lengths) // ROWS_PER_THREAD)
    run_jobs(
        lambda job: _normalise(distances, lengths, weights, sums, job, jobs), range(jobs), threads
    )
    similarity, dissimilarity = (sums @ weights).tolist()
    return similarity, dissimilarity


@no_alloc_kernel
def _normalise(
    distances: Any, lengths: Ints, weights: Floats, sums: Floats, job: int, jobs: int
) -> None:
    for row in range(job, len(lengths), jobs):
        similar, dissimilar = weights[row], 0.0  # with itself
        for column in range(row):
            distance, own, other = distances[row, column], lengths[row], lengths[column]
            weight = 2 * weights[column]  # for both orders of the pair
            similar += weight * (max(own, other) - distance) / max(min(own, other), 1)
            dissimilar += weight * distance / max(own, other, 1)
        sums[0, row], sums[1, row] = similar, dissimilar


@no_alloc_kernel
def _compare(
    data: Bytes,
    starts: Ints,
    order: Ints,
    job: int,
    jobs: int,
    matches: Words,
    rises: Words,
    falls: Words,
    distances: Any,
) -> None:
    """Compares this job's share of the strings with all that follow them in `order`."""
    for first in range(job * WIDTH, len(order), jobs * WIDTH):
        members = order[first : first + WIDTH]
        longest = starts[members[0] + 1] - starts[members[0]]
        words = (longest + 63) // 64
        for row in range(256 * words):
            store_row(matches, row, constant(0))
        for lane, member in enumerate(members):
            for place, byte in enumerate(data[starts[member] : starts[member + 1]]):
                matches[byte * words + place // 64, lane] |= np.uint64(1) << np.uint64(place % 64)

        for other in order[first + 1 :]:
            text = data[starts[other] : starts[other + 1]]
            _find_last_column(text, longest, matches, rises, falls)
            for lane, member in enumerate(members):
                distance, length = len(text), starts[member + 1] - starts[member]
                for word in range((length + 63) // 64):
                    unused = np.uint64(max(64 * (word + 1) - length, 0))
                    distance += count_ones(rises[word, lane] << unused)
                    distance -= count_ones(falls[word, lane] << unused)
                distances[member, other] = distances[other, member] = distance


@inlined
def _find_last_column(
    text: Bytes, longest: int, matches: Words, rises: Words, falls: Words
) -> None:
    """Row `byte * words + word` of `matches` marks the places where a lane has that byte."""
    words, one, last_bit = (longest + 63) // 64, constant(1), constant(63)
    for word in range(words):
        store_row(rises, word, constant(-1))
        store_row(falls, word, constant(0))
    for column, byte in enumerate(text):
        # A path through any lower row would cost more than replacing everything.
        lowest = column + longest - len(text) // 2
        # From the last column to this one, a row may shrink, and it holds if it does not grow.
        holds_above = shrinks_above = constant(0)  # the row just above this word
        for word in range(min(words, lowest // 64 + 1)):
            rise, fall = load_row(rises, word), load_row(falls, word)
            match = load_row(matches, byte * words + word) | shrinks_above
            same = (((match & rise) + rise) ^ rise) | match | fall  # as the cell up and to the left
            holds, shrinks = (same | rise) & ~fall, same & rise
            holds, holds_above = (holds << one) | holds_above, holds >> last_bit
            shrinks, shrinks_above = (shrinks << one) | shrinks_above, shrinks >> last_bit
            store_row(rises, word, shrinks | (holds & ~same))
            store_row(falls, word, same & ~holds)
